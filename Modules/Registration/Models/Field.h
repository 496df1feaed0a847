#pragma once

#include "FieldMath.h"
#include "Images/PreparedImage.h"
#include "Transform/CompiledChain.h"

namespace clreg
{
/** The dense field of FieldMath.h, over one level of the fixed image. */
struct Field
{
  Buffer      positions;
  FieldLayout layout{};
  AffineMap   paddedToWorld;
  AffineMap   targetToWorld;  ///< From the indices that `positions` holds.
  AffineMap   linearPart;     ///< Of the chain that it stands for.
  int         firstVoxel = 0; ///< In the level, where the field covers only a slab of it.

  /** `positions` has room for three planes of the padded size. */
  Field(const Volume & grid, Buffer positions, const AffineMap & targetToWorld = {}, const AffineMap & linearPart = {});

  static Extent
  PaddedSize(Extent size);
};

/** Fills the field from a chain. One that `isSmooth`, as links are, is evaluated at every other voxel along the axes on
 * which its cells are wide. `scratch` is as large as the field. */
void
FillField(
  const Executor & executor, const Field & field, const PackedChain & chain, bool isSmooth, const Buffer & scratch);

/** Writes the fixed values, or CLREG_LEFT_OUT where a voxel is outside either mask or the moving image. */
void
SelectCovered(const Executor &   executor,
              const ImageLevel & fixed,
              const Field &      field,
              const ImageLevel & moving,
              const Buffer &     selected);

/** The moving image through a link and then the field, 0 where not selected. `gradients`, as SplineTranspose takes
 * them, gets the derivatives by the link's displacement, in grid spacings. `link` starts from the unpadded grid. */
void
WarpThroughLink(const Executor &             executor,
                const Field &                field,
                const CompiledChain<float> & link,
                const Buffer &               selected,
                const Volume &               moving,
                const Buffer &               warped,
                const Buffer &               gradients);

/** Writes the field that takes the link first. `link` starts from the padded grid. */
void
ComposeLink(const Executor & executor, const Field & field, const CompiledChain<float> & link, const Buffer & composed);
} // namespace clreg
