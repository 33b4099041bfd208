// Likelihood ratios of Polya urns that are centred on a member of a form, and their minimum.
//
// An urn with kappa balls centred on p gives counts c, of total n, the log-ratio
//   sum_x sum_{i < c_x} ln(1 + i / (kappa p_x)) - sum_{i < n} ln(1 + i / kappa),
// which is convex both in p and in ln p.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "numeric/dirichlet.hpp"

namespace pyident {

// The sum over i < count of ln(1 + i / balls).
inline double log_rising_ratio(double balls, double count) {
  if (count <= 1) return 0;
  return deviance(balls + count, balls) - std::log1p(count / balls) / 2 +
         stirling_error(balls + count) - stirling_error(balls);
}

// The sum over i < count of i / (balls + i): minus the slope of the above in ln(balls).
inline double pseudo_count(double balls, double count) {
  const double direct = std::min(count, 12.);
  double sum = 0;
  for (double i = 1; i < direct; ++i) sum += i / (balls + i);
  if (count == direct) return sum;
  auto series = [](double z) {  // ln z less the digamma function
    const double y = 1 / (z * z);
    return 0.5 / z + y * (1. / 12 - y * (1. / 120 - y * (1. / 252 - y / 240)));
  };
  const double from = balls + direct, to = balls + count;
  return sum + deviance(from, to) + direct * std::log1p((to - from) / from) -
         balls * (series(from) - series(to));
}

// n times the KL divergence of the frequencies from p, which may leave mass to unseen outcomes.
inline double divergence_from(std::span<const double> counts, std::span<const double> log_p) {
  double n = 0, sum = 0, unseen = 1;
  for (double count : counts) n += count;
  for (size_t i = 0; i < counts.size(); ++i) {
    const double floored = std::max(log_p[i], -600.), p = std::exp(floored);
    sum += deviance(counts[i], n * p) + counts[i] * (floored - log_p[i]);
    unseen -= p;
  }
  return sum + n * std::max(unseen, 0.);
}

// Rows of positive counts. Each cell names its column, from 0; `ends` cuts the cells into rows.
struct Stratum {
  std::span<const double> counts;
  std::span<const int32_t> columns;
  std::vector<size_t> ends;
};

// Lower and upper bounds on the least, over one p for all rows, of the rows' summed log-ratios.
// With no rounds, p is the pooled frequencies. The lower bound is the tangent plane's.
inline std::pair<double, double> least_log_ratio(const Stratum& rows, double kappa, int rounds) {
  const auto& [counts, columns, ends] = rows;
  const size_t width = *std::ranges::max_element(columns) + 1;
  std::vector<double> p(width), pull(width), before(width), step(width), slope(width, 1.5);
  for (size_t i = 0; i < counts.size(); ++i) p[columns[i]] += counts[i];
  double gap = kInfinity;
  for (int round = 0;; ++round) {
    double total = 0;
    for (double mass : p) total += mass;
    for (size_t x = 0; x < width; ++x) p[x] /= total, step[x] -= std::log(total);
    if (rounds == 0) break;
    // At the minimum, every column's pseudo-counts over its probability are the same.
    std::ranges::fill(pull, 0);
    for (size_t i = 0; i < counts.size(); ++i)
      pull[columns[i]] += pseudo_count(kappa * p[columns[i]], counts[i]);
    double all = 0, most = 0, weight = 0, level = 0;
    for (size_t x = 0; x < width; ++x) all += pull[x], most = std::max(most, pull[x] / p[x]);
    gap = std::max(most - all, 0.);
    if (gap <= 1e-7 + 2e-15 * all || round == rounds) break;
    for (size_t x = 0; x < width; ++x) {
      if (pull[x] == 0) continue;
      const double now = std::log(pull[x] / p[x] / all);
      if (round && std::abs(step[x]) > 1e-10)
        slope[x] = std::clamp((before[x] - now) / step[x], 1., 2.);
      before[x] = now, weight += p[x] / slope[x], level += p[x] / slope[x] * now;
    }
    for (size_t x = 0; x < width; ++x) {
      step[x] = (before[x] - level / weight) / slope[x];
      // A column of single counts does not move the ratio, so it needs no mass.
      p[x] = pull[x] == 0 ? 1e-100 : p[x] * std::exp(step[x]);
    }
  }
  std::vector<double> log_p;
  for (int32_t column : columns) log_p.push_back(std::log(p[column]));
  double value = 0;
  size_t begin = 0;
  for (size_t end : ends) {
    const auto row = counts.subspan(begin, end - begin);
    const auto own = std::span<const double>(log_p).subspan(begin, end - begin);
    value += divergence_from(row, own) - dirichlet_divergence(row, own, kappa);
    begin = end;
  }
  return {value - gap, value};
}

}  // namespace pyident
