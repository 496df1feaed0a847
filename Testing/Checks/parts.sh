#!/bin/bash
# Checks that no part reaches round another's include/ folder, which is all that the build lets it see.
set -euo pipefail
cd "$(dirname "$0")/../.."
if grep -rnE '^# *include *["<][^">]*(\.\./|src/|Modules/)' Modules Kernels; then
  echo "These includes name a path into a part. Offer the header in that part's include/ folder." >&2
  exit 1
fi
