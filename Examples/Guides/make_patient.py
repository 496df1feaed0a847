"""Makes up a patient's DICOM files from a real MR image, in the current folder, for docs/guides/radiotherapy.md."""

import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import SimpleITK as sitk
from numpy.typing import NDArray
from pydicom import Dataset, FileMetaDataset, uid

import clreg

TEMPLATES = "/usr/share/mricron/templates"
SIZE, SPACING, ORIGIN = (92, 110, 80), 2.0, (-91.0, -92.0, -62.0)
TARGET = (38, 4, 14)  # LPS millimetres.
COLOURS = {"Target": "1 0 0", "Thalamus_L": "0 1 0", "Thalamus_R": "0 0.6 1"}

grid = sitk.Image(SIZE, sitk.sitkUInt8)
grid.SetSpacing([SPACING] * 3)
grid.SetOrigin(ORIGIN)
points = np.moveaxis(np.indices(SIZE[::-1])[::-1], 0, -1) * SPACING + ORIGIN
head = sitk.SmoothingRecursiveGaussian(sitk.ReadImage(f"{TEMPLATES}/ch2.nii.gz"), 0.8)
atlas = sitk.ReadImage(f"{TEMPLATES}/aal.nii.gz")


def in_the_plan(new: NDArray[Any]) -> NDArray[Any]:
    """Where points of the new scan lay in the planning scan: turned by 5 degrees, shifted, and bent by up to 3 mm."""
    cos, sin = np.cos(np.radians(5)), np.sin(np.radians(5))
    turned = new @ np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])
    return np.asarray(turned + [6, -4, 3] + 3 * np.sin(np.roll(new, 1, -1) / 25))


def gray(places: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(60 / (1 + (np.linalg.norm(places - TARGET, axis=-1) / 24) ** 6))


def sample(image: sitk.Image, places: NDArray[Any], interpolation: int) -> NDArray[Any]:
    field = sitk.GetImageFromArray(places - points, isVector=True)
    field.CopyInformation(grid)
    transform = sitk.DisplacementFieldTransform(field)
    return np.asarray(sitk.GetArrayFromImage(sitk.Resample(image, grid, transform, interpolation)))


def write(path: str, values: NDArray[Any], **attributes: object) -> None:
    data = Dataset()
    data.file_meta = FileMetaDataset()
    data.set_pixel_data(values.round().astype(np.uint16), "MONOCHROME2", 16)
    data.PatientName, data.PatientID = "Example^Made up", "EXAMPLE"
    data.ImageOrientationPatient, data.PixelSpacing = [1, 0, 0, 0, 1, 0], [SPACING] * 2
    data.SliceThickness = SPACING
    for keyword, value in attributes.items():
        setattr(data, keyword, value)
    data.save_as(path, enforce_file_format=True)


def write_scan(folder: str, date: str, places: NDArray[Any]) -> dict[str, Any]:
    """Returns the attributes that other objects of its study share."""
    Path(folder).mkdir(exist_ok=True)
    study = {"StudyInstanceUID": uid.generate_uid(), "FrameOfReferenceUID": uid.generate_uid(), "StudyDate": date}
    series = {"SeriesInstanceUID": uid.generate_uid(), "SeriesNumber": 1, "SeriesDescription": folder}
    values = sample(head, places, sitk.sitkLinear)
    values = np.abs(values + np.random.default_rng(int(date)).normal(0, 2, values.shape))
    for z, plane in enumerate(values):
        place = {"ImagePositionPatient": points[z, 0, 0].tolist(), "InstanceNumber": z + 1}
        write(f"{folder}/{z}.dcm", plane, SOPClassUID=uid.MRImageStorage, Modality="MR", **study, **series, **place)
    return study


def write_structures(path: str, scan: str, places: NDArray[Any]) -> None:
    regions = sample(atlas, places, sitk.sitkNearestNeighbor)
    inside = [np.linalg.norm(places - TARGET, axis=-1) < 14, regions == 77, regions == 78]
    labels = sitk.GetImageFromArray(np.select(inside, [1, 2, 3]).astype(np.uint8))
    labels.CopyInformation(grid)
    for n, (name, colour) in enumerate(COLOURS.items()):
        for key, value in {"ID": name, "Name": name, "Color": colour, "LabelValue": n + 1, "Layer": 0}.items():
            labels.SetMetaData(f"Segment{n}_{key}", str(value))
    with tempfile.TemporaryDirectory() as folder:
        sitk.WriteImage(labels, f"{folder}/labels.seg.nrrd")
        clreg.apply(f"{folder}/labels.seg.nrrd", scan, output=path)


if __name__ == "__main__":
    planning_study = write_scan("planning", "20260105", points)
    write_scan("new", "20260202", in_the_plan(points))
    write_structures("structures.dcm", "planning", points)
    write_structures("reviewed.dcm", "new", in_the_plan(points))
    plan = Dataset()
    plan.ReferencedSOPClassUID, plan.ReferencedSOPInstanceUID = uid.RTPlanStorage, uid.generate_uid()
    write(
        "dose.dcm",
        gray(points) * 1000,
        SOPClassUID=uid.RTDoseStorage,
        Modality="RTDOSE",
        SeriesInstanceUID=uid.generate_uid(),
        ImagePositionPatient=list(ORIGIN),
        FrameIncrementPointer="GridFrameOffsetVector",
        GridFrameOffsetVector=[SPACING * z for z in range(SIZE[2])],
        DoseGridScaling=0.001,
        DoseUnits="GY",
        DoseType="PHYSICAL",
        DoseSummationType="PLAN",
        ReferencedRTPlanSequence=[plan],
        **planning_study,
    )
