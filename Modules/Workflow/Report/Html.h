#ifndef clregHtml_h
#define clregHtml_h

#include <string>

namespace clreg
{
inline std::string
Escaped(const std::string & text)
{
  std::string escaped;
  for (const char letter : text)
  {
    const bool isMarkup = std::string_view("<>&\"'").find(letter) != std::string_view::npos;
    escaped += isMarkup ? "&#" + std::to_string(letter) + ";" : std::string(1, letter);
  }
  return escaped;
}

/** A page's start, up to its body. */
inline std::string
PageHead(const std::string & title, const std::string & style)
{
  return R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>)" +
         title + R"(</title><style>
body { font: 15px/1.45 system-ui, sans-serif; color: #1c2430; max-width: 1100px; margin: 0 auto; padding: 1em 1.5em 3em; }
h1 { margin: .3em 0; } h2 { margin: 1.4em 0 .4em; font-size: 1.15em; }
p, td, li { overflow-wrap: anywhere; }
table { border-collapse: collapse; } th, td { text-align: left; vertical-align: top; padding: .2em 1.5em .2em 0; }
th { font-weight: 500; color: #556; } tr + tr { border-top: 1px solid #e4e7ec; })" +
         style + "</style></head><body>\n<h1>" + title + "</h1>\n";
}
} // namespace clreg

#endif
