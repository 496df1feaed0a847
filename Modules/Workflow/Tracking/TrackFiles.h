#pragma once

#include "IO/ImageFile.h"
#include "Report/Json.h"
#include "clregTracking.h"

namespace clreg
{
/** The names of the Cell Tracking Challenge's files for that many frames: the masks, and then the table. */
std::vector<std::string>
ChallengeFilesFor(std::size_t frames);

/** Those files, within `folder`. Each cell is drawn as its disc or ball. */
void
WriteChallengeFiles(const Tracks &                tracks,
                    const std::vector<Image> &    frames,
                    const std::filesystem::path & folder,
                    int                           threads);

/** Plays the frames with their tracks. */
std::string
TracksPage(const Json & report, const Tracks & tracks, const std::vector<Image> & frames, int threads);

/** Where each frame's cells start, and then the end. */
std::vector<std::size_t>
FrameStartsOf(const Tracks & tracks, std::size_t frames);
} // namespace clreg
