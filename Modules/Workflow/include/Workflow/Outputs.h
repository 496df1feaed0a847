#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace clreg
{
using ScratchWriter = std::function<void(const std::filesystem::path & scratch)>;

/** Throws an InputError if `output` is a file behind one of `inputs`, is not a plain file, or cannot be written. */
void
CheckOutput(const std::filesystem::path & output, const std::vector<std::string> & inputs);

/** Has `write` fill a scratch folder, checks its files against `inputs`, and moves them into `folder`, which is created
 * if need be. They replace their namesakes, whose permissions they take, and the `outdated` files. If anything throws,
 * the folder stays as it was. Old and new files are never there together, even after a kill. */
void
WriteTogether(const std::filesystem::path &    folder,
              const std::vector<std::string> & inputs,
              const ScratchWriter &            write,
              const std::vector<std::string> & outdated = {});

/** Where a scratch folder keeps the files that its own replace. */
inline constexpr const char * ReplacedFolder = ".replaced";
} // namespace clreg
