"""What a planning system would export: CT series, structure sets and doses, all made here."""

import shutil
import subprocess
from pathlib import Path

import nibabel as nib
import numpy as np
import pydicom
import pytest
import samples
from samples import FLIP, decimals, dicom, item, through, write

SHAPE = (72, 64, 24)
PATIENT = {
    "PatientName": "Phantom^Åsa",
    "PatientBirthDate": "",
    "PatientSex": "O",
    "SpecificCharacterSet": "ISO_IR 100",
}
STUDY = {
    "StudyDate": "20260101",
    "StudyTime": "090000",
    "StudyID": "1",
    "AccessionNumber": "",
    "ReferringPhysicianName": "",
}

needs_dciodvfy = pytest.mark.skipif(not shutil.which("dciodvfy"), reason="no dciodvfy")
needs_plastimatch = pytest.mark.skipif(not shutil.which("plastimatch"), reason="no plastimatch")


def centred(seed=None, left_handed=False, spacing=(1, 1, 2), shape=SHAPE):
    """From voxels to RAS, about the origin. With a seed it is oblique."""
    axes = samples.grid(seed, left_handed, spacing)[:3, :3] if seed else np.diag(spacing) * [-1.0, -1, 1]
    return nib.affines.from_matvec(axes, -axes @ (np.array(shape) - 1) / 2)


def anatomy(points):
    """Hounsfield units at points in LPS."""
    centres = np.random.default_rng(1).uniform(-1, 1, (60, 3)) * [30, 26, 20]
    blobs = sum(np.exp(-((points - centre) ** 2).sum(-1) / 20) for centre in centres)
    return (400 * blobs - 200).astype(np.int16)


class Scan:
    """A CT series with a study and a frame of reference of its own. `warp` takes its points to the anatomy's."""

    def __init__(self, folder, number, affine=None, warp=None, shape=SHAPE, **changes):
        self.folder, self.shape = folder, shape
        self.affine = centred(shape=shape) if affine is None else affine
        self.points = through(FLIP @ self.affine, samples.indices(shape))
        uids = {"StudyInstanceUID": f"2.25.1{number}", "FrameOfReferenceUID": f"2.25.3{number}"}
        self.shared = {**PATIENT, **STUDY, **uids, **changes}
        self.series = f"2.25.2{number}"
        described = {"SeriesInstanceUID": self.series, "SeriesNumber": number, "SeriesDescription": f"Scan {number}"}
        values = anatomy(warp(self.points) if warp else self.points)
        thickness = {"SliceThickness": f"{nib.affines.voxel_sizes(self.affine)[2]:.4f}"}
        samples.ct_series(folder, values, self.affine, **self.shared, **described, **thickness)
        self.slices = [pydicom.dcmread(f"{folder}/{z}.dcm") for z in range(shape[2])]

    def reference_to(self, z):
        one = self.slices[int(np.clip(round(z), 0, self.shape[2] - 1))]
        return item(ReferencedSOPClassUID=one.SOPClassUID, ReferencedSOPInstanceUID=one.SOPInstanceUID)

    def voxels_of(self, points):
        return through(np.linalg.inv(FLIP @ self.affine), points)

    def structure_set(self, name, regions, first=1):
        """Each region is its name, type, colour and contours, in voxels. A contour of one point is a marker."""
        frame = self.shared["FrameOfReferenceUID"]
        series = item(SeriesInstanceUID=self.series)
        series.ContourImageSequence = [self.reference_to(z) for z in range(self.shape[2])]
        study = item(ReferencedSOPInstanceUID=self.shared["StudyInstanceUID"], RTReferencedSeriesSequence=[series])
        data = dicom("481.3", "RTSTRUCT", implicit=True, **self.shared, SeriesInstanceUID="2.25.8")
        data.ReferencedFrameOfReferenceSequence = [item(FrameOfReferenceUID=frame, RTReferencedStudySequence=[study])]
        data.update({"StructureSetROISequence": [], "ROIContourSequence": [], "RTROIObservationsSequence": []})
        for number, (title, kind, colour, contours) in enumerate(regions, first):
            drawn = [
                item(
                    ContourImageSequence=[self.reference_to(contour[0][2])],
                    ContourGeometricType="POINT" if len(contour) == 1 else "CLOSED_PLANAR",
                    NumberOfContourPoints=len(contour),
                    ContourData=decimals(through(FLIP @ self.affine, contour)),
                )
                for contour in contours
            ]
            of_it = {"ReferencedROINumber": number}
            data.StructureSetROISequence.append(
                item(ROINumber=number, ROIName=title, ReferencedFrameOfReferenceUID=frame)
            )
            data.ROIContourSequence.append(item(**of_it, ROIDisplayColor=colour, ContourSequence=drawn))
            data.RTROIObservationsSequence.append(item(**of_it, ObservationNumber=number, RTROIInterpretedType=kind))
        write(data, name)
        return data

    def ball(self, centre, radius):
        """Its contours, for a centre in LPS."""
        x, y, z = self.voxels_of(centre)
        spacing = nib.affines.voxel_sizes(self.affine)
        squares = radius**2 - ((np.arange(self.shape[2]) - z) * spacing[2]) ** 2
        return [circle(x, y, square**0.5 / spacing[0], k) for k, square in enumerate(squares) if square > 0.5]

    def dose(self, name, gray):
        """`gray` is a function of points in LPS."""
        counts = (gray(self.points) * 1e4).astype(np.uint32)
        offsets = np.arange(self.shape[2]) * nib.affines.voxel_sizes(self.affine)[2]
        data = samples.dose(counts, self.affine, offsets)
        plan = item(ReferencedSOPClassUID=pydicom.uid.RTPlanStorage, ReferencedSOPInstanceUID="2.25.9")
        data.update({**self.shared, "DoseType": "PHYSICAL", "DoseSummationType": "PLAN", "SeriesNumber": 9})
        data.ReferencedRTPlanSequence = [plan]
        write(data, name)
        return data


def circle(x, y, radius, z):
    angles = np.linspace(0, 2 * np.pi, 90, endpoint=False)
    return np.stack([x + radius * np.cos(angles), y + radius * np.sin(angles), np.full(90, z)], -1)


def shapes(scan):
    """A body with a hole, a target that overlaps it, two islands, a thin cord and a marker."""
    body = [circle(35.3, 31.2, 27, z) for z in range(2, 22)] + [circle(48, 38, 6.4, z) for z in range(8, 15)]
    islands = [circle(x, 16.4, 4.3, z) for x, heights in ((24, range(5, 11)), (46, range(9, 12))) for z in heights]
    return [
        ("Body", "EXTERNAL", [0, 255, 0], body),
        ("PTV ø", "PTV", [255, 0, 0], scan.ball([-6, 4, 1], 13)),
        ("Nodes", "CTV", [10, 20, 200], islands),
        ("Cord", "ORGAN", [255, 255, 0], [samples.square(34.2, 36.9, z) for z in range(4, 20)]),
        ("Iso", "MARKER", [255, 0, 255], [[[30.25, 33.5, 11.4]]]),
    ]


def contours_of(name):
    """By each region's name, with points in LPS."""
    data = pydicom.dcmread(name)
    titles = {one.ROINumber: one.ROIName for one in data.StructureSetROISequence}
    return {
        titles[one.ReferencedROINumber]: [np.reshape(c.ContourData, (-1, 3)) for c in one.get("ContourSequence", [])]
        for one in data.ROIContourSequence
    }


def area_of(contour):
    return np.linalg.norm(np.cross(contour, np.roll(contour, -1, 0)).sum(0)) / 2


def dice(a, b):
    return 2 * np.sum((a > 0) & (b > 0)) / (np.sum(a > 0) + np.sum(b > 0))


def assert_is_valid(name):
    def halve(data):
        data.update({"BitsAllocated": 16, "BitsStored": 16, "HighBit": 15, "PixelData": data.PixelData[::2]})

    if pydicom.dcmread(name).get("BitsAllocated") == 32:  # dciodvfy aborts on any such file, which a dose may be.
        changed(name, halve, name := "halved.dcm")
    done = subprocess.run(["dciodvfy", name], capture_output=True, text=True, errors="replace")
    kind = pydicom.dcmread(name).SOPClassUID.name.removesuffix(" Storage").replace(" ", "")
    assert kind in done.stderr.splitlines(), done.stderr  # It knew the object, and got to its end.
    assert [line for line in done.stderr.splitlines() if line.startswith(("Error", "Abort"))] == [], done.stderr
    assert done.returncode == 0, done.stderr


def changed(name, change, new_name=None):
    data = pydicom.dcmread(name)
    change(data)
    Path(new_name or name).parent.mkdir(exist_ok=True)
    data.save_as(new_name or name)
