#pragma once

#include <string>

namespace clreg
{
std::string
EncodeBase64(const std::string & bytes, int threads = 1);

/** Spaces are skipped, and several pieces may follow each other, each with its padding. */
std::string
DecodeBase64(const std::string & text);
} // namespace clreg
