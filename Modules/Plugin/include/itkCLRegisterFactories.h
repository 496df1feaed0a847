// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef itkCLRegisterFactories_h
#define itkCLRegisterFactories_h

namespace itk
{
/** Makes New() of the stock classes give their drop-ins, for the common pixel types in 2-D and 3-D, which
 * docs/reference/drop-ins.md lists. Calling it again does nothing.
 *
 * \ingroup CLRegistration
 */
void
CLRegisterFactories();

/** Undoes that. Objects that exist already stay what they are.
 *
 * \ingroup CLRegistration
 */
void
CLUnRegisterFactories();
} // namespace itk

#endif
