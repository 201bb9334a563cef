// Lays out a document as one HTML page, which has no script and loads nothing.
#pragma once

#include "report/document.hpp"

namespace tandem::report {

// What is beyond these limits is left out, and the page says so.
inline constexpr std::size_t kLongestText = 1000;        ///< bytes of a cell, a fact or a sentence
inline constexpr std::size_t kLongestListing = 200'000;  ///< bytes

std::string html_page(const Document& document);

}  // namespace tandem::report
