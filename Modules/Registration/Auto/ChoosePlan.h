#pragma once

#include "Images/Inputs.h"
#include "Quality/Survey.h"

namespace clreg
{
struct ChosenPlan
{
  Plan                     plan;     ///< With nothing left open, so that it repeats the result.
  PackedChain              chain;    ///< What the solver made of it: the links, then the initial steps, then one map.
  Pair                     pair;     ///< As the plan has it prepared.
  std::optional<Survey>    survey{}; ///< If choosing the start took one.
  std::vector<std::string> choices{};
  std::vector<std::string> warnings{};
  PackedChain              reverse{}; ///< As in Fit, if the last stage made one.
};

/** Completes the settings' plan, or the default, for `whole`, the images with nothing ignored. A choice depends on the
 * stages before it, so the solver fits each as it is settled. There is no result if the images do not overlap. */
std::optional<ChosenPlan>
ChoosePlan(const Inputs &               inputs,
           Pair                         whole,
           const GuideSource &          guides,
           const RegistrationSettings & settings,
           const PackedChain &          initial);

/** For a plan whose own start needed no search. */
Survey
SurveyFor(const Inputs & inputs, const Pair & pair, const Plan & plan);
} // namespace clreg
