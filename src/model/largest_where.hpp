#pragma once

#include "tandem/index.hpp"

namespace tandem::model {

/// By bisection, the largest of 1 to `most` that `holds`, given that all below it do too; 0 if none does.
template <class Holds>
Index largest_where(Index most, Holds holds) {
  Index good = 0;
  for (Index bad = most + 1; bad - good > 1;) {
    const Index middle = good + (bad - good) / 2;
    (holds(middle) ? good : bad) = middle;
  }
  return good;
}

}  // namespace tandem::model
