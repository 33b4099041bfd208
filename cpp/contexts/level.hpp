// How one context's counts are blended with the prediction of the next shorter context.
// Saved predictors depend on every detail here: a change needs a new kind of model file.
#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace pyident::contexts {

inline constexpr uint32_t kDepth = 64;

// The first four terms weigh a symbol: whether it has followed the context; after how many more of
// the context's extensions; how many more times in all; and whether it was the latest. The last two
// weigh the shorter context: one, and the number of distinct symbols that have followed.
inline constexpr size_t kOwnTerms = 4, kTerms = 6;
using Terms = std::array<double, kTerms>;

// A context falls in one class of each group, and a class has a factor for each term.
inline constexpr std::array<uint16_t, 7> kGroups = {1, 32, 112, 24, 56, 40, 48};
inline constexpr size_t kClasses = 313;
using Classes = std::array<uint16_t, kGroups.size()>;

inline constexpr double kLeast = 1e-9, kMost = 1e9;  // the range of a factor

// Added to every probability, so that none underflows.
inline constexpr double kFloor = 0x1p-100;

// One context of a step. Fitting keeps millions of these, as floats.
template <typename Real>
struct Level {
  Classes classes;
  std::array<Real, kTerms> all;     // each term, summed over the symbols
  std::array<Real, kOwnTerms> own;  // the terms of the symbol that came
};

inline Terms weights_of(const Classes& classes, std::span<const double> factors) {
  Terms weights;
  weights.fill(1);
  for (uint16_t row : classes) {
    for (size_t t = 0; t < kTerms; ++t) weights[t] *= factors[row * kTerms + t];
  }
  return weights;
}

template <typename Real>
double own_weight(const Terms& weights, const Real* terms) {
  return weights[0] * terms[0] + weights[1] * terms[1] + weights[2] * terms[2] +
         weights[3] * terms[3];
}

template <typename Real>
double escape_weight(const Terms& weights, const Level<Real>& level) {
  return weights[4] * level.all[4] + weights[5] * level.all[5];
}

// The probability of the symbol whose terms the levels hold, the shortest context first.
// Unless `slopes` is empty, it adds to them the gradient of ln of that in ln of the factors.
template <typename Real>
double blend(std::span<const Level<Real>> levels, double uniform, std::span<const double> factors,
             std::span<double> slopes) {
  std::array<Terms, kDepth + 1> shares;  // the weights, over their total
  std::array<double, kDepth + 2> p;
  p[0] = uniform;
  for (size_t i = 0; i < levels.size(); ++i) {
    Terms& share = shares[i] = weights_of(levels[i].classes, factors);
    const double scale =
        1 / (own_weight(share, levels[i].all.data()) + escape_weight(share, levels[i]));
    for (double& weight : share) weight *= scale;
    p[i + 1] = own_weight(share, levels[i].own.data()) + escape_weight(share, levels[i]) * p[i];
  }
  const double probability = p[levels.size()] + kFloor;
  double slope = 1 / probability;  // of ln of the probability in p[i + 1]
  for (size_t i = slopes.empty() ? 0 : levels.size(); i--;) {
    const Level<Real>& level = levels[i];
    Terms own;
    for (size_t t = 0; t < kTerms; ++t) {
      const double above = t < kOwnTerms ? level.own[t] : level.all[t] * p[i];
      own[t] = slope * shares[i][t] * (above - level.all[t] * p[i + 1]);
    }
    for (uint16_t row : level.classes) {
      for (size_t t = 0; t < kTerms; ++t) slopes[row * kTerms + t] += own[t];
    }
    slope *= escape_weight(shares[i], level);
  }
  return probability;
}

}  // namespace pyident::contexts
