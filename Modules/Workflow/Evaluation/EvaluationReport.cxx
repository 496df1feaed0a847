#include "Evaluation/EvaluationReport.h"

#include "Compute/Text.h"
#include "EvaluationHtml.h"
#include "IO/Base64.h"
#include "IO/Csv.h"
#include "Report/Figures.h"
#include "Report/Greys.h"
#include "Workflow/ReportPictures.h"

namespace clreg
{
namespace
{
/** A figure of the whole image. */
struct WholeFigure
{
  const char * key; // Of its tolerance.
  const char * place;
  const char * title;
};

constexpr std::array WholeFigures{
  WholeFigure{ "landmark_error", "/landmark_error/after/mean", "Landmark error, mean" },
  WholeFigure{ "", "/landmark_error/after/max", "Landmark error, largest" },
  WholeFigure{ "round_trip", "/round_trip/mean", "Inverse consistency, mean" },
  WholeFigure{ "", "/round_trip/max", "Inverse consistency, largest" },
  WholeFigure{ "jacobian_min", "/jacobian/min", "Jacobian, lowest in the image" },
  WholeFigure{ "jacobian_max", "/jacobian/max", "Jacobian, highest in the image" },
};

Json
SeriesOf(const Image & image)
{
  const Vector  spacing = image.view.indexToWorld.Scales();
  const Index & size = image.view.region.size;
  Json          series{ { "size", std::vector(size.begin(), size.begin() + image.dimension) },
               { "spacing", std::vector(spacing.begin(), spacing.begin() + image.dimension) } };
  if (image.dicom)
  {
    series.update({ { "patient_name", image.dicom->patientName },
                    { "patient_id", image.dicom->patientId },
                    { "title", image.dicom->title },
                    { "series_uid", image.dicom->series },
                    { "frame_of_reference", image.frameOfReference } });
  }
  return series;
}

Json
LimitsOf(const Tolerances & tolerances, const PairInputs & inputs)
{
  double voxel = 0;
  for (const std::string & name : { inputs.options.fixed, inputs.options.moving })
  {
    const Vector spacing = inputs.images.at(name).view.indexToWorld.Scales();
    voxel = std::max(voxel, *std::max_element(spacing.begin(), spacing.begin() + inputs.options.settings.dimension));
  }
  Json limits{ { "landmark_error", tolerances.landmarks.value_or(voxel) },
               { "round_trip", tolerances.roundTrip.value_or(voxel) },
               { "dice", tolerances.dice },
               { "mean_surface_distance", tolerances.surfaceDistance.value_or(voxel) },
               { "hd95", tolerances.hd95.value_or(2 * voxel) },
               { "jacobian_min", tolerances.jacobian[0] } };
  std::isfinite(tolerances.jacobian[1]) ? void(limits["jacobian_max"] = tolerances.jacobian[1]) : void();
  return limits;
}

// Each names the figure and, where it is of one, the structure.
Json
FiguresOutside(const Json & report)
{
  const Json & limits = report.at("tolerances");
  Json         outside = Json::array();
  for (const WholeFigure & figure : WholeFigures)
  {
    const Json::json_pointer place(figure.place);
    if (report.contains(place) && limits.contains(figure.key) &&
        !IsWithin(figure.key, report[place], limits[figure.key]))
    {
      outside.push_back({ { "figure", figure.key } });
    }
  }
  for (const Json & row : report.at("structures"))
  {
    for (const auto & [key, value] : row.items())
    {
      if (limits.contains(key) && !IsWithin(key, value, limits[key]))
      {
        outside.push_back({ { "figure", key }, { "label", row["label"] }, { "name", row["name"] } });
      }
    }
  }
  return outside;
}

std::string
LimitText(const std::string & key, const Json & limits)
{
  return !limits.contains(key) ? ""
                               : (key == "jacobian_min" ? "above "
                                  : key == "dice"       ? "at least "
                                                        : "at most ") +
                                   Figure(limits[key], 2);
}

Json
WholeFiguresOf(const Json & report)
{
  const Json & limits = report.at("tolerances");
  Json         rows = Json::array();
  for (const WholeFigure & figure : WholeFigures)
  {
    if (const Json::json_pointer place(figure.place); report.contains(place))
    {
      const bool isMarked = limits.contains(figure.key);
      const bool isWithin = isMarked && IsWithin(figure.key, report[place], limits[figure.key]);
      rows.push_back({ { "title", figure.title },
                       { "isLength", place.parent_pointer().back() != "jacobian" },
                       { "text", Figure(report[place], 2) },
                       { "limit", LimitText(figure.key, limits) },
                       { "isWithin", isWithin },
                       { "isOutside", isMarked && !isWithin } });
    }
  }
  return rows;
}

Json
OverlayOf(const PlanePictures & plane, const Image & moving, int threads)
{
  return { { "caption", plane.name },
           { "aspect", plane.aspect },
           { "width", 100 * std::min(plane.aspect, 1.0) },
           { "picture", EncodeBase64(EncodePng(Overlaid(plane.fixed, moving)), threads) } };
}

Json
PicturesOf(const EvaluatedPair & pair, int threads)
{
  const Image & fixed = pair.inputs.images.at(pair.inputs.options.fixed);
  const Image & moving = pair.inputs.images.at(pair.inputs.options.moving);
  Json          byHeaders{ { "title", "Before" } };
  Json          registered{ { "title", "After" } };
  // The moving image itself stands in for a warped one, so "before" is what goes through the transform.
  for (const PlanePictures & plane : DrawPlanes(threads, fixed, moving, moving, pair.transform))
  {
    byHeaders["planes"].push_back(OverlayOf(plane, plane.after, threads));
    registered["planes"].push_back(OverlayOf(plane, plane.before, threads));
  }
  return { byHeaders, registered };
}
} // namespace

Json
EvaluationReport(const EvaluatedPair & pair, const Tolerances & tolerances, int threads)
{
  const RegisterOptions & options = pair.inputs.options;
  const Evaluation &      found = pair.evaluation;
  Json                    report{ { "format_version", 1 },
               { "version", CLREG_VERSION },
               { "command", "evaluate" },
               { "fixed", options.fixed },
               { "moving", options.moving },
               { "transforms", pair.transformNames },
               { "reverse", pair.reverseNames },
               { "fixed_labels", options.fixedLabels },
               { "moving_labels", options.movingLabels },
               { "fixed_points", options.fixedPoints },
               { "moving_points", options.movingPoints },
               { "fixed_series", SeriesOf(pair.inputs.images.at(options.fixed)) },
               { "moving_series", SeriesOf(pair.inputs.images.at(options.moving)) } };
  report.update(VerdictFields(found.report, threads));
  report["unit"] = LengthUnitOf(pair.inputs.images.at(options.fixed));
  if (found.landmarks && found.landmarksBefore)
  {
    report["landmark_error"] = { { "before", JsonOf(*found.landmarksBefore) }, { "after", JsonOf(*found.landmarks) } };
  }
  if (!found.structures.pairs.empty())
  {
    report["dice"] = { { "before", found.structuresBefore.MeanDice() }, { "after", found.structures.MeanDice() } };
  }
  report["structures"] = Json::array();
  for (const StructureFigures & figures : found.structures.pairs)
  {
    report["structures"].push_back(JsonOf(figures));
  }
  if (const auto & [range, folded] = found.structures.jacobian; std::isfinite(range[0]))
  {
    report["jacobian"] = { { "min", range[0] }, { "max", range[1] }, { "folded_voxels", folded } };
  }
  found.roundTrip ? void(report["round_trip"] = JsonOf(*found.roundTrip)) : void();
  report["tolerances"] = LimitsOf(tolerances, pair.inputs);
  report["outside_tolerance"] = FiguresOutside(report);
  return report;
}

std::string
StructuresCsv(const Json & report)
{
  const auto lineOf = [](const Json & row, bool isHeader)
  {
    std::vector<std::string> cells;
    for (const auto & [key, value] : row.items())
    {
      cells.push_back(isHeader                                              ? key
                      : value.is_number()                                   ? value.dump()
                      : value.is_null() || value.get<std::string>().empty() ? ""
                                                                            : CsvText(value));
    }
    return Joined(cells, ",") + '\n';
  };
  std::string text = lineOf(JsonOf(StructureFigures()), true);
  for (const Json & row : report.at("structures"))
  {
    text += lineOf(row, false);
  }
  return text;
}

std::string
EvaluationPage(const Json & report, const EvaluatedPair & pair, int threads)
{
  const Json & limits = report.at("tolerances");
  const Json & reasons = report.at("verdict_reasons");
  Json         fields = report;
  fields.update({ { "heading", "Registration evaluation" },
                  { "whole", WholeFiguresOf(report) },
                  { "structureTable", StructureTableOf(report.at("structures"), limits) },
                  { "outsideCount", report.at("outside_tolerance").size() },
                  { "pictures", PicturesOf(pair, threads) },
                  { "remarks", Json::array() } });
  std::copy_if(report.at("warnings").begin(), report.at("warnings").end(), std::back_inserter(fields["remarks"]),
               [&](const Json & one) { return std::find(reasons.begin(), reasons.end(), one) == reasons.end(); });
  for (const auto & [key, limit] : limits.items())
  {
    fields["limits"][key] = LimitText(key, limits);
  }
  for (const std::string side : { "fixed", "moving" })
  {
    Json                     series = report.at(side + "_series");
    std::vector<std::string> lengths;
    std::transform(series["spacing"].begin(), series["spacing"].end(), std::back_inserter(lengths),
                   [](const Json & length) { return Figure(length, 2); });
    series.update(
      { { "role", side == "fixed" ? "Fixed" : "Moving" },
        { "file", report.at(side) },
        { "labels", report.at(side + "_labels") },
        { "points", report.at(side + "_points") },
        { "grid", SizeText(pair.inputs.images.at(report.at(side)).view.region.size) + " voxels of " +
                    Joined(lengths, " x ") + " " + LengthUnitOf(pair.inputs.images.at(report.at(side))) } });
    fields["sides"].push_back(series);
  }
  fields["isDicom"] = fields["sides"][0].contains("title") || fields["sides"][1].contains("title");
  fields["hasLabels"] = !pair.inputs.options.fixedLabels.empty();
  fields["hasPoints"] = !pair.inputs.fixedPoints.empty();
  fields["hasOutside"] = !report.at("outside_tolerance").empty();
  fields["hasReverse"] = !pair.reverseNames.empty();
  return RenderPage(EvaluationSource, fields);
}
} // namespace clreg
