#ifndef clregReportStyle_h
#define clregReportStyle_h

namespace clreg
{
inline constexpr const char * ReportStyle = R"(
.verdict { margin: 1em 0; padding: .6em 1em; border-left: 5px solid #2e7d32; background: #edf7ee; }
.verdict.doubtful { border-color: #c62828; background: #fdeeee; } .verdict ul { margin: .3em 0; }
.columns { display: flex; flex-wrap: wrap; gap: 0 3em; } .columns > * { flex: 1 1 280px; }
.controls { position: sticky; top: 0; z-index: 1; background: #fff; padding: .4em 0; }
.controls label { margin-right: 1.2em; white-space: nowrap; } .controls input { vertical-align: middle; }
.planes { display: grid; grid-template-columns: repeat(3, minmax(0, 1fr)); gap: .6em; margin-bottom: .6em; }
figure { margin: 0; } figcaption, .note { color: #556; font-size: .9em; }
.frame { aspect-ratio: 1; background: #111; display: grid; place-items: center; }
.picture { position: relative; } .picture img { position: absolute; inset: 0; width: 100%; height: 100%; }
.over { clip-path: inset(0 0 0 var(--wipe, 50%)); }
[data-mode=checker] .over { clip-path: none; -webkit-mask: var(--squares); mask: var(--squares);
  --squares: repeating-conic-gradient(#000 0 25%, #0000 0 50%) 0 0 / 80px 80px; }
[data-mode=fade] .over { clip-path: none; opacity: calc(1 - var(--share, .5)); }
.scale { display: inline-block; width: 10em; height: .9em; background: linear-gradient(90deg, #2166ac, #fff, #b2182b); }
.plots { display: grid; grid-template-columns: repeat(auto-fill, minmax(130px, 1fr)); gap: .6em; }
svg { width: 100%; background: #f4f6f9; } polyline { fill: none; stroke: #2166ac; stroke-width: 2; }
)";

inline constexpr const char * ReportControls = R"html(<div class="controls" onchange="
  if (event.target.name) document.body.dataset.mode = event.target.value">
<label><input type="radio" name="mode" value="wipe" autocomplete="off" checked> Wipe</label>
<label><input type="radio" name="mode" value="checker" autocomplete="off"> Checkerboard</label>
<label><input type="radio" name="mode" value="fade" autocomplete="off"> Fade</label>
<label>Moving <input type="range" value="50" autocomplete="off" aria-label="Share of the fixed image" oninput="
  document.body.style.setProperty('--wipe', value + '%');
  document.body.style.setProperty('--share', value / 100)"> Fixed</label></div>
)html";
} // namespace clreg

#endif
