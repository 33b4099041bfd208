#include "contexts/reader.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace pyident::contexts {

namespace {

constexpr double kRate = 0.125;

}  // namespace

Reader::Reader(const SuffixTree& shared, std::vector<double> factors, double inertia)
    : shared_(&shared),
      tree_(shared_),
      inertia_(inertia),
      trained_(std::move(factors)),
      factors_(trained_),
      slopes_(trained_.size()),
      squares_(trained_.size()) {
  tree_.start();
}

void Reader::restart() {
  tree_ = SuffixTree(shared_);
  tree_.start();
  if (!tree_.ordered()) return;
  factors_ = trained_;
  std::ranges::fill(squares_, 0.0);
}

double Reader::take(int32_t symbol) {
  levels_.clear();
  for (size_t i = 0; i < tree_.levels(); ++i) levels_.push_back(tree_.level(i, symbol));
  const bool learns = tree_.ordered();
  const double probability = blend<double>(levels_, 1.0 / tree_.symbols(), factors_,
                                           learns ? slopes_ : std::span<double>());
  if (learns) adjust();
  tree_.advance(symbol, learns);
  return probability;
}

// It uses only operations that IEEE 754 rounds exactly, so every machine takes the same steps.
void Reader::adjust() {
  for (const Level<double>& level : levels_) {
    for (uint16_t row : level.classes) {
      for (size_t i = row * kTerms; i < (row + 1) * kTerms; ++i) {
        const double slope = std::exchange(slopes_[i], 0);
        if (slope == 0) continue;
        squares_[i] += slope * slope;
        const double root = std::sqrt(inertia_ + squares_[i]), half = kRate / 2 * slope;
        factors_[i] = std::clamp(factors_[i] * ((root + half) / (root - half)), kLeast, kMost);
      }
    }
  }
}

}  // namespace pyident::contexts
