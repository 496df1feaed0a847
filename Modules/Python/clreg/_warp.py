"""Images, points and fields through transforms.

`fixed` and `moving` give the images that a transform's format needs, and `output` a file to write as well.
"""

import importlib
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
from numpy.typing import DTypeLike

from . import _core
from ._call import AnyPath, Call, Where, path_of
from ._cluster import Progress
from ._images import AnyImage, Spacing, from_core, is_array, is_tensor, kind_of
from ._large import apply_in_blocks
from ._pyramids import Pyramid, names_zarr, pyramid_at
from ._transforms import AnyTransform, stock_transform

if TYPE_CHECKING:
    from distributed import Client


class Files(Where, total=False):
    fixed: AnyImage
    moving: AnyImage
    output: AnyPath | None


def _start(
    options: Files, transform: AnyTransform, *inputs: object, for_volumes: bool = False
) -> tuple[Call, dict[str, Any]]:
    if unknown := set(options) - set(Files.__annotations__):
        raise TypeError(f"unexpected option '{min(unknown)}'")
    sides = {"fixed": options.get("fixed"), "moving": options.get("moving")}
    call = Call({key: options.get(key) for key in Where.__annotations__}, transform, *sides.values(), *inputs)
    named = {side: call.grid(image, side) for side, image in sides.items() if image is not None}
    return call, {
        **named,
        "transform": call.transforms(transform, for_volumes=for_volumes),
        "output": path_of(options.get("output")),
    }


def _registered_grid(transform: AnyTransform, side: int, spacing: Spacing) -> str | _core.Image:
    """Where an array lies that goes with a Result: on its fixed grid (0) or its moving one (1). Empty for any other."""
    parts = transform if isinstance(transform, list | tuple) and transform else [transform]
    shape, is_placed = (getattr(parts[-side], "_grids", None) or [(None, False)] * 2)[side]
    if shape is None or (spacing is not None and not is_placed):
        return ""
    grid = _core.Image(*shape)
    grid.is_placed = is_placed
    return grid


def apply(
    image: AnyImage,
    reference: AnyImage,
    transform: AnyTransform = None,
    *,
    inverse: bool = False,
    interpolation: str | None = None,
    default: float | None = None,
    type: DTypeLike | None = None,
    reorient: str | None = None,
    to: str | None = None,
    reference_spacing: Spacing = None,
    client: "Client | None" = None,
    progress: Progress = None,
    **options: Unpack[Files],
) -> AnyImage:
    """Resamples an image, or a 4-D series, onto the reference's grid.

    A series' `transforms`, at any place in a list, give each volume its own.

    Structures that go to an `output` of .dcm or .seg.nrrd may overlap, so for those it returns None.

    OME-Zarr and pyramidal TIFF are resampled in blocks, on the Dask `client` if there is one. An `output` of .ome.zarr
    or .ome.tif is then a pyramid, a second call goes on where the first was stopped, and a result of over 256 MB is not
    returned. `progress` gets the share that is done, in place of a bar on the terminal.
    """
    call, named = _start(options, transform, image, reference, for_volumes=True)
    like = "" if reference_spacing is not None else _registered_grid(transform, int(inverse), call.spacing)
    grid = named["reference"] = call.grid(reference, spacing=reference_spacing, like=like)
    has_vectors = is_array(image) and (
        reorient in ("vectors", "tensors") or image.ndim == 3 > call.context.read_grid(grid).dimension
    )
    if reorient is None and image.__class__.__name__.startswith(
        ("itkImageSSRT", "itkImageDT")
    ):  # itk's two kinds of tensor.
        reorient = "tensors"
    named["image"] = call.image(
        image, has_vectors=has_vectors, like=_registered_grid(transform, 1 - inverse, call.spacing)
    )
    named |= {"interpolation": interpolation, "default": default, "type": type, "reorient": reorient, "to": to}
    named["inverse"] = inverse
    source = pyramid_at(image, call.spacing)
    if source is None and names_zarr(named["output"]):
        source = Pyramid.of(named["image"], call.context.read_series(named["image"]))
    if source is not None:
        result = apply_in_blocks(call, source, named, client, progress)
        return None if result is None else from_core(result, kind_of(image))
    done = call.run("apply", **named)
    return from_core(done.images[0], kind_of(image)) if done.images else None


def points(points: Any, transform: AnyTransform, *, inverse: bool = False, **options: Unpack[Files]) -> Any:  # noqa: ANN401
    """Maps rows of x, y[, z] in LPS millimetres, or a file of points or a mesh, from fixed to moving space."""
    call, named = _start(options, transform, points)
    mapped = np.array(call.run("points", **named, points=call.rows(points, "points"), inverse=inverse).rows)
    return importlib.import_module("torch").from_numpy(mapped) if is_tensor(points) else mapped


def convert(
    transform: AnyTransform,
    output: AnyPath | None = None,
    *,
    to: str | None = None,
    fixed: AnyImage = None,
    moving: AnyImage = None,
    **where: Unpack[Where],
) -> AnyTransform:
    """Returns transforms of any format as one of SimpleITK's, and writes it to `output` in the format `to`."""
    call, named = _start({**where, "fixed": fixed, "moving": moving, "output": output}, transform)
    return stock_transform(call.run("convert", **named, to=to).transforms[0], "sitk")


def _product(command: str, transform: AnyTransform, reference: AnyImage, type: DTypeLike, options: Files) -> AnyImage:
    call, named = _start(options, transform, reference)
    like = _registered_grid(transform, int(command == "invert"), call.spacing)
    done = call.run(command, **named, reference=call.grid(reference, like=like), type=np.dtype(type))
    return from_core(done.images[0], kind_of(reference))


def field(
    transform: AnyTransform, reference: AnyImage, *, type: DTypeLike = "float32", **options: Unpack[Files]
) -> AnyImage:
    """The transform as one displacement field on the fixed image's grid."""
    return _product("field", transform, reference, type, options)


def jacobian(
    transform: AnyTransform, reference: AnyImage, *, type: DTypeLike = "float32", **options: Unpack[Files]
) -> AnyImage:
    """The transform's local change of volume. At or below 0, it folds."""
    return _product("jacobian", transform, reference, type, options)


def invert(
    transform: AnyTransform, reference: AnyImage, *, type: DTypeLike = "float32", **options: Unpack[Files]
) -> AnyImage:
    """The transform's inverse as a displacement field on the moving image's grid."""
    return _product("invert", transform, reference, type, options)
