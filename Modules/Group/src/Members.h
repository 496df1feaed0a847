#pragma once

#include "Compute/Executor.h"
#include "clregTemplate.h"

// Steps that are the same for any group.
namespace clreg
{
FloatImage
FloatsOf(const Executor & host, const ImageView & image);

/** Of the voxels that are finite in both. */
struct PairMoments
{
  PairMoments(const Executor & host, const std::vector<float> & a, const std::vector<float> & b);

  std::array<double, 2> means{};
  std::array<double, 2> deviations{};
  double                correlation = 0;
};

Vector
MiddleOf(const Region & region, const AffineMap & indexToWorld);

AffineMap
MeanMap(const std::vector<AffineMap> & maps);

GroupMember
FailedMember(const std::string & cause);

/** An InputError fails the member. The warped image, which may be null, has NaN beyond the moving one. */
GroupMember
RegisteredMember(const Execution &         execution,
                 const RegistrationImage & fixed,
                 const RegistrationImage & moving,
                 RegistrationSettings      settings,
                 FloatImage *              warped,
                 BackendReport &           backend);

/** Gets a device for the work, and returns what is then to be done on the caller's thread. */
using MemberWork = std::function<std::function<void()>(const Execution &)>;

/** Has `prepare` give each member's work, which the devices do side by side. All else happens in the order given. */
void
ShareOut(const std::vector<Execution> &                 devices,
         const std::vector<std::size_t> &               order,
         const std::function<MemberWork(std::size_t)> & prepare);

/** Keeps the report that says most: that of a fallback, or else the first. */
void
NoteBackend(BackendReport & sofar, const BackendReport & next);

void
CheckGroup(const ImageGroup & group, std::size_t fewest, const std::string & what);
} // namespace clreg
