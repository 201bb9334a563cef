#include "report/page.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "report/chart.hpp"
#include "report/escape.hpp"
#include "report/numbers.hpp"
#include "report/style.hpp"

namespace tandem::report {
namespace {

std::string_view class_of(Tone tone) {
  constexpr std::array<std::string_view, 4> kClasses{"plain", "good", "warning", "bad"};
  return kClasses.at(static_cast<int>(tone));
}

std::string bounded(std::string_view text) { return shortened(text, kLongestText); }

void add(Markup& page, const Paragraph& paragraph) {
  page.add("<p class=\"{}\">{}</p>\n", class_of(paragraph.tone), bounded(paragraph.text));
}

void add(Markup& page, const Facts& list) {
  page.add("<dl>\n");
  for (const auto& [label, text] : list.facts) {
    if (!text.empty()) page.add("<dt>{}</dt><dd>{}</dd>\n", bounded(label), bounded(text));
  }
  page.add("</dl>\n");
}

void add(Markup& page, const Listing& listing) {
  if (listing.text.empty()) return;
  // A browser drops the first newline of a <pre>, which must not be the text's own.
  page.add("<figure><figcaption>{}</figcaption><pre>\n{}</pre></figure>\n", bounded(listing.caption),
           shortened(listing.text, kLongestListing));
  if (listing.text.size() > kLongestListing)
    page.add("<p class=\"more\">Cut short: the results file has all {} bytes.</p>\n",
             grouped(std::ssize(listing.text)));
}

// A host name should not break at its hyphen, and a long one should not push the table off the paper.
std::string_view class_of(const Column& column, std::string_view cell) {
  if (column.align == Align::Right) return "n";
  return cell.size() <= 20 ? "word" : "long";
}

void add(Markup& page, const Table& table) {
  if (table.rows.empty()) return;
  const auto rows = std::span(table.rows).first(std::min(table.rows.size(), kMostRows));
  const std::vector<std::size_t> shown = filled_columns(table, rows.size());
  page.add("<div class=\"table\"><table>");
  if (!table.caption.empty()) page.add("<caption>{}</caption>", bounded(table.caption));
  page.add("<thead><tr>");
  for (const std::size_t at : shown) {
    const Column& column = table.columns[at];
    page.add("<th class=\"{}\">{}</th>", class_of(column, ""), column.title);
  }
  page.add("</tr></thead><tbody>\n");
  for (const Row& row : rows) {
    page.add("<tr class=\"{}\">", class_of(row.tone));
    for (const std::size_t at : shown)
      page.add("<td class=\"{}\">{}</td>", class_of(table.columns[at], row.cells[at]),
               bounded(row.cells[at]));
    page.add("</tr>\n");
  }
  page.add("</tbody></table></div>\n");
  if (const Index more = table.left_out + std::ssize(table.rows) - std::ssize(rows); more > 0)
    page.add("<p class=\"more\">{} not shown.</p>\n", counted(more, "more row"));
}

void add(Markup& page, const Charts& group) {
  std::vector<const Chart*> shown;
  for (const Chart& chart : group.charts) {
    if (has_points(chart)) shown.push_back(&chart);
  }
  for (std::size_t at = 0; at < shown.size();) {
    const bool wide = at + 1 == shown.size() || (at == 0 && (group.first_leads || shown.size() % 2 == 1));
    page.add("<div class=\"charts\">");
    page.add_markup(draw(*shown[at++], wide));
    if (!wide) page.add_markup(draw(*shown[at++], wide));
    page.add("</div>\n");
  }
}

void add_top(Markup& page, const Document& document) {
  page.add("<header><h1>{}</h1><p>{}</p></header>\n", bounded(document.title), bounded(document.subtitle));
  page.add("<div class=\"banner {}\"><strong>{}</strong>", class_of(document.banner.tone),
           document.banner.word);
  for (const std::string& sentence : document.banner.sentences) page.add("<p>{}</p>", bounded(sentence));
  page.add("</div>\n<div class=\"figures\">");
  for (const auto& [label, value, note] : document.figures)
    page.add("<div><span>{}</span><b>{}</b><span>{}</span></div>", label, bounded(value), bounded(note));
  page.add("</div>\n<nav>");
  for (std::size_t at = 0; at < document.sections.size(); ++at)
    page.add("<a href=\"#s{}\">{}</a> ", at, document.sections[at].title);
  page.add("</nav>\n");
}

void add_signatures(Markup& page, const Document& document) {
  if (document.signers.empty()) return;
  // The last sheet may be filed alone, so it repeats what is signed.
  page.add("<section class=\"signatures\"><h2>Signatures</h2><p>{}. {}. Verdict: <b>{}</b>.</p>",
           bounded(document.title), bounded(document.subtitle), document.banner.word);
  page.add("<div class=\"signers\">");
  for (const std::string& signer : document.signers) {
    page.add("<div><b>{}</b><span>Name and position</span><span>Date</span><span>Signature</span></div>",
             bounded(signer));
  }
  page.add("</div></section>\n");
}

}  // namespace

std::string html_page(const Document& document) {
  Markup body;
  body.add("<title>{}</title></head><body>\n", bounded(document.title));
  add_top(body, document);
  for (std::size_t at = 0; at < document.sections.size(); ++at) {
    body.add("<section id=\"s{}\"><h2>{}</h2>\n", at, document.sections[at].title);
    for (const Block& block : document.sections[at].blocks)
      std::visit([&](const auto& kind) { add(body, kind); }, block);
    body.add("</section>\n");
  }
  add_signatures(body, document);
  body.add("<footer>{}</footer></body></html>\n", document.footer);
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"/>
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'"/>
<meta name="viewport" content="width=device-width, initial-scale=1"/>
<style>{}</style>
{})",
                     kStyle, body.text());
}

}  // namespace tandem::report
