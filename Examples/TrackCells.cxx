// Aligns two frames of cells: crop, equalise, detect, match the cells, register from that match, and resample.
// Without arguments it makes two frames, the second shifted, and checks that it finds the shift.
#include "itkCLCellDetectionFilter.h"
#include "itkCLCropAndResizeImageFilter.h"
#include "itkCLHistogramEqualizationImageFilter.h"
#include "itkCLImageRegistrationFilter.h"
#include "itkCLResampleImageFilter.h"
#include "itkImageFileReader.h"
#include "itkImageFileWriter.h"
#include "itkTranslationTransform.h"

#include <random>

namespace
{
using Image = itk::Image<float, 2>;
using Points = std::vector<Image::PointType>;
using Shift = itk::Vector<double, 2>;

Image::Pointer
MadeFrame(const Shift & shift)
{
  const auto frame = Image::New();
  frame->SetRegions(Image::SizeType{ 400, 300 });
  frame->Allocate();
  std::mt19937 noise(static_cast<unsigned int>(shift.GetNorm()));
  for (itk::ImageRegionIteratorWithIndex<Image> pixel(frame, frame->GetBufferedRegion()); !pixel.IsAtEnd(); ++pixel)
  {
    pixel.Set(static_cast<float>(noise() % 10));
    for (int cell = 0; cell < 12; ++cell)
    {
      const double x = static_cast<double>(pixel.GetIndex()[0]) - shift[0] - (70 + cell % 4 * 70 + cell * cell % 23);
      const double y = static_cast<double>(pixel.GetIndex()[1]) - shift[1] - (80 + cell % 3 * 70 + cell * cell % 17);
      pixel.Value() += static_cast<float>(100 * std::clamp(10 + cell % 6 - std::hypot(x, y), 0.0, 1.0));
    }
  }
  return frame;
}

// Of the shifts that take one cell to another, the one that takes the most.
Shift
CommonShift(const Points & from, const Points & to)
{
  std::vector<Shift> shifts;
  for (const auto & a : from)
  {
    std::transform(to.begin(), to.end(), std::back_inserter(shifts), [&](const auto & b) { return b - a; });
  }
  Shift          best(0.0);
  std::ptrdiff_t mostVotes = 0;
  for (const Shift & shift : shifts)
  {
    const auto votes =
      std::count_if(shifts.begin(), shifts.end(), [&](const Shift & other) { return (other - shift).GetNorm() < 3; });
    best = votes > mostVotes ? shift : best;
    mostVotes = std::max(votes, mostVotes);
  }
  return best;
}
} // namespace

int
main(int argc, char ** argv)
try
{
  if (argc != 1 && argc != 4)
  {
    std::cerr << "Usage: TrackCells [FIRST SECOND ALIGNED]\n";
    return 2;
  }
  const Shift      madeShift(std::array{ 41.3, -22.6 }.data());
  const std::array frames{ argc > 1 ? itk::ReadImage<Image>(argv[1]) : MadeFrame(Shift(0.0)),
                           argc > 1 ? itk::ReadImage<Image>(argv[2]) : MadeFrame(madeShift) };

  // A crop keeps its place in physical space, so what is found in it holds for the frame.
  const auto crop = itk::CLCropAndResizeImageFilter<Image>::New();
  const auto size = frames[0]->GetLargestPossibleRegion().GetSize();
  crop->SetSize({ size[0] * 9 / 10, size[1] * 9 / 10 });
  for (unsigned int n = 0; n < 2; ++n)
  {
    crop->SetInput(n, frames[n]);
    crop->AddBox(n, { 0.05, 0.05 }, { 0.95, 0.95 });
  }
  using Equalizer = itk::CLHistogramEqualizationImageFilter<Image>;
  const std::array      equalizers{ Equalizer::New(), Equalizer::New() };
  const auto            detector = itk::CLCellDetectionFilter<Image>::New();
  std::array<Points, 2> cells;
  detector->SetPolarity(itk::CLPolarity::Bright);
  for (unsigned int n = 0; n < 2; ++n)
  {
    equalizers[n]->SetDeviceInput(crop->GetDeviceOutput(n));
    equalizers[n]->AdaptiveOn();
    detector->SetDeviceInput(equalizers[n]->GetDeviceOutput());
    detector->Update();
    cells[n] = detector->GetOutput()->GetPoints()->CastToSTLConstContainer();
  }

  const auto start = itk::TranslationTransform<double, 2>::New();
  start->SetOffset(CommonShift(cells[0], cells[1]));
  const auto registration = itk::CLImageRegistrationFilter<Image>::New();
  registration->SetDeviceInput(equalizers[0]->GetDeviceOutput());
  registration->SetMovingDeviceInput(equalizers[1]->GetDeviceOutput());
  registration->SetInitialTransform(start);
  registration->SetTransformKind(itk::CLTransformKind::Rigid);
  registration->Update();

  const auto resampler = itk::CLResampleImageFilter<Image, Image>::New();
  resampler->SetInput(frames[1]);
  resampler->SetTransform(registration->GetTransform());
  resampler->SetOutputParametersFromImage(frames[0]);
  itk::WriteImage(resampler->GetOutput(), argc > 1 ? argv[3] : "aligned.mha");

  const Image::PointType first = cells[0].at(0);
  const Shift            shift = registration->GetTransform()->TransformPoint(first) - first;
  std::cout << "Found " << cells[0].size() << " and " << cells[1].size() << " cells. The strongest moved by " << shift
            << ".\n";
  return argc > 1 || (shift - madeShift).GetNorm() < 0.25 ? 0 : 1;
}
catch (const std::exception & error)
{
  std::cerr << error.what() << '\n';
  return 1;
}
