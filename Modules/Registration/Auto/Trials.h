#pragma once

#include "Auto/HeldOut.h"
#include "Auto/Planner.h"
#include "Auto/Tuning.h"

namespace clreg
{
/** A short fit without the held-out blocks, and its score on them. */
struct Trial
{
  std::string          name; ///< As the report has it.
  PackedChain          chain;
  HeldOutScore         score;
  std::optional<Stage> deformation{};      ///< In full, if it is one.
  bool                 isExpected = false; ///< The images call for it, so it need only do no worse.

  Gain
  Over(const Trial & other) const;

  /** By that share of a clear gain. A noisy score leans to the freer model, since a deformation that is missed costs
   * more than a slight one too many. */
  bool
  Beats(const Trial & stiffer, double share = 1) const;

  bool
  ClearlyBeats(const Trial & other) const;
};

class Trials
{
public:
  /** `open` is the deformable stage, with no terms. */
  Trials(const Pair & pair, const RegistrationSettings & settings, const Stage & open);

  Trial
  Scored(const std::string & name, const PackedChain & chain) const;

  Trial
  Linear(TransformKind model, bool isOneContrast, const AffineMap & start) const;

  /** Of the deformations after `before` that suit the images, the stiffest that no freer one beats. */
  Trial
  Deformation(const Trial & before, bool areSmooth = false) const;

  /** The same stage after another chain, on the levels that are coarser than the finest that judges. */
  Trial
  Rough(const Stage & stage, const PackedChain & before, int links = Tuned.levels.ofOthers.links) const;

private:
  Stage
  StageFor(Metric metric, const Likeness & likeness, const PackedChain & before) const;

  Trial
  Refined(const Trial & rough, const Trial & before) const;

  /** Forward only, and on the stage's levels between these. */
  Trial
  Deformed(const Stage &       stage,
           const PackedChain & before,
           int                 coarsest,
           int                 finest,
           int                 links = Tuned.levels.ofOthers.links) const;

  const Pair &                 m_Pair;
  const RegistrationSettings & m_Settings;
  const Stage &                m_Open;
  HeldOut                      m_HeldOut;
  Monitor::Aside               m_Aside;
};
} // namespace clreg
