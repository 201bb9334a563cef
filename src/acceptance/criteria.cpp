#include "acceptance/criteria.hpp"

#include <algorithm>

namespace tandem::acceptance {

Criteria stricter(Criteria first, const Criteria& second) {
  // Where one side has the default, the other must not loosen it.
  const auto keep_default = [&](std::optional<double> Criteria::* value, double usual) {
    const bool one_sided = (first.*value).has_value() != (second.*value).has_value();
    return one_sided && (first.*value).value_or((second.*value).value_or(0)) > usual;
  };
  const bool default_median = keep_default(&Criteria::max_behind_median, kDefaultBehindMedian);
  const bool default_network = keep_default(&Criteria::max_network_behind, kDefaultNetworkBehind);

  for (const NumericCriterion& criterion : kNumericCriteria) {
    std::optional<double>& own = first.*criterion.value;
    const std::optional<double>& other = second.*criterion.value;
    if (!other) continue;
    const auto [low, high] = std::minmax({own.value_or(*other), *other});
    own = criterion.unit == Unit::Distance ? low : high;
  }
  for (const DemandCriterion& criterion : kDemandCriteria)
    first.*criterion.value = std::max(first.*criterion.value, second.*criterion.value);
  if (default_median) first.max_behind_median.reset();
  if (default_network) first.max_network_behind.reset();
  return first;
}

}  // namespace tandem::acceptance
