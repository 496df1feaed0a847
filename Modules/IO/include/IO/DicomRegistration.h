#pragma once

#include "IO/ImageFile.h"
#include "clregBackend.h"
#include "clregChain.h"

// Spatial Registration and Deformable Spatial Registration objects.
namespace clreg
{
/** How near a registration object's grid is to come to a deformation, in millimetres. */
inline constexpr double RegistrationObjectTolerance = 0.01;

/** An image at one end of a transform. Its header is empty if it is not known. */
struct NamedImage
{
  std::string name{};
  Image       header{};
};

struct RegistrationObject
{
  Chain          chain; ///< From fixed to moving points.
  DicomReference reference;
  std::string    fixedFrame{};
  std::string    movingFrame{};
  std::string    warning{};
};

/** The images choose among the object's frames of reference, and turn a linear one round if it runs the other way.
 * Throws an InputError that starts with `path` if they are another patient's, or lie in frames that it does not join.
 */
RegistrationObject
ReadRegistrationObject(const std::string & path, const NamedImage & fixed, const NamedImage & moving);

/** Whether that file is a registration object that this program wrote. */
bool
IsOurRegistrationObject(const std::filesystem::path & path);

/** A rigid map, to within what the object's decimals hold. */
bool
IsRigid(const Chain & chain);

/** In the study of `fixed`, whose frame of reference is the registered one. Both images came from DICOM. */
RegistrationObject
WriteRegistrationObject(const Execution &             execution,
                        const Chain &                 chain,
                        const Image &                 fixed,
                        const Image &                 moving,
                        const std::filesystem::path & path);
} // namespace clreg
