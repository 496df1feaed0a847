"""Small files, written by other programs' libraries."""

import struct
from pathlib import Path

import nibabel as nib
import numpy as np
import pydicom
import SimpleITK as sitk
from pydicom.dataset import Dataset, FileMetaDataset
from scipy import ndimage
from scipy.spatial.transform import Rotation

FLIP = np.diag([-1.0, -1, 1, 1])


def grid(seed, left_handed=False, spacing=(1.5, 2, 2.5)):
    """An oblique map from voxels to RAS."""
    random = np.random.default_rng(seed)
    turn = Rotation.from_rotvec(random.uniform(-0.3, 0.3, 3)).as_matrix()
    axes = turn * spacing * [-1 if left_handed else 1, 1, 1]
    return nib.affines.from_matvec(axes, random.uniform(-3, 3, 3) - axes @ [6, 5, 4])


def through(matrix, points):
    return nib.affines.apply_affine(matrix, points)


def indices(shape):
    return np.stack(np.indices(shape[:3]), -1)


def noise(shape, seed=0, dtype=np.float32):
    return np.random.default_rng(seed).uniform(1, 200, shape).astype(dtype)


def save(name, values, affine, intent=None, kind=nib.Nifti1Image):
    image = kind(values, affine)
    if intent:
        image.header["intent_code"] = intent
    image.to_filename(name)
    return image


def affine_of(image):
    """A SimpleITK image's map from voxels to RAS."""
    axes = np.reshape(image.GetDirection(), (image.GetDimension(), -1))[:3, :3] * image.GetSpacing()[:3]
    return FLIP @ nib.affines.from_matvec(axes, image.GetOrigin()[:3])


def values_of(image):
    return sitk.GetArrayFromImage(image).T


def linear_transform():
    """With its matrix, which maps RAS points."""
    matrix = nib.affines.from_matvec(Rotation.from_rotvec([0.1, -0.2, 0.3]).as_matrix() * [1.1, 0.95, 1], [2, -1, 3])
    return sitk.AffineTransform(matrix[:3, :3].ravel().tolist(), matrix[:3, 3].tolist()), FLIP @ matrix @ FLIP


def bent_transform():
    spline = sitk.BSplineTransform(3)
    spline.SetTransformDomainOrigin([-40] * 3)
    spline.SetTransformDomainPhysicalDimensions([80] * 3)
    spline.SetTransformDomainMeshSize([3] * 3)
    spline.SetParameters(np.random.default_rng(2).uniform(-3, 3, spline.GetNumberOfParameters()).tolist())
    return sitk.CompositeTransform([linear_transform()[0], spline])


def mapped(transform, points):
    return np.array([transform.TransformPoint(point) for point in np.reshape(points, (-1, 3)).tolist()])


def item(**attributes):
    data = Dataset()
    data.update(attributes)
    return data


def decimals(values):
    return [f"{value:.6f}" for value in np.ravel(values)]


def plane_of(affine, z=0):
    """DICOM's attributes for a slice of a grid."""
    lps, spacing = FLIP @ affine, nib.affines.voxel_sizes(affine)
    return {
        "ImagePositionPatient": decimals(through(lps, [0, 0, z])),
        "ImageOrientationPatient": decimals((lps[:3, :2] / spacing[:2]).T),
        "PixelSpacing": decimals(spacing[1::-1]),
    }


def dicom(kind, modality, pixels=None, implicit=False, **attributes):
    """`pixels` has x first."""
    data = item(SOPClassUID=f"1.2.840.10008.5.1.4.1.1.{kind}", SOPInstanceUID=pydicom.uid.generate_uid(None))
    data.update({"Modality": modality, "PatientID": "P1", "StudyInstanceUID": "2.25.1", "SeriesInstanceUID": "2.25.2"})
    data.update({"FrameOfReferenceUID": "2.25.3", **attributes})
    data.file_meta = FileMetaDataset()
    data.file_meta.TransferSyntaxUID = "1.2.840.10008.1.2" + ("" if implicit else ".1")
    if pixels is not None:
        bits = 8 * pixels.itemsize
        data.update({"Columns": pixels.shape[0], "Rows": pixels.shape[1], "SamplesPerPixel": 1})
        data.update({"BitsAllocated": bits, "BitsStored": bits, "HighBit": bits - 1})
        data.update({"PhotometricInterpretation": "MONOCHROME2", "PixelRepresentation": int(pixels.dtype.kind == "i")})
        data.update(
            {"PixelData": pixels.T.tobytes()} | ({"NumberOfFrames": pixels.shape[2]} if pixels.ndim > 2 else {})
        )
    return data


def write(data, name):
    Path(name).parent.mkdir(exist_ok=True)
    data.save_as(name, enforce_file_format=True)


def ct_series(folder, values, affine, implicit=False, **attributes):
    for z in range(values.shape[2]):
        data = dicom("2", "CT", values[..., z], implicit, **plane_of(affine, z), InstanceNumber=z + 1, **attributes)
        data.private_block(0x0009, "Maker", create=True).add_new(1, "LO", "stale")
        write(data, f"{folder}/{z}.dcm")


def dose(counts, affine, offsets, implicit=True):
    scaling = {"DoseGridScaling": "0.0001", "DoseUnits": "GY", "GridFrameOffsetVector": decimals(offsets)}
    return dicom("481.2", "RTDOSE", counts, implicit, **plane_of(affine), **scaling, SeriesInstanceUID="2.25.7")


def enhanced(stored, affine, frames):
    """Each frame is its slice, time and slope. A private sequence repeats a wrong position, as Philips' do."""
    plane = plane_of(affine)
    groups = []
    for z, time, slope in frames:
        group = item(
            PlanePositionSequence=[item(ImagePositionPatient=plane_of(affine, z)["ImagePositionPatient"])],
            PixelValueTransformationSequence=[item(RescaleSlope=slope, RescaleIntercept=-10)],
            FrameContentSequence=[item(TemporalPositionIndex=time)],
        )
        private = group.private_block(0x2005, "Philips MR Imaging DD 005", create=True)
        private.add_new(0x0F, "SQ", [item(ImagePositionPatient=[1, 2, 3], RescaleSlope=99)])
        group[0x2005, 0x100F].is_undefined_length = True
        groups.append(group)
    shared = item(
        PlaneOrientationSequence=[item(ImageOrientationPatient=plane["ImageOrientationPatient"])],
        PixelMeasuresSequence=[item(PixelSpacing=plane["PixelSpacing"])],
        MRTimingAndRelatedParametersSequence=[item(RepetitionTime=800)],
    )
    return dicom("4.1", "MR", stored, PerFrameFunctionalGroupsSequence=groups, SharedFunctionalGroupsSequence=[shared])


def siemens_header(**entries):
    body = b""
    for name, values in entries.items():
        body += struct.pack(
            "<64si4siii",
            name.encode(),
            len(values),
            b"SH" if "Text" in name else b"IS" if "Number" in name else b"DS",
            3,
            len(values),
            77,
        )
        for text in (f"{value}\0".encode() for value in values):
            body += struct.pack("<4i", len(text), len(text), 77, len(text)) + text + bytes(-len(text) % 4)
    return b"SV10\4\3\2\1" + struct.pack("<II", len(entries), 77) + body


def mosaic(tiles, affine, number=1):
    """`tiles` is a volume of up to nine slices, and `affine` is that volume's."""
    width, height, count = tiles.shape
    padded = np.pad(tiles, [(0, 0), (0, 0), (0, 9 - count)])
    whole = padded.reshape(width, height, 3, 3).transpose(3, 0, 2, 1).reshape(3 * width, 3 * height)
    step = nib.affines.voxel_sizes(affine)[2]
    plane = plane_of(affine @ nib.affines.from_matvec(np.eye(3), [-width, -height, 0]))
    data = dicom("4", "MR", whole, **plane, SpacingBetweenSlices=f"{step:.4f}", InstanceNumber=number)
    data.update({"ImageType": ["ORIGINAL", "PRIMARY", "M", "MOSAIC"], "RepetitionTime": 2000})
    header = siemens_header(
        AcquisitionMatrixText=[f"{height}*{width}"],
        NumberOfImagesInMosaic=[count],
        SliceNormalVector=decimals((FLIP @ affine)[:3, 2] / step),
    )
    data.private_block(0x0029, "SIEMENS CSA HEADER", create=True).add_new(0x10, "OB", header)
    return data


def structure_set(regions, affine):
    """Each region is its number, name and contours, in the grid's voxels."""
    names = [item(ROINumber=number, ROIName=name) for number, name, _ in regions]
    drawn = [
        item(
            ReferencedROINumber=number,
            ContourSequence=[
                item(ContourGeometricType="CLOSED_PLANAR", ContourData=decimals(through(FLIP @ affine, contour)))
                for contour in contours
            ],
        )
        for number, _, contours in regions
    ]
    sequences = {"StructureSetROISequence": names, "ROIContourSequence": drawn}
    return dicom("481.3", "RTSTRUCT", implicit=True, **sequences, SeriesInstanceUID="2.25.8")


def square(low, high, z):
    return [[low, low, z], [high, low, z], [high, high, z], [low, high, z]]


def sphere():
    """With normals, and data on its points, its cells and itself."""
    from vtkmodules.util.numpy_support import numpy_to_vtk
    from vtkmodules.vtkCommonCore import vtkStringArray
    from vtkmodules.vtkFiltersSources import vtkSphereSource

    source = vtkSphereSource(radius=9, center=(1, 2, 3))
    source.Update()
    mesh = source.GetOutput()
    for data, count in ((mesh.GetPointData(), mesh.GetNumberOfPoints()), (mesh.GetCellData(), mesh.GetNumberOfCells())):
        for name, add, dtype in (("depth", data.SetScalars, np.float32), ("part", data.AddArray, np.int16)):
            array = numpy_to_vtk(noise(count, dtype=dtype), deep=True)
            array.SetName(name)
            add(array)
    note = vtkStringArray(name="note")
    note.InsertNextValue("left lung")
    mesh.GetFieldData().AddArray(note)
    return mesh


MESHES = {
    "text.vtk": {"file_type": 1},
    "bytes.vtk": {"file_type": 2},
    "old.vtk": {"file_type": 2, "file_version": 42},
    "text.vtp": {"data_mode": 0},
    "inline.vtp": {"data_mode": 1},
    "appended.vtp": {"data_mode": 2},
    "raw.vtp": {"data_mode": 2, "encode_appended_data": False, "compressor": None, "header_type": 64},
    "text.stl": {"file_type": 1},
    "bytes.stl": {"file_type": 2},
    "text.obj": {},
}


def mesh_io(name, verb):
    from vtkmodules import vtkIOGeometry, vtkIOLegacy, vtkIOXML

    module, prefix = {
        ".vtk": (vtkIOLegacy, "PolyData"),
        ".vtp": (vtkIOXML, "XMLPolyData"),
        ".stl": (vtkIOGeometry, "STL"),
        ".obj": (vtkIOGeometry, "OBJ"),
    }[Path(name).suffix]
    return getattr(module, f"vtk{prefix}{verb}")(file_name=name)


def write_mesh(name):
    writer = mesh_io(name, "Writer")
    writer.SetInputData(sphere())
    for key, value in MESHES[name].items():
        setattr(writer, key, value)
    writer.Write()


def surface(encoding="GIFTI_ENCODING_B64GZ", meta=None, ordering="C"):
    points = nib.gifti.GiftiDataArray(noise((9, 3)) / 10, "pointset", encoding=encoding, meta=meta, ordering=ordering)
    faces = nib.gifti.GiftiDataArray(np.arange(9, dtype=np.int32).reshape(3, 3), "triangle", encoding=encoding)
    return nib.gifti.GiftiImage(darrays=[points, faces])


def stain(shape, seed=3):
    """Tissue in three colours, with detail at two scales."""
    fine, coarse = (
        ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=(*shape, 2)), (n, n, 0)) for n in (2, 7)
    )
    dyes = fine / fine.std() + coarse / coarse.std()
    return np.clip(140 + dyes @ [[22, 25, 8], [6, -8, 20]], 0, 255).astype(np.uint8)


def film_of_a_division():
    y, x = np.indices((90, 150))
    frames = np.random.default_rng(2).normal(20, 2, (7, 90, 150))
    for t, frame in enumerate(frames):
        dividing = [(100, 45)] if t < 3 else [(100, 45 + side * (4 + 2 * t)) for side in (-1, 1)]
        for cx, cy in [(25, 25), (130, 15), (60, 20), *dividing, *[(30 + 2 * t, 65)] * (t != 2)]:
            frame += 100 * (np.hypot(x - cx, y - cy) < 7)
    return frames.astype(np.uint8)
