#pragma once

#include_next "itkTestingMacros.h"

// ITK 5.2 asks an object its name through the virtual function, which no factory's override passes. ITK 5.4 asks the
// class that the test names, as this does.
#undef ITK_EXERCISE_BASIC_OBJECT_METHODS
#define ITK_EXERCISE_BASIC_OBJECT_METHODS(object, Class, Base)                \
  object->Print(std::cout);                                                   \
  ITK_TEST_EXPECT_EQUAL(std::string(object->Self::GetNameOfClass()), #Class); \
  ITK_TEST_EXPECT_EQUAL(std::string(object->Superclass::GetNameOfClass()), #Base)
