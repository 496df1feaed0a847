"""Simulates a BOLD run from a real T1 image, in the current folder, for docs/guides/brain-to-template.md."""

import shutil

import numpy as np
import SimpleITK as sitk

DATA = "/usr/share/doc/insighttoolkit5-examples/examples/Data"
VOLUMES = 20

shutil.copy(f"{DATA}/KmeansTest_T1UCharRaw.nii.gz", "t1.nii.gz")
t1 = sitk.ReadImage("t1.nii.gz", sitk.sitkFloat32)
brain = sitk.ReadImage(f"{DATA}/KmeansTest_T1RawSkullStrip.nii.gz") > 0
# As in a BOLD image, fluid is bright, white matter is dark, and the scalp is faint.
head = sitk.SmoothingRecursiveGaussian(sitk.Mask(1000 - 6 * t1, brain) + sitk.MaskNegated(t1, brain), 1.5)

size, spacing = np.array([56, 64, 50]), 3.5
shapes = sitk.LabelShapeStatisticsImageFilter()
shapes.Execute(brain)
centre = np.array(shapes.GetCentroid(1))
grid = sitk.Image(size.tolist(), sitk.sitkFloat32)
grid.SetSpacing([spacing] * 3)
grid.SetOrigin(centre - spacing * (size - 1) / 2)
since_t1 = sitk.Euler3DTransform(centre, 0.05, 0, -0.04, [3, -4, 2])

volumes = []
for n in range(VOLUMES):
    # The head slides 0.1 mm along z in each volume. At volume 12 it nods by 2 degrees and jumps 1.5 mm along y.
    motion = sitk.Euler3DTransform(centre, np.radians(2) * (n >= 12), 0, 0, [0, 1.5 * (n >= 12), 0.1 * n])
    volume = sitk.Resample(head, grid, sitk.CompositeTransform([since_t1, motion.GetInverse()]))
    volumes.append(sitk.Cast(sitk.AdditiveGaussianNoise(volume, 8, 0, n + 1), sitk.sitkInt16))
sitk.WriteImage(sitk.JoinSeries(volumes, 0, 2), "bold.nii.gz")
