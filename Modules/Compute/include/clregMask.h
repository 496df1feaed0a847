// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef clregMask_h
#define clregMask_h

#include "clregImageView.h"

#include <optional>
#include <string>

namespace clreg
{
/** A scalar image that matches another voxel for voxel. It includes those where it is a number other than 0. */
using Mask = std::optional<ImageView>;

/** Throws an InputError that starts with `name` unless `other` has the size of `image`, and either lies on its grid or,
 * as from a PNG file, has no geometry of its own. */
void
CheckSameGrid(const ImageView & image, const ImageView & other, const std::string & name);
} // namespace clreg

#endif
