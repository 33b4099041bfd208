#include "hidden/fitter.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "hidden/memory.hpp"

namespace pyident::hidden {
namespace {

constexpr int32_t kWorthPairing = 24;  // uses; a pair's matrix costs as much as several steps
constexpr size_t kMostTokens = 2048;   // so that the matrices stay in the cache

}  // namespace

std::vector<std::pair<std::string, Kernel>> kernels() {
  std::vector<std::pair<std::string, Kernel>> found;
#if defined(PYIDENT_X86_SETS)
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
      __builtin_cpu_supports("bmi")) {
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq")) {
      found.emplace_back("avx512", avx512::kKernel);
    }
    found.emplace_back("avx2", avx2::kKernel);
  }
#endif
  found.emplace_back("baseline", baseline::kKernel);
  return found;
}

Fitter::Fitter(std::span<const int32_t> codes, std::span<const int64_t> ends, int symbols,
               Kernel kernel, Poll poll)
    : symbols_(symbols),
      kernel_(kernel),
      meter_(poll),
      text_(codes.begin(), codes.end()),
      ends_(ends.begin(), ends.end()) {
  while (pair_up()) meter_.spend(text_.size());
  int64_t longest = 0, first = 0;
  for (int64_t end : ends_) longest = std::max(longest, end - std::exchange(first, end));
  rescaled_.resize(longest);
  scales_.resize(size().second);
  exponents_.resize(size().second);
}

// Replaces frequent pairs of neighbours by new tokens, and says whether to go on.
bool Fitter::pair_up() {
  const size_t tokens = size().second, before = text_.size();
  if (tokens >= kMostTokens || tokens * tokens > 16 * before) return false;
  std::vector<int32_t> table(tokens * tokens);  // a pair's uses, or minus its token
  for (size_t t = 1; t < before; ++t) ++table[text_[t - 1] * tokens + text_[t]];

  std::vector<int32_t> uses;
  std::ranges::copy_if(table, std::back_inserter(uses),
                       [](int32_t n) { return n >= kWorthPairing; });
  int32_t least = kWorthPairing;
  if (const size_t room = kMostTokens - tokens; uses.size() > room) {
    std::ranges::nth_element(uses, uses.begin() + room, std::greater());
    least = uses[room] + 1;
  }

  int64_t t = 0, kept = 0;
  for (int64_t& end : ends_) {
    while (t < end) {
      int32_t token = text_[t++];
      if (t < end) {
        int32_t& entry = table[token * tokens + text_[t]];
        if (entry >= least) {
          entry = -static_cast<int32_t>(size().second);
          parts_.insert(parts_.end(), {token, text_[t]});
        }
        if (entry < 0) token = -entry, ++t;
      }
      text_[kept++] = token;
    }
    end = kept;
  }
  text_.resize(kept);
  return text_.size() < before - before / 16;
}

double Fitter::expect(int states, std::span<const double> model, std::span<double> counts) {
  const size_t k = states, width = stride(padded(states)), area = padded(states) * width;
  const size_t tokens = size().second, m = symbols_, moves = k, emissions = k + k * k;
  meter_.spend((text_.size() + k * tokens) * k / 2);
  double start[kMostStates] = {}, start_gradient[kMostStates] = {};
  const Pass pass{
      .size = padded(states),
      .symbols = symbols_,
      .tokens = static_cast<int>(tokens),
      .parts = parts_.data(),
      .text = text_.data(),
      .ends = ends_.data(),
      .runs = static_cast<int64_t>(ends_.size()),
      .start = start,
      .matrices = aligned(matrices_, tokens * area, true),
      .transposes = aligned(transposes_, tokens * area, true),
      .scales = scales_.data(),
      .exponents = exponents_.data(),
      .gradients = counts.empty() ? nullptr : aligned(gradients_, tokens * area, true),
      .start_gradient = start_gradient,
      .forward = counts.empty() ? nullptr : aligned(forward_, rescaled_.size() * width, false),
      .rescaled = rescaled_.data(),
  };
  const auto floored = [&](size_t cell) { return std::max(model[cell], kFloor); };
  const auto each_edge = [&](auto visit) {
    for (size_t x = 0; x < m; ++x) {
      for (size_t i = 0; i < k; ++i) {
        for (size_t j = 0; j < k; ++j) {
          visit(x * area + i * width + j, moves + i * k + j, emissions + i * m + x);
        }
      }
    }
  };
  for (size_t i = 0; i < k; ++i) start[i] = floored(i);
  each_edge([&](size_t edge, size_t move, size_t emission) {
    pass.matrices[edge] = floored(move) * floored(emission);
  });
  const double log2 = kernel_.runs(pass);
  if (counts.empty()) return log2;
  std::ranges::fill(counts, 0);
  for (size_t i = 0; i < k; ++i) counts[i] = start[i] * start_gradient[i];
  each_edge([&](size_t edge, size_t move, size_t emission) {
    const double uses = pass.matrices[edge] * pass.gradients[edge];
    counts[move] += uses;
    counts[emission] += uses;
  });
  return log2;
}

void Fitter::normalise(int states, std::span<double> model) const {
  for (int r = 0, first = 0; r <= 2 * states; ++r) {
    const std::span<double> row = model.subspan(first, r <= states ? states : symbols_);
    for (double& cell : row) cell = std::max(cell, 1e-200);
    const double sum = std::accumulate(row.begin(), row.end(), 0.0);
    for (double& cell : row) cell = std::max(cell / sum, kFloor);
    first += static_cast<int>(row.size());
  }
}

Fitted Fitter::fit(int states, std::vector<double> model, bool fit_start, int passes,
                   double tolerance, double goal) {
  int spent = 0;
  // One step of EM. Returns the likelihood before it.
  const auto step = [&](const std::vector<double>& from, std::vector<double>& to) {
    const double log2 = expect(states, from, to);
    if (!fit_start) std::copy_n(from.begin(), states, to.begin());
    normalise(states, to);
    ++spent;
    return log2;
  };
  std::vector<double> once(model.size()), twice = once, leap = once, landed = once;
  normalise(states, model);
  double log2 = step(model, once), longest = 4;
  while (spent < passes && log2 < goal) {
    const double before = log2, plain = step(once, twice);
    double speed = 0, bend = 0;
    for (size_t c = 0; c < model.size(); ++c) {
      const double r = once[c] - model[c], v = twice[c] - once[c] - r;
      speed += r * r;
      bend += v * v;
    }
    const double length = bend > 0 ? std::clamp(std::sqrt(speed / bend), 1.0, longest) : 1;
    for (size_t c = 0; c < model.size(); ++c) {
      const double r = once[c] - model[c], v = twice[c] - once[c] - r;
      // EM cannot bring a cell back from zero, so a leap only shrinks it.
      leap[c] = std::max(model[c] + 2 * length * r + length * length * v, twice[c] / 16);
    }
    normalise(states, leap);
    // The step after the leap damps what the leap has overshot.
    if (const double leapt = step(leap, landed); leapt >= goal) return {leap, leapt, spent};
    if ((log2 = step(landed, once)) >= plain) {
      model.swap(landed);
      if (length == longest) longest *= 4;
    } else {
      model.swap(twice);
      log2 = step(model, once);
      longest = std::max(length / 4, 1.0);
    }
    if (log2 - before < tolerance) break;
  }
  return {model, log2, spent};
}

}  // namespace pyident::hidden
