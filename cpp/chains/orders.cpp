#include "chains/orders.hpp"

#include <numeric>
#include <utility>

#include "numeric/dirichlet.hpp"
#include "numeric/meter.hpp"

namespace pyident {
namespace {

double log_best_fit(const std::vector<double>& counts) {
  double fit = -x_log_x(std::accumulate(counts.begin(), counts.end(), 0.));
  for (double count : counts) fit += x_log_x(count);
  return fit;
}

}  // namespace

OrderScan::OrderScan(std::span<const int32_t> symbols, std::span<const int64_t> ends,
                     size_t alphabet)
    : alphabet_(alphabet), scratch_(alphabet + 1) {
  int64_t next = 0;
  for (int64_t end : ends) {
    symbols_.push_back(-1);
    if (next < end) heads_.push_back(static_cast<uint32_t>(symbols_.size()));
    for (; next < end; ++next) {
      positions_.push_back(static_cast<uint32_t>(symbols_.size()));
      symbols_.push_back(symbols[next]);
    }
  }
  symbols_.push_back(-1);
  is_alone_.resize(symbols_.size());
  groups_.emplace_back(0, positions_.size());
}

std::vector<double> OrderScan::counts(Range range) {
  std::vector<int32_t> seen;
  for (size_t i = range.first; i < range.second; ++i) {
    if (scratch_[symbols_[positions_[i]]]++ == 0) seen.push_back(symbols_[positions_[i]]);
  }
  std::vector<double> result;
  for (int32_t symbol : seen) result.push_back(std::exchange(scratch_[symbol], 0));
  std::ranges::sort(result);
  return result;
}

std::pair<double, double> OrderScan::weigh(Weighing& with, uint64_t work, Poll poll) {
  Meter meter(poll);
  if (rows_.empty()) {
    std::map<std::vector<double>, double> rows;
    for (Range group : groups_) {
      ++rows[counts(group)];
      meter.spend(16 + (group.second - group.first) / 4);
    }
    rows_ = std::move(rows);
  }
  // By symmetry the first symbol after a context has probability 1 / alphabet at most.
  const double first = -std::log(static_cast<double>(alphabet_ + with.larger));
  double total = static_cast<double>(alone_) * first, plain = alone_ > 0 ? -kInfinity : 0;
  for (const auto& [row, times] : rows_) {
    // A row that recurs, and so multiplies its slack, gets more work.
    const auto share =
        static_cast<uint64_t>(work * (0.5 / rows_.size() + 0.5 * times / groups_.size())) + 300;
    Known& known = with.known[row];
    if (2 * known.spent < share) {
      auto supports = with.supports.find(row.size());
      if (supports == with.supports.end()) {
        const auto make = with.larger ? Supports::above : Supports::within;
        supports = with.supports.emplace(row.size(), make(alphabet_, row.size())).first;
      }
      const Evidence found = row_evidence(row, supports->second, -kInfinity, share, poll);
      const double fit = log_best_fit(row);
      known = {share, std::min({known.all, first, found.high + fit}),
               std::min(known.adding, log_subtract(found.high + 1e-12, found.high_seen) + fit)};
      meter.spend(share);
    }
    total += times * known.all;
    plain += times * log_subtract(known.all, known.adding);
  }
  return {total, plain};
}

void OrderScan::retire_heads() {
  for (uint32_t& head : heads_) {
    if (!is_alone_[head++]) continue;
    --alone_;
    log_starts_ -= std::log(static_cast<double>(alphabet_));
  }
  std::erase_if(heads_, [&](uint32_t head) { return symbols_[head] < 0; });
}

void OrderScan::deepen() {
  retire_heads();
  rows_.clear();
  ++order_;
  // Positions that go on to the next order are packed to the front as the groups are split.
  std::vector<Range> deeper;
  std::vector<uint32_t> group;
  std::vector<size_t> seen;
  size_t packed = 0;
  auto before = [&](uint32_t position) {
    return static_cast<size_t>(symbols_[position - order_] + 1);
  };
  for (auto [begin, end] : groups_) {
    group.assign(positions_.begin() + begin, positions_.begin() + end);
    seen.clear();
    for (uint32_t position : group) {
      if (scratch_[before(position)]++ == 0) seen.push_back(before(position));
    }
    // Positions that leave are parked at the end of the group's old place.
    size_t parked = end;
    Range starts{end, end};
    for (size_t symbol : seen) {
      const size_t size = scratch_[symbol];
      if (symbol == 0 || size == 1) {
        scratch_[symbol] = parked -= size;
        if (symbol == 0) starts = {parked, parked + size};
      } else {
        scratch_[symbol] = packed;
        deeper.emplace_back(packed, packed + size);
        packed += size;
      }
    }
    for (uint32_t position : group) positions_[scratch_[before(position)]++] = position;
    for (size_t symbol : seen) scratch_[symbol] = 0;
    for (size_t i = parked; i < end; ++i) {
      if (starts.first <= i && i < starts.second) continue;
      is_alone_[positions_[i]] = true;
      ++alone_;
    }
    if (starts.first == starts.second) continue;
    const std::vector<double> row = counts(starts);
    const double size = static_cast<double>(alphabet_);
    log_starts_ += log_best_fit(row) -
                   dirichlet_divergence(row, std::vector(row.size(), -std::log(size)), size / 2);
  }
  positions_.resize(packed);
  groups_ = std::move(deeper);
}

}  // namespace pyident
