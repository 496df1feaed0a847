#!/bin/bash
# Times `clreg batch` on 100 copies of `lung`, first each with a fixed image of its own, then with one for all.
# Arguments go to clreg.
set -euo pipefail
lung=$(realpath "$CLREG_TEST_DATA/lung")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
echo fixed,moving | tee "$work/separate.csv" >"$work/shared.csv"
for n in {1..100}; do
  cp "$lung/fixed.nii.gz" "$work/fixed-$n.nii.gz"
  cp "$lung/moving.nii.gz" "$work/moving-$n.nii.gz"
  echo "fixed-$n.nii.gz,moving-$n.nii.gz" >>"$work/separate.csv"
  echo "fixed-1.nii.gz,moving-$n.nii.gz" >>"$work/shared.csv"
done
for kind in separate shared separate shared separate shared; do
  rm -rf "$work/out"
  TIMEFORMAT="$kind: %R s"
  time clreg batch "$work/$kind.csv" -o "$work/out" --quiet "$@"
done
TIMEFORMAT="resumed: %R s"
time clreg batch "$work/shared.csv" -o "$work/out" --quiet "$@"
tail -n 1 "$work/out/summary.csv"
