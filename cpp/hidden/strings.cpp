#include "hidden/strings.hpp"

#include <algorithm>
#include <numeric>

#include "hidden/memory.hpp"

namespace pyident::hidden {
namespace {

constexpr size_t kPiece = 1 << 15;  // nodes
constexpr float kFloor = 1e-12f;    // keeps every product in the range of floats

}  // namespace

void Strings::Walk::add(std::span<const int32_t> string, double count) {
  if (string.empty()) return;
  if (firsts.empty() || nodes.size() - firsts.back() > kPiece) {
    firsts.push_back(nodes.size());
    last = {};
  }
  size_t depth = std::ranges::mismatch(string, last).in1 - string.begin();
  for (; depth < string.size(); ++depth) {
    nodes.push_back({string[depth], static_cast<int32_t>(depth + 1), 0});
  }
  nodes.back().count += static_cast<float>(count);
  last = string;
}

Strings::Strings(std::span<const int32_t> codes, std::span<const int64_t> ends,
                 std::span<const double> counts, int tokens, Kernel kernel, Poll poll)
    : tokens_(tokens), kernel_(kernel), poll_(poll) {
  const auto given = [&](size_t i) {
    const int64_t first = i ? ends[i - 1] : 0;
    return codes.subspan(first, ends[i] - first);
  };
  std::vector<size_t> order(ends.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::ranges::lexicographical_compare, given);
  size_t longest = 0;
  for (size_t i : order) {
    const auto own = given(i);
    codes_.insert(codes_.end(), own.begin(), own.end());
    firsts_.push_back(codes_.size());
    sums_.push_back(counts[i] + (sums_.empty() ? 0 : sums_.back()));
    whole_.add(own, counts[i]);
    longest = std::max(longest, own.size());
  }
  whole_.last = {};
  levels_.resize(longest + 1);
}

Uses Strings::expect(std::span<const float> start, std::span<const float> matrices,
                     std::span<const float> emissions, float least, std::span<const double> draws) {
  Walk batch;
  std::vector<double> points(draws.begin(), draws.end());
  std::ranges::sort(points);
  for (double point : points) {
    const size_t i = std::ranges::upper_bound(sums_, point * sums_.back()) - sums_.begin();
    batch.add(string(std::min(i, sums_.size() - 1)), 1);
  }
  const Walk& walk = draws.empty() ? whole_ : batch;

  // One padded array holds the start, the matrices and the emissions, and another their gradients.
  const size_t k = start.size(), size = (k + kLanes - 1) / kLanes * kLanes;
  const size_t blocks = matrices.size() / (k * k), written = size + blocks * size * size;
  const size_t cells = written + emissions.size() / k * size;
  const auto each_row = [&](auto visit) {
    visit(0, 0, 0);
    for (size_t b = 0; b < blocks; ++b) {
      for (size_t i = 0; i < k; ++i) visit(1, (b * k + i) * k, size + (b * size + i) * size);
    }
    for (size_t x = 0; x < emissions.size() / k; ++x) visit(2, x * k, written + x * size);
  };
  float* model = aligned(model_, cells, true);
  const float* given[] = {start.data(), matrices.data(), emissions.data()};
  each_row([&](int part, size_t from, size_t to) {
    const float floor = part ? kFloor : 0;
    for (size_t j = 0; j < k; ++j) model[to + j] = std::max(given[part][from + j], floor);
  });

  Uses uses{0, std::vector<float>(k), std::vector<float>(matrices.size()),
            std::vector<float>(emissions.size()), 0};
  float* found[] = {uses.start.data(), uses.matrices.data(), uses.emissions.data()};
  int64_t rows = 0;
  for (size_t piece = 0; piece < walk.firsts.size(); ++piece) {
    poll_();
    const size_t end = piece + 1 < walk.firsts.size() ? walk.firsts[piece + 1] : walk.nodes.size();
    float* gradients = aligned(gradients_, cells, true);
    uses.log2 += kernel_.tree({
        .size = static_cast<int>(size),
        .nodes = walk.nodes.data() + walk.firsts[piece],
        .length = static_cast<int64_t>(end - walk.firsts[piece]),
        .least = least,
        .start = model,
        .matrices = model + size,
        .emissions = emissions.empty() ? nullptr : model + written,
        .gradients = gradients + size,
        .start_gradient = gradients,
        .emitted = gradients + written,
        .levels = levels_.data(),
        .work = &rows,
    });
    each_row([&](int part, size_t to, size_t from) {
      for (size_t j = 0; j < k; ++j) {
        found[part][to + j] += gradients[from + j] * (part == 2 ? 1 : model[from + j]);
      }
    });
  }
  uses.work = 60 * walk.nodes.size() + rows * (3 + size / 8) + cells * (1 + walk.firsts.size());
  return uses;
}

}  // namespace pyident::hidden
