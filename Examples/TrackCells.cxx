// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

// Follows the cells in a stack of frames, and prints each track.
// Without arguments it makes a film in which the stage jumps and one cell divides, and checks the tracks.
#include "itkCLCellTrackingFilter.h"
#include "itkImageFileReader.h"
#include "itkImageRegionIteratorWithIndex.h"

#include <map>
#include <random>

namespace
{
using Film = itk::Image<float, 3>; // Its last axis is time.

Film::Pointer
MadeFilm()
{
  const auto film = Film::New();
  film->SetRegions(Film::SizeType{ 260, 200, 8 });
  film->Allocate();
  std::mt19937 noise(film->GetBufferedRegion().GetNumberOfPixels());
  for (itk::ImageRegionIteratorWithIndex<Film> pixel(film, film->GetBufferedRegion()); !pixel.IsAtEnd(); ++pixel)
  {
    const auto   frame = static_cast<double>(pixel.GetIndex()[2]);
    const double x = static_cast<double>(pixel.GetIndex()[0]) - (frame < 2 ? 0 : 31);
    const double y = static_cast<double>(pixel.GetIndex()[1]);
    const double parted = frame < 4 ? 0 : 3 * frame;
    double       distance = std::hypot(x - 180, std::abs(y - 100) - parted);
    for (int cell = 0; cell < 6; ++cell)
    {
      distance = std::min(distance, std::hypot(x - (30 + cell % 2 * 60 + cell * cell + frame), y - (30 + 27 * cell)));
    }
    pixel.Set(static_cast<float>(noise() % 10 + (distance < 9 ? 100 : 0)));
  }
  return film;
}
} // namespace

int
main(int argc, char ** argv)
try
{
  if (argc > 2)
  {
    std::cerr << "Usage: TrackCells [STACK]\n";
    return 2;
  }
  const auto tracker = itk::CLCellTrackingFilter<Film>::New();
  tracker->SetInput(argc > 1 ? itk::ReadImage<Film>(argv[1]) : MadeFilm());
  tracker->Update();

  const auto *                             cells = tracker->GetOutput();
  std::map<int, std::vector<unsigned int>> tracks;
  for (unsigned int n = 0; n < cells->GetNumberOfPoints(); ++n)
  {
    tracks[cells->GetPointData()->ElementAt(n).id].push_back(n);
  }
  int daughters = 0;
  for (const auto & [id, points] : tracks)
  {
    const itk::CLTrackData first = cells->GetPointData()->ElementAt(points.front());
    std::cout << "Track " << id << (first.parent > 0 ? ", a daughter of " + std::to_string(first.parent) + "," : "")
              << " starts in frame " << first.frame << " at " << cells->GetPoint(points.front()) << " and ends at "
              << cells->GetPoint(points.back()) << ".\n";
    daughters += first.parent > 0 ? 1 : 0;
  }
  return argc > 1 || (tracks.size() == 9 && daughters == 2) ? 0 : 1;
}
catch (const std::exception & error)
{
  std::cerr << error.what() << '\n';
  return 1;
}
