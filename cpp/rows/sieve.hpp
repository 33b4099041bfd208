// Finds the denominators that have a row near the observed frequencies.
//
// Whatever the other weights are, an outcome with frequency p diverges by at least what the whole
// number nearest to d p would cost it. For large counts that rules out nearly every d.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "numeric/meter.hpp"
#include "rows/counts.hpp"
#include "rows/rotation.hpp"

namespace pyident {

// The strain of a denominator is the sum of those least divergences, each less `discount` and at
// least 0. It leaves out the rare outcomes, so it may be added to Counts::crowding.
class Sieve {
 public:
  Sieve(const Counts& counts, double discount, Meter& meter)
      : counts_(counts), discount_(discount), meter_(meter) {
    for (const Counts::Group& group : counts.groups()) {
      const auto angle = static_cast<uint64_t>(group.count / counts.n() * kCircle);
      angles_.push_back(angle % kCircle | 1);
    }
  }

  double strain(uint64_t d) {
    uint64_t terms = 0;
    const double sum = strain(d, counts_.rare(d), angles_.size(), kInfinity, terms);
    meter_.spend(terms / kTermsPerUnit);
    return sum;
  }

  // About the strain of a denominator that has nothing to do with the frequencies.
  double usual_strain(uint64_t d) {
    const double miss = counts_.n() / static_cast<double>(d) * 0.3;
    double sum = 0;
    for (const Counts::Group& group : counts_.groups().subspan(counts_.rare(d))) {
      sum += term(group, miss);
    }
    meter_.spend(angles_.size() / kTermsPerUnit);
    return sum;
  }

  // Calls visit(d, strain) in order for each d in [first, last] whose strain is below `limit`,
  // counting only the `depth` most telling groups. Ends early when a visit returns false or the
  // meter reaches `stop`. Returns the first denominator that it has not dealt with.
  template <typename Visit>
  uint64_t scan(uint64_t first, uint64_t last, double limit, size_t depth, uint64_t stop,
                Visit visit) {
    if (limit <= 0) return last + 1;
    const auto groups = counts_.groups();
    size_t rare = counts_.rare(first);
    uint64_t terms = 0;
    for (Returns near = returns(rare, first, last, limit); near.time() <= last; near.advance()) {
      const uint64_t d = near.time();
      while (rare > 0 && groups[rare - 1].count * static_cast<double>(d) >= counts_.n()) --rare;
      const double sum = strain(d, rare, depth, limit, terms);
      if (sum < limit && !visit(d, sum)) last = d;
      if (terms < 64 * kTermsPerUnit) continue;
      meter_.spend(std::exchange(terms, 0) / kTermsPerUnit);
      if (meter_.spent() >= stop) last = d;
    }
    meter_.spend(16 + terms / kTermsPerUnit);
    return last + 1;
  }

 private:
  static constexpr uint64_t kTermsPerUnit = 6;
  static constexpr double kAngleError = 0x1p-51;

  // deviance(c, m) >= (m - c)^2 / (2 max(c, m)), where the mean m misses the count by `miss`.
  double term(const Counts::Group& group, double miss) const {
    return group.times * std::max(miss * miss / (2 * (group.count + miss)) - discount_, 0.);
  }

  // Stops adding at `enough`. The smallest counts that are not rare are the most telling.
  double strain(uint64_t d, size_t rare, size_t depth, double enough, uint64_t& terms) const {
    const double scale = counts_.n() / kCircle / static_cast<double>(static_cast<int64_t>(d));
    const double blur = counts_.n() * kAngleError;
    const size_t end = rare + std::min(depth, angles_.size() - rare);
    double sum = 0;
    size_t i = rare;
    for (; i < end && sum < enough; ++i) {
      const uint64_t turn = angles_[i] * d % kCircle;
      const auto distance = static_cast<int64_t>(std::min(turn, kCircle - turn));
      sum += term(counts_.groups()[i], std::max(static_cast<double>(distance) * scale - blur, 0.));
    }
    terms += i - rare + 2;
    return sum;
  }

  // The denominators at which group i alone does not reach `limit`, and a few more.
  Returns returns(size_t i, uint64_t first, uint64_t last, double limit) const {
    if (i == angles_.size()) return Returns(1, 0, kCircle, first);
    const auto [count, times] = counts_.groups()[i];
    const double each = limit / times + discount_;
    const double miss = each + std::sqrt(each * (each + 2 * count));
    const double reach = (miss / counts_.n() + kAngleError) * static_cast<double>(last) * 1.000001;
    const auto half = static_cast<uint64_t>(std::min(reach, 0.5) * kCircle) + 1;
    return Returns(angles_[i], (angles_[i] * first + half) % kCircle, 2 * half + 1, first);
  }

  const Counts& counts_;
  double discount_;
  Meter& meter_;
  std::vector<uint64_t> angles_;  // each group's frequency, as a share of the circle
};

}  // namespace pyident
