#pragma once

#include "Report/Json.h"
#include "Workflow/PairInputs.h"
#include "clregEvaluation.h"

#include <cmath>

namespace clreg
{
/** The limits that figures are marked against. A length that is not given follows from the voxels, as in TG-132. */
struct Tolerances
{
  std::optional<double> landmarks;
  std::optional<double> surfaceDistance;
  std::optional<double> hd95;
  std::optional<double> roundTrip;
  double                dice = 0.8;
  std::array<double, 2> jacobian{ 0, HUGE_VAL };
};

/** What `evaluate` was given, and what it found. */
struct EvaluatedPair
{
  const PairInputs &       inputs;
  std::vector<std::string> transformNames;
  std::vector<std::string> reverseNames;
  Chain                    transform;
  Evaluation               evaluation;
};

/** report.json, but for its times. */
Json
EvaluationReport(const EvaluatedPair & pair, const Tolerances & tolerances, int threads);

std::string
StructuresCsv(const Json & report);

/** report.html. */
std::string
EvaluationPage(const Json & report, const EvaluatedPair & pair, int threads);
} // namespace clreg
