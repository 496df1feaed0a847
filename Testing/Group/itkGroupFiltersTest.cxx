#include "itkCLImageRegistrationFilter.h"
#include "itkCLLabelFusionImageFilter.h"
#include "itkCLRegistrationQualityFilter.h"
#include "itkCLSeriesRegistrationFilter.h"
#include "itkCLTemplateConstructionFilter.h"
#include "itkTestImages.h"
#include "itkTranslationTransform.h"

namespace clreg::testing::CLREG_THIS_FILE
{
namespace
{
using Slice = itk::Image<float, 2>;
constexpr Extent Size{ 56, 52, 1 };

Slice::Pointer
Subject(const AffineMap & pose, bool isLabels = false)
{
  return Paint<Slice>(Size, Centred(Size),
                      [&, back = pose.Inverse()](const Vector & p) {
                        return isLabels ? 40.0 * (std::hypot(back(p)[0] - 3, back(p)[1]) < 9) : Phantom(back(p), 20);
                      });
}

std::vector<AffineMap>
Poses()
{
  return { AffineMap::Translation({ 3, 0, 0 }) * AffineMap::Scaling({ 1.1, 1, 1 }),
           AffineMap::Translation({ -3, 1, 0 }),
           AffineMap::Translation({ 0, -1, 0 }) * AffineMap::Scaling({ 0.9, 1, 1 }) };
}
} // namespace

using GroupFilters = BackendTest;
CLREG_TEST_ON_BOTH_BACKENDS(GroupFilters);

TEST_P(GroupFilters, ATemplateHasTheMeanShapeInAnyOrderAndNamesWhatFailed)
{
  std::vector images{ Subject(Poses()[0]), Subject(Poses()[1]), Subject(Poses()[2]),
                      Paint<Slice>(Size, {}, [](const Vector &) { return 1; }) };
  const auto  built = [&]
  {
    const auto filter = itk::CLTemplateConstructionFilter<Slice>::New();
    filter->SetBackend(GetParam());
    filter->SetNumberOfRounds(2);
    std::for_each(images.begin(), images.end(), [&](const Slice * image) { filter->AddImage(image); });
    filter->Update();
    EXPECT_EQ(filter->GetBackendUsed(), GetParam());
    return filter;
  };
  const auto first = built();
  EXPECT_EQ(first->GetTransform(3), nullptr);
  for (std::size_t n = 0; n < 3; ++n)
  {
    EXPECT_LT(Distance(Mapped<2>(*first->GetTransform(n), { 9, -5, 0 }), Poses()[n]({ 9, -5, 0 })), 0.2) << n;
  }
  std::reverse(images.begin(), images.end());
  EXPECT_EQ(PixelsOf<Slice>(built()->GetOutput()), PixelsOf<Slice>(first->GetOutput()));
}

TEST_P(GroupFilters, AtlasesLabelAnImage)
{
  const auto filter = itk::CLLabelFusionImageFilter<Slice, Slice>::New();
  filter->SetBackend(GetParam());
  filter->AddAtlas(Subject(Poses()[0]), Subject(Poses()[0], true));
  filter->AddAtlas(Subject(Poses()[1]), Subject(Poses()[1], true));
  filter->AddAtlas(Subject({}), Subject({})); // No labels.
  filter->SetInput(Subject(Poses()[2]));
  filter->Update();
  const std::vector<float> labels = PixelsOf<Slice>(filter->GetOutput());
  EXPECT_EQ(filter->GetBackendUsed(), GetParam());
  EXPECT_LT(CountDifferences(labels, PixelsOf(Subject(Poses()[2], true)), 0), 20);
  EXPECT_EQ(filter->GetVoxelCounts().at(40), std::count(labels.begin(), labels.end(), 40));
  EXPECT_EQ(filter->GetMembers()[2].verdict, Verdict::Failed);
}

TEST_P(GroupFilters, AStackIsMovedOntoAReferenceImagesGrid)
{
  using Stack = itk::Image<float, 3>;
  const auto filter = itk::CLSeriesRegistrationFilter<Stack>::New();
  const auto reference = Paint<Slice>({ 40, 36, 1 }, Centred({ 40, 36, 1 }, { 1.2, 1.2, 1 }),
                                      [](const Vector & p) { return Phantom(p, 20); });
  filter->SetBackend(GetParam());
  filter->SetInput(Paint<Stack>({ 56, 52, 3 }, Centred(Size),
                                [](const Vector & p) {
                                  return Phantom({ p[0] - 1.5 * p[2], p[1], 0 }, 20);
                                }));
  filter->SetReferenceImage(reference);
  filter->Update();
  EXPECT_EQ(filter->GetBackendUsed(), GetParam());
  EXPECT_LT(Distance(Mapped<2>(*filter->GetTransform(2), {}), { 3, 0, 0 }), 0.03);
  const std::vector<float> corrected = PixelsOf<Stack>(filter->GetOutput());
  EXPECT_TRUE(AllNear(std::vector(corrected.end() - 1440, corrected.end()), PixelsOf(reference), 0.03));
}

TEST_P(GroupFilters, TheQualityFilterTellsARightTransformFromAWrongOne)
{
  using Filter = itk::CLRegistrationQualityFilter<Slice>;
  const auto shiftBy = [](double x, double y)
  {
    const auto shift = itk::TranslationTransform<double, 2>::New();
    shift->SetOffset(itk::Vector<double, 2>(std::array{ x, y }.data()));
    return shift;
  };
  const auto filter = Filter::New();
  filter->SetBackend(GetParam());
  filter->SetFixedImage(Subject({}));
  filter->SetMovingImage(Subject(Poses()[1]));
  filter->SetFixedLabels(Subject({}, true));
  filter->SetMovingLabels(Subject(Poses()[1], true));
  filter->SetLandmarks({ Filter::PointType(0.0) }, { Filter::PointType(Poses()[1]({}).data()) });
  filter->SetTransform(shiftBy(-3, 1));
  filter->SetReverseTransform(shiftBy(3, 1));
  filter->Update();
  const Evaluation & found = filter->GetEvaluation();
  EXPECT_EQ(filter->GetBackendUsed(), GetParam());
  EXPECT_EQ(found.report.verdict, Verdict::Good);
  EXPECT_EQ(found.structures.pairs.at(0).label, 40);
  EXPECT_EQ(found.structures.pairs.at(0).dice, 1);
  EXPECT_EQ(found.structures.pairs.at(0).hd95, 0);
  EXPECT_NEAR(found.roundTrip.value_or(Distances()).mean, 2, 1e-9);
  EXPECT_NEAR(filter->GetOutput()->GetPixel({ 30, 20 }), Subject({})->GetPixel({ 30, 20 }), 1e-5);

  filter->SetTransform(shiftBy(3, 9));
  filter->Update();
  EXPECT_NEAR(found.landmarks.value_or(Distances()).mean, 10, 1e-9);
  EXPECT_NE(found.report.verdict, Verdict::Good);
}

TEST_P(GroupFilters, TheRegistrationFilterPassesOnItsGuidance)
{
  using Filter = itk::CLImageRegistrationFilter<Slice, Slice>;
  const auto filter = Filter::New();
  filter->SetBackend(GetParam());
  filter->SetFixedImage(Subject({}));
  filter->SetMovingImage(Subject(Poses()[1]));
  filter->AddChannel(Subject({}), Subject(Poses()[1]), 0.5, Metric::Correlation);
  filter->SetFixedGuideLabels(Subject({}, true));
  filter->SetMovingGuideLabels(Subject(Poses()[1], true));
  filter->SetGuidePoints({ Filter::PointType(0.0) }, { Filter::PointType(Poses()[1]({}).data()) });
  filter->SetRigidMask(Subject({}, true));
  filter->SetAxis(0);
  filter->Update();
  std::string names;
  for (const Term & term : filter->GetReport().plan.stages.front().terms)
  {
    names += term.name + std::to_string(term.channel) + ' ';
  }
  EXPECT_EQ(names, "mi0 ncc1 labels0 landmarks0 ");
  EXPECT_LT(Distance(Mapped<2>(*filter->GetTransform(), { 5, 5, 0 }), { 2, 6, 0 }), 0.1);
}
} // namespace clreg::testing::CLREG_THIS_FILE
