#include "contexts/cases.hpp"

#include <algorithm>
#include <cmath>

namespace pyident::contexts {

void Cases::add(const SuffixTree& tree, int32_t symbol) {
  const auto narrow = [](double term) { return static_cast<float>(term); };
  for (size_t i = 0; i < tree.levels(); ++i) {
    const Level<double> level = tree.level(i, symbol);
    Level<float>& kept = levels_.emplace_back();
    kept.classes = level.classes;
    std::ranges::transform(level.all, kept.all.begin(), narrow);
    std::ranges::transform(level.own, kept.own.begin(), narrow);
  }
  ends_.push_back(levels_.size());
}

double Cases::fit(std::span<const int64_t> chosen, std::span<const double> factors,
                  std::span<double> gradient) const {
  double sum = 0;
  for (int64_t index : chosen) {
    const std::span levels(levels_.data() + ends_[index], ends_[index + 1] - ends_[index]);
    sum += std::log(blend(levels, uniform_, factors, gradient));
  }
  return sum;
}

}  // namespace pyident::contexts
