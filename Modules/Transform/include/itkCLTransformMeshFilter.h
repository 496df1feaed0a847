// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef itkCLTransformMeshFilter_h
#define itkCLTransformMeshFilter_h

#include "clregMapPoints.h"
#include "itkCLBackend.h"
#include "itkCLTransformChain.h"
#include "itkTransformMeshFilter.h"

namespace itk
{
/** \class CLTransformPointSetFilter
 * \brief What TransformMeshFilter would be for a PointSet, which has no cells for it to copy.
 *
 * \ingroup CLRegistration
 */
template <typename TInput, typename TOutput, typename TTransform>
class ITK_TEMPLATE_EXPORT CLTransformPointSetFilter : public MeshToMeshFilter<TInput, TOutput>
{
public:
  using TransformType = TTransform;

  itkSetObjectMacro(Transform, TransformType);
  itkGetModifiableObjectMacro(Transform, TransformType);

private:
  typename TransformType::Pointer m_Transform;
};

template <typename TMesh, typename = void>
inline constexpr bool CLHasCells = false;

template <typename TMesh>
inline constexpr bool CLHasCells<TMesh, std::void_t<typename TMesh::CellsContainer>> = true;

/** \class CLTransformMeshFilter
 * \brief TransformMeshFilter on a GPU, or on vectorised CPU code. It also takes a PointSet.
 *
 * It handles the transforms that CLResampleImageFilter does. Any other moves the points one by one, and
 * GetFallbackReason() says why. The CPU works in doubles. A GPU works in floats about the points' middle, so it errs by
 * up to a millionth of their extent.
 *
 * \ingroup MeshFilters
 * \ingroup CLRegistration
 */
template <typename TInputMesh, typename TOutputMesh, typename TTransform>
class ITK_TEMPLATE_EXPORT CLTransformMeshFilter
  : public CLBackendSelector<std::conditional_t<CLHasCells<TInputMesh>,
                                                TransformMeshFilter<TInputMesh, TOutputMesh, TTransform>,
                                                CLTransformPointSetFilter<TInputMesh, TOutputMesh, TTransform>>>
{
public:
  itkCLClassMacro(CLTransformMeshFilter);
  using Superclass = std::conditional_t<CLHasCells<TInputMesh>,
                                        TransformMeshFilter<TInputMesh, TOutputMesh, TTransform>,
                                        CLTransformPointSetFilter<TInputMesh, TOutputMesh, TTransform>>;

protected:
  CLTransformMeshFilter() = default;
  ~CLTransformMeshFilter() override = default;

  void
  GenerateData() override
  {
    const TInputMesh * input = this->GetInput();
    TOutputMesh *      output = this->GetOutput();
    if (this->GetTransform() == nullptr)
    {
      itkExceptionMacro(<< "there is no transform");
    }
    output->SetBufferedRegion(output->GetRequestedRegion());
    const auto points = TOutputMesh::PointsContainer::New();
    Move(input->GetPoints() != nullptr ? *input->GetPoints() : *TInputMesh::PointsContainer::New(), *points);
    output->SetPoints(points);
    this->CopyInputMeshToOutputMeshPointData();
    if constexpr (CLHasCells<TInputMesh>)
    {
      this->CopyInputMeshToOutputMeshCellLinks();
      this->CopyInputMeshToOutputMeshCells();
      this->CopyInputMeshToOutputMeshCellData();
      for (unsigned int dimension = 0; dimension < TInputMesh::MaxTopologicalDimension; ++dimension)
      {
        output->SetBoundaryAssignments(dimension, input->GetBoundaryAssignments(dimension));
      }
    }
  }

private:
  static constexpr unsigned int Dimension = TInputMesh::PointDimension;

  void
  Move(const typename TInputMesh::PointsContainer & from, typename TOutputMesh::PointsContainer & to)
  {
    const TTransform &   transform = *this->GetTransform();
    clreg::FlatTransform flat{ {}, "the points are not 2-D or 3-D on both sides" };
    if constexpr ((Dimension == 2 || Dimension == 3) && Dimension == TOutputMesh::PointDimension)
    {
      flat = clreg::Flatten(transform);
    }
    std::vector<clreg::Vector> places(flat.refusal.empty() ? from.Size() : 0);
    auto                       place = places.begin();
    for (auto point = from.Begin(); place != places.end(); ++point, ++place)
    {
      std::copy_n(point.Value().begin(), std::min(Dimension, 3U), place->begin());
    }
    const clreg::SplineFaces faces(flat.chain);
    std::vector<bool>        areOnFaces(places.size());
    std::transform(places.begin(), places.end(), areOnFaces.begin(),
                   [&](const clreg::Vector & one) { return faces.Hold(one); });
    flat.refusal.empty() ? this->RunOperation([&](const clreg::Execution & execution)
                                              { return clreg::MapManyPoints(execution, flat.chain, places); })
                         : this->ReportStockFallback(flat.refusal);

    to.Reserve(from.Size());
    auto        moved = to.Begin();
    std::size_t n = 0;
    for (auto point = from.Begin(); point != from.End(); ++point, ++moved, ++n)
    {
      if (places.empty() || areOnFaces[n])
      {
        moved.Value() = transform.TransformPoint(point.Value());
      }
      else
      {
        std::copy_n(places[n].begin(), std::min(TOutputMesh::PointDimension, 3U), moved.Value().begin());
      }
    }
  }
};
} // namespace itk

#endif
