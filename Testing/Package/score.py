"""Prints the mean landmark error of a transform by stock ITK, and fails above the usual: WAY LUNG_FOLDER TRANSFORM."""

import sys

import numpy as np
import SimpleITK as sitk

MOST_MILLIMETRES = 1.32

way, folder, file = sys.argv[1:]
transform = sitk.ReadTransform(file)
fixed, moving = (np.loadtxt(f"{folder}/{side}_points.txt") for side in ("fixed", "moving"))
error = np.linalg.norm([transform.TransformPoint(point) for point in fixed] - moving, axis=1).mean()
print(f"Scored {way}: {error:.3f} mm")
sys.exit(0 if error <= MOST_MILLIMETRES else 1)
