// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef itkCLBackend_h
#define itkCLBackend_h

#include "clregBackend.h"
#include "itkMultiThreaderBase.h"
#include "itkProcessObject.h"

#include <algorithm>
#include <optional>
#include <sstream>
#include <stdexcept>

/** What each of the module's ITK classes declares. ITK's own macro for the name differs between its versions. */
// NOLINTBEGIN(bugprone-macro-parentheses): a class's name takes none.
#define itkCLClassMacro(Name)                    \
  ITK_DISALLOW_COPY_AND_MOVE(Name);              \
  using Self = Name;                             \
  using Pointer = SmartPointer<Self>;            \
  using ConstPointer = SmartPointer<const Self>; \
  const char * GetNameOfClass() const override   \
  {                                              \
    return #Name;                                \
  }                                              \
  itkNewMacro(Self)

/** Sets a choice by the name that the command gives it, for Python. `last` is its enumeration's last value. */
#define itkCLSetByNameMacro(name, last)             \
  void Set##name##Name(const std::string & word)    \
  {                                                 \
    this->Set##name(clreg::ValueNamed(word, last)); \
  }
// NOLINTEND(bugprone-macro-parentheses)

namespace clreg
{
template <typename TEnum>
TEnum
ValueNamed(const std::string & word, TEnum last)
{
  std::string all;
  for (int n = 0; n <= static_cast<int>(last); ++n)
  {
    std::ostringstream name;
    name << static_cast<TEnum>(n);
    if (name.str() == word)
    {
      return static_cast<TEnum>(n);
    }
    all += (n > 0 ? ", " : "") + name.str();
  }
  itkGenericExceptionMacro(<< '\'' << word << "' is not among " << all);
}
} // namespace clreg

namespace itk
{
using CLBackend = clreg::Backend;

/** \class CLBackendSelector
 * \brief Adds the choice of backend, and the report of it, to a stock class.
 *
 * The backend defaults to CLREG_BACKEND, or else Auto.
 *
 * \ingroup CLRegistration
 */
template <typename TFilter>
class ITK_TEMPLATE_EXPORT CLBackendSelector : public TFilter
{
public:
  void
  SetBackend(CLBackend backend)
  {
    if (backend == CLBackend::ITK)
    {
      itkExceptionMacro(<< "the backend must be Auto, OpenCL or CPU");
    }
    Change(m_Backend, backend);
  }

  /** By name, for Python: "auto", "opencl" or "cpu". */
  void
  SetBackendName(const std::string & name)
  {
    SetBackend(clreg::ParseBackend(name, "the backend"));
  }

  const char *
  GetBackendUsedName() const
  {
    return clreg::NameOf(m_Report.used);
  }

  CLBackend
  GetBackend() const
  {
    return m_Backend ? *m_Backend : clreg::DefaultBackend();
  }

  /** OpenCL, CPU, or ITK where the stock class did the work. Auto before the first update. */
  CLBackend
  GetBackendUsed() const
  {
    return m_Report.used;
  }

  /** Why the last update did not run where it was asked to or, under Auto, on a GPU. Otherwise empty. */
  const std::string &
  GetFallbackReason() const
  {
    return m_Report.fallbackReason;
  }

  /** The OpenCL device of the last update, if it used one. */
  const std::string &
  GetDeviceName() const
  {
    return m_Report.device;
  }

protected:
  /** A filter's work units, within ITK's limit. */
  virtual int
  Threads() const
  {
    if constexpr (std::is_base_of_v<ProcessObject, TFilter>)
    {
      return static_cast<int>(
        std::min(this->GetMultiThreader()->GetMaximumNumberOfThreads(), this->GetNumberOfWorkUnits()));
    }
    else
    {
      return static_cast<int>(MultiThreaderBase::GetGlobalDefaultNumberOfThreads());
    }
  }

  /** Runs `operation`, which takes a clreg::Execution and returns a clreg::BackendReport. */
  template <typename TOperation>
  void
  RunOperation(TOperation && operation) const
  {
    try
    {
      m_Report =
        operation(clreg::Execution{ GetBackend(), Threads(), {}, this->GetNameOfClass(), [this] { StopIfAborted(); } });
    }
    catch (const std::runtime_error & error)
    {
      itkExceptionMacro(<< error.what());
    }
  }

  /** A setter's work, for a setting that is not simply one member. */
  template <typename TSetting, typename TValue>
  void
  Change(TSetting & setting, const TValue & value)
  {
    if (setting != value)
    {
      setting = value;
      this->Modified();
    }
  }

  void
  StopIfAborted() const
  {
    if constexpr (std::is_base_of_v<ProcessObject, TFilter>)
    {
      if (this->GetAbortGenerateData())
      {
        throw ProcessAborted(__FILE__, __LINE__);
      }
    }
  }

  void
  ReportStockFallback(const std::string & reason) const
  {
    m_Report = { CLBackend::ITK, {}, reason };
    clreg::LogOperation(this->GetNameOfClass(), m_Report, {});
  }

  void
  PrintSelf(std::ostream & os, Indent indent) const override
  {
    TFilter::PrintSelf(os, indent);
    os << indent << "Backend: " << GetBackend() << '\n';
    os << indent << "BackendUsed: " << m_Report.used << '\n';
    os << indent << "FallbackReason: " << m_Report.fallbackReason << '\n';
  }

private:
  std::optional<CLBackend>     m_Backend;
  mutable clreg::BackendReport m_Report; // Metrics evaluate through const members.
};
} // namespace itk

#endif
