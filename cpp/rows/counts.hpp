// A row of positive counts, with equal ones taken together.
//
// A row's divergence is how far its log-likelihood lies below that of the observed frequencies.
// With weights a_i that sum to d, it is the sum over outcomes of deviance(c_i, n a_i / d).
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "numeric/special.hpp"

namespace pyident {

class Counts {
 public:
  struct Group {
    double count, times;
  };

  explicit Counts(std::span<const double> counts) : seen_(counts.size()) {
    std::vector<double> sorted(counts.begin(), counts.end());
    std::ranges::sort(sorted);
    for (double count : sorted) {
      if (groups_.empty() || groups_.back().count != count) groups_.push_back({count, 0});
      ++groups_.back().times;
    }
    Sums sums{0, 0, 0};
    for (auto [count, times] : groups_) {
      before_.push_back(sums);
      sums = {sums.times + times, sums.count + times * count,
              sums.x_log_x + times * x_log_x(count)};
    }
    before_.push_back(sums);
  }

  size_t seen() const { return seen_; }
  double n() const { return before_.back().count; }
  std::span<const Group> groups() const { return groups_; }  // smallest count first

  // How many groups have a frequency below 1 / d, the least that a row can give them.
  size_t rare(uint64_t d) const {
    auto below = [&](const Group& group) { return group.count * static_cast<double>(d) < n(); };
    return std::ranges::partition_point(groups_, below) - groups_.begin();
  }

  // At most the divergence of the rare outcomes, in any row whose denominator is d or less.
  double crowding(uint64_t d) const {
    const Sums& sums = before_[rare(d)];
    const double unit = n() / static_cast<double>(d), logs = sums.count * std::log(unit);
    const double given = sums.times * unit;
    const double rounding = 1e-15 * (sums.times + 8) * (std::abs(logs) + given + sums.times);
    return std::max(sums.x_log_x - logs + given - sums.count - rounding, 0.);
  }

  // Bounds the error in a computed divergence. A mean that is off in its last place costs in
  // proportion to its distance from the count, and Pinsker's inequality bounds those distances.
  double rounding(double divergence) const {
    return 1e-15 *
           (std::sqrt(n() * divergence) + static_cast<double>(seen_) * divergence + 1e-15 * n());
  }

 private:
  struct Sums {
    double times, count, x_log_x;
  };

  size_t seen_;
  std::vector<Group> groups_;
  std::vector<Sums> before_;  // over the groups before each, and then over all
};

}  // namespace pyident
