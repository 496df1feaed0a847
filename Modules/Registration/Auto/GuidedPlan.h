#pragma once

#include "Images/Inputs.h"

// What guides add to a plan.
namespace clreg
{
/** The map between the anchors, or the images' own start where the anchors leave a turn open and agree with it. */
Start
GuidedStart(const Inputs & inputs, const Pair & pair, const GuideSource & source, TransformKind model);

/** Gives a completed stage terms for the channels, labels and landmarks. `chain` is what has been fitted before it. */
void
AddGuideTerms(Stage & stage, const Pair & pair, const GuideSource & source, Metric asked, const PackedChain & chain);

/** A warning for each input that no term of the plan uses. */
std::vector<std::string>
UnusedGuides(const Plan & plan, const GuideSource & source);
} // namespace clreg
