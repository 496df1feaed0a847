"""The kernel and operation benchmarks in GPU libraries. Each gives milliseconds, or none for a job that it lacks."""

import importlib
import importlib.util
import math
import time
from collections.abc import Callable

Work = Callable[[], object]
ANGLE = math.radians(10)


def rotation() -> list[list[float]]:
    """About (1, 1, 1)."""
    shared, skew = (1 - math.cos(ANGLE)) / 3, math.sin(ANGLE) / math.sqrt(3)
    row = [math.cos(ANGLE) + shared, shared - skew, shared + skew]
    return [row[-shift:] + row[:-shift] for shift in range(3)]


def measure(work: Work | None, wait: Work) -> list[float]:
    if work is None:
        return []
    runs = 10
    milliseconds = []
    for _ in range(6):
        wait()
        start = time.perf_counter()
        for _ in range(runs):
            work()
        wait()
        milliseconds.append(1000 * (time.perf_counter() - start) / runs)
    return milliseconds[1:]  # The first compiles.


def pytorch(job: str, side: int) -> list[float]:
    """Its warps are given their grid of positions, and are not charged for making it."""
    torch = importlib.import_module("torch")
    functional = torch.nn.functional
    cube = torch.rand(1, 1, side, side, side, device="cuda")
    matrix = torch.tensor(rotation(), device="cuda") if job == "affine" else torch.eye(3, device="cuda")
    grid = functional.affine_grid(functional.pad(matrix, (0, 1))[None], cube.shape, align_corners=True)
    if job == "bspline":
        points = (2 * torch.rand(1, 3, *[side // 16 + 1] * 3, device="cuda") - 1) * 8 / side
        grid += functional.interpolate(points, size=[side] * 3, mode="trilinear").permute(0, 2, 3, 4, 1)

    def warp() -> object:
        return functional.grid_sample(cube, grid, align_corners=True)

    if job == "histogram-constant":
        cube.zero_()
    image = torch.rand(1, 1, 1024, 1024, device="cuda")
    halves = 0.05 + 0.2 * torch.rand(1000, 2, device="cuda")
    centres = 1.5 * torch.rand(1000, 2, device="cuda") - 1 + halves
    boxes = torch.cat([torch.diag_embed(halves), centres[..., None]], 2)
    crops = functional.affine_grid(boxes, (1000, 1, 64, 64), align_corners=True).reshape(1, -1, 64, 2)
    jobs = {
        "copy": cube.clone,
        "affine": warp,
        "bspline": warp,
        "arithmetic": lambda: cube - 0.1,
        "histogram": lambda: torch.histc(cube, 256, 0, 1),
        "histogram-constant": lambda: torch.histc(cube, 256, 0, 1),
        "crops": lambda: functional.grid_sample(image, crops, align_corners=True),
    }
    return measure(jobs.get(job), torch.cuda.synchronize)


def cupy(job: str, side: int) -> list[float]:
    arrays = importlib.import_module("cupy")
    filters = importlib.import_module("cupyx.scipy.ndimage")
    cube = arrays.random.random((side,) * 3, dtype="float32")
    matrix, centre = arrays.array(rotation()), arrays.full(3, (side - 1) / 2)
    offset = (centre - (matrix * centre).sum(1)).tolist()
    image = arrays.random.random((4096, 4096), dtype="float32")
    squares = arrays.arange(-12, 13) ** 2
    disc = squares[:, None] + squares <= 144
    jobs = {
        "dilate": lambda: filters.grey_dilation(image, footprint=disc),
        "copy": cube.copy,
        "affine": lambda: filters.affine_transform(cube, matrix, offset, order=1),
        "cubic": lambda: filters.affine_transform(cube, matrix, offset, order=3),
        "gaussian": lambda: filters.gaussian_filter(cube, 2, mode="nearest", truncate=3),
        "histogram": lambda: arrays.histogram(cube, 256, (0, 1)),
    }
    return measure(jobs.get(job), arrays.cuda.runtime.deviceSynchronize)


def installed() -> dict[str, Callable[[str, int], list[float]]]:
    found: dict[str, Callable[[str, int], list[float]]] = {}
    if importlib.util.find_spec("torch") and importlib.import_module("torch").cuda.is_available():
        found["PyTorch"] = pytorch
    if importlib.util.find_spec("cupy") and importlib.import_module("cupy").cuda.is_available():
        found["CuPy"] = cupy
    return found
