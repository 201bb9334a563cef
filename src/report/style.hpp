// The page's style sheet, for the screen and for A4 or Letter paper.
#pragma once

#include <string_view>

namespace tandem::report {

inline constexpr std::string_view kStyle = R"(
:root { --ink: #1b2430; --soft: #566070; --rule: #d5dae1; --tone: #1f5fa8; --tint: #edf3fa; }
.good { --tone: #1b6e3c; --tint: #eaf5ee; }
.warning { --tone: #8a5a00; --tint: #fdf4df; }
.bad { --tone: #b3261e; --tint: #fcedeb; }
* { box-sizing: border-box; print-color-adjust: exact; -webkit-print-color-adjust: exact; }
html { background: #eef0f3; font: 14px/1.45 "Helvetica Neue", Arial, "Liberation Sans", sans-serif; }
body { max-width: 940px; margin: 24px auto; padding: 36px 48px; background: #fff; color: var(--ink);
  box-shadow: 0 1px 4px #0002; overflow-wrap: break-word; font-variant-numeric: tabular-nums; }
h1 { margin: 0; font-size: 1.75rem; line-height: 1.2; }
h2 { margin: 1.9rem 0 .7rem; padding-bottom: .25rem; border-bottom: 1.5px solid var(--ink); font-size: 1.2rem;
  break-after: avoid; }
p { margin: .6rem 0; }
p.warning, p.bad { padding: .4rem .7rem; border-left: 3px solid var(--tone); background: var(--tint); }
h2 + p { break-after: avoid; }
header p, footer, .more, .legend, dt, .figures span { color: var(--soft); }
header p { margin: .3rem 0 0; }
nav { margin-top: 1rem; font-size: .9rem; }
nav a { margin-right: 1rem; color: var(--tone); text-decoration: none; white-space: nowrap; }
.banner { margin: 1.2rem 0; padding: .8rem 1.2rem; border: 1px solid var(--tone); border-left-width: 8px;
  background: var(--tint); }
.banner strong { color: var(--tone); font-size: 1.7rem; line-height: 1.2; }
.banner p { margin: .2rem 0 0; }
.figures { display: flex; flex-wrap: wrap; gap: .7rem; }
.figures div { flex: 1 1 0; padding: .55rem .8rem; border: 1px solid var(--rule); }
.figures span { display: block; font-size: .85rem; }
.figures b { font-size: 1.3rem; white-space: nowrap; }
dl { display: grid; grid-template-columns: 11rem minmax(0, 1fr); gap: .2rem 1rem; margin: .6rem 0; }
dd { margin: 0; }
.table { overflow-x: auto; margin: .8rem 0; }
table { width: 100%; border-collapse: collapse; font-size: .88rem; }
caption, figcaption { padding-bottom: .25rem; font-size: .95rem; font-weight: 600; text-align: left;
  break-after: avoid; }
th, td { padding: .25rem .45rem; border-bottom: 1px solid var(--rule); text-align: left; vertical-align: top; }
th { border-bottom-color: var(--soft); color: var(--soft); font-weight: 600; vertical-align: bottom; }
th.n, td.n { text-align: right; }
td.n, td.word { white-space: nowrap; }
:is(th, td).n + :not(.n) { padding-left: 1.2rem; }
td.long { overflow-wrap: anywhere; }
tr { break-inside: avoid; }
tbody tr:nth-child(2), tbody tr:last-child { break-before: avoid; }
tr.bad, tr.warning { background: var(--tint); }
tr:is(.good, .warning, .bad) td:first-child { color: var(--tone); font-weight: 600; }
.more { margin: -.4rem 0 .8rem; font-size: .85rem; break-before: avoid; }
figure { margin: .7rem 0; }
.charts, .banner, .figures, .signatures { break-inside: avoid; }
.charts { display: flex; gap: 0 2.6%; }
.charts figure { flex: 1; min-width: 0; }
svg { display: block; width: 100%; fill: none; stroke-linecap: round; stroke-linejoin: round; overflow: visible; }
svg text { fill: var(--soft); font-size: 10.5px; text-anchor: middle; }
svg .y { text-anchor: end; }
svg .grid { stroke: #e4e7ec; }
svg .axis { stroke: #8b94a1; }
.legend { font-size: .82rem; text-align: center; }
.legend span { margin: 0 .45rem; white-space: nowrap; }
.legend svg { display: inline; width: 18px; height: 10px; margin-right: .25rem; }
pre { margin: 0; padding: .6rem .8rem; border: 1px solid var(--rule); background: #f7f8fa; white-space: pre-wrap;
  overflow-wrap: anywhere; font: .8rem/1.35 ui-monospace, "Liberation Mono", Consolas, monospace; }
.signers { display: flex; flex-wrap: wrap; gap: 0 2.5rem; }
.signers > div { flex: 1 1 14rem; min-width: 0; margin-top: .7rem; }
.signers span { display: block; margin-top: 2.4rem; border-top: 1px solid var(--ink); color: var(--soft);
  font-size: .82rem; }
footer { margin-top: 2rem; font-size: .82rem; break-before: avoid; }
@media screen and (max-width: 640px) {
  body { margin: 0; padding: 16px; }
  .charts { display: block; }
  dl { grid-template-columns: 7rem minmax(0, 1fr); }
}
@page { margin: 15mm 14mm 17mm;
  @bottom-right { content: "Page " counter(page) " of " counter(pages); color: #566070; font: 8pt sans-serif; } }
@media print {
  html { background: none; font-size: 9.5pt; }
  body { max-width: none; margin: 0; padding: 0 1px; box-shadow: none; }
  nav { display: none; }
  .table { overflow: visible; }
}
)";

}  // namespace tandem::report
