// The likeliest composition of a denominator.
#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "numeric/meter.hpp"
#include "rows/counts.hpp"

namespace pyident {

using Weights = std::vector<uint64_t>;

// What one more unit of weight adds to an outcome's term, count * ln(weight).
inline double gain(double count, uint64_t weight) {
  return count * std::log1p(1 / static_cast<double>(weight));
}

// The log-likelihood is a sum of concave terms, so the best composition takes the units with the
// highest gains, and that of d + 1 gives one more unit to that of d.
class Apportionment {
 public:
  // `row` is the counts in the caller's order; `unseen` outcomes follow them.
  Apportionment(std::span<const double> row, const Counts& counts, size_t unseen, Meter& meter)
      : row_(row), counts_(counts), unseen_(unseen), meter_(meter) {}

  void move_to(uint64_t denominator);

  double count(size_t i) const { return i < row_.size() ? row_[i] : 0; }
  const Weights& weights() const { return weights_; }

  // Kept up by differences as the denominator grows; `error` bounds what that loses.
  double divergence() const { return divergence_; }
  double error() const { return error_; }
  void recompute_divergence();

  // Of any composition of the same denominator.
  double divergence_of(const Weights& weights) const;

  // At most what every other composition loses to this one.
  double margin() const { return std::max(last_gain_ * (1 - 1e-14) - next_.front().first, 0.); }

 private:
  void restart(uint64_t denominator);
  void grow();
  uint64_t total_at(double scale) const;

  std::span<const double> row_;
  const Counts& counts_;
  size_t unseen_;
  Meter& meter_;
  Weights weights_;
  uint64_t total_ = 0;
  double divergence_ = 0, error_ = 0;
  double last_gain_ = 0;                         // at most the gain of any unit given
  std::vector<std::pair<double, size_t>> next_;  // a heap of each seen outcome's next gain
};

}  // namespace pyident
