// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef itkCLGroupFilter_h
#define itkCLGroupFilter_h

#include "clregErrors.h"
#include "clregGroup.h"
#include "itkCLBackend.h"
#include "itkCLImageViews.h"
#include "itkCLTransformChain.h"
#include "itkImageToImageFilter.h"

namespace itk
{
/** \class CLGroupFilter
 * \brief The base of filters that register many images of `VDimension` dimensions, and keep what became of each.
 *
 * The inputs may lie anywhere. A member that fails or is doubtful gets a warning, and the rest are kept.
 *
 * \ingroup CLRegistration
 */
template <typename TInputImage, typename TOutputImage, unsigned int VDimension>
class ITK_TEMPLATE_EXPORT CLGroupFilter : public CLBackendSelector<ImageToImageFilter<TInputImage, TOutputImage>>
{
public:
  static_assert(VDimension == 2 || VDimension == 3, "The images to register must be 2-D or 3-D.");
  using TransformType = CompositeTransform<double, VDimension>;

  /** Of the last update, in the order given. */
  const std::vector<clreg::GroupMember> &
  GetMembers() const
  {
    return m_Members;
  }

  /** From the output's points to that member's, made of stock classes. Null if the member failed. */
  typename TransformType::Pointer
  GetTransform(std::size_t member) const
  {
    if (!m_Members.at(member).IsUsable())
    {
      return nullptr;
    }
    const auto transform = TransformType::New();
    clreg::AssignChain(m_Members[member].transform, *transform, this->Threads());
    return transform;
  }

protected:
  void
  VerifyInputInformation() const override
  {
  }

  void
  GenerateInputRequestedRegion() override
  {
    this->ProcessObject::GenerateInputRequestedRegion(); // NOLINT(bugprone-parent-virtual-call)
  }

  void
  EnlargeOutputRequestedRegion(DataObject * output) override
  {
    output->SetRequestedRegionToLargestPossibleRegion();
  }

  /** Of the indexed inputs from `first` on, in steps of `step`. */
  clreg::ImageGroup
  GroupOfInputs(const std::string & noun, std::size_t first, std::size_t step) const
  {
    const auto read = [this, first, step](std::size_t n) -> clreg::HeldImage
    {
      const auto view = clreg::ViewOfAnyScalar(
        static_cast<const ImageBase<VDimension> *>(this->ProcessObject::GetInput(first + n * step)));
      return { view ? *view : throw clreg::InputError("it is not an itk::Image of scalars") };
    };
    clreg::ImageGroup group{ VDimension, {}, read };
    for (std::size_t n = first; n < this->GetNumberOfIndexedInputs(); n += step)
    {
      group.names.push_back(noun + ' ' + std::to_string(group.names.size()));
    }
    return group;
  }

  std::function<void(double)>
  Progress()
  {
    return [this](double share)
    {
      this->UpdateProgress(static_cast<float>(share));
      this->StopIfAborted();
    };
  }

  clreg::BackendReport
  Keep(const clreg::ImageGroup & group, const clreg::GroupReport & report)
  {
    m_Members = report.members;
    for (std::size_t n = 0; n < m_Members.size(); ++n)
    {
      for (const std::string & reason : m_Members[n].reasons)
      {
        itkWarningMacro(<< group.names[n] << ": " << reason);
      }
    }
    return report.backend;
  }

private:
  std::vector<clreg::GroupMember> m_Members;
};
} // namespace itk

#endif
