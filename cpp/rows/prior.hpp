// The prior on rational rows; pyident/coding/codes.py defines it, and this follows it in floats.
// A row names its support, a denominator, and a composition of that into positive parts with no
// common factor.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace pyident {

inline constexpr uint64_t kLargestDenominator = uint64_t{1} << 52;

// The denominators with a shorter code, in order: those that divide a power of ten.
std::span<const uint64_t> round_denominators();

// ln of the prior of all denominators in [first, last], for a support of `size` outcomes.
// last >= kLargestDenominator stands for no end.
double log_denominator_prior(uint64_t first, uint64_t last, uint64_t size);

// The part of that prior that is the discount on even denominators, or a little less.
double even_discount(uint64_t first, uint64_t last);

// The round denominator in [first, last] with the largest discount, if the discounts outweigh the
// rest of the range's prior; else 0.
uint64_t dominant_denominator(uint64_t first, uint64_t last, uint64_t size);

// -ln of the prior of one row on a given support.
double row_cost(uint64_t denominator, uint64_t size);

// The same without the discount on round denominators. It rises with the denominator.
double plain_row_cost(uint64_t denominator, uint64_t size);

// At least the prior of all two-outcome rows whose first probability is in [low, high].
double coin_prior_between(double low, double high);

// The supports that hold every seen outcome, by how many unseen ones they add: 0, 1, 2, ...
class Supports {
 public:
  // ln priors: of the likeliest support, of all of them, and of all that add more than listed.
  // The caller can name only the supports that add at most `named` outcomes.
  Supports(std::vector<double> best, std::span<const double> total, double beyond, size_t named);

  // The subsets of an alphabet.
  static Supports within(size_t alphabet, size_t seen);

  // At least the priors within any one alphabet that is larger than this.
  static Supports above(size_t alphabet, size_t seen);

  size_t most() const { return best_.size() - 1; }
  size_t named() const { return named_; }
  double beyond() const { return beyond_; }
  double best(size_t unseen) const { return best_[unseen]; }
  double best_from(size_t unseen) const { return best_from_[unseen]; }
  double total(size_t first, size_t last) const;

 private:
  std::vector<double> best_, best_from_, sums_;  // sums_ is a segment tree
  double beyond_;
  size_t named_;
};

}  // namespace pyident
