#include "rows/apportion.hpp"

namespace pyident {
namespace {

constexpr uint64_t kGrowWork = 5;

// The weight of an outcome that takes every unit whose gain exceeds count / share.
// 1 / ln(1 + 1 / w) lies between w + 1/2 - 1 / (12 w) and w + 1/2.
uint64_t weight_at(double share) {
  const auto weight = static_cast<uint64_t>(static_cast<int64_t>(std::max(share + 0.5, 1.)));
  const double w = static_cast<double>(weight);
  return weight + (12 * w * (w + 0.5 - share) < 1 && gain(share, weight) > 1);
}

}  // namespace

void Apportionment::move_to(uint64_t denominator) {
  if (total_ == 0 || denominator < total_ || denominator - total_ > row_.size()) {
    return restart(denominator);
  }
  while (total_ < denominator) {
    const double lost = gain(counts_.n(), total_);
    grow();
    divergence_ += lost - last_gain_;
    error_ += 1e-15 * (lost + last_gain_ + std::abs(divergence_));
  }
}

void Apportionment::recompute_divergence() {
  divergence_ = divergence_of(weights_);
  error_ = counts_.rounding(divergence_);
}

double Apportionment::divergence_of(const Weights& weights) const {
  const double unit = counts_.n() / static_cast<double>(total_);
  double divergence = 0;
  for (size_t i = 0; i < weights.size(); ++i) {
    divergence += deviance(count(i), unit * static_cast<double>(weights[i]));
  }
  meter_.spend(row_.size() / 2 + weights.size() / 8 + 1);
  return divergence;
}

uint64_t Apportionment::total_at(double scale) const {
  uint64_t total = unseen_;
  for (auto [count, times] : counts_.groups()) {
    total += static_cast<uint64_t>(times) * weight_at(count * scale);
  }
  meter_.spend(counts_.groups().size() / 4);
  return total;
}

// Bisects for a gain that leaves few units over, and hands those out one by one. A weight is
// within 1 above and 1/2 below its share, which brackets the scale.
void Apportionment::restart(uint64_t denominator) {
  const double spare = static_cast<double>(denominator - unseen_);
  const double seen = static_cast<double>(row_.size());
  double low = (spare - seen) / counts_.n(), high = (spare + seen / 2) / counts_.n();
  while (total_at(low) > denominator) low *= 1 - 0x1p-50;
  for (size_t left = row_.size(), step = 0; left > 4 && step < 6; left /= 2, ++step) {
    const double middle = (low + high) / 2;
    (total_at(middle) <= denominator ? low : high) = middle;
  }
  weights_.assign(row_.size() + unseen_, 1);
  total_ = unseen_;
  last_gain_ = 1 / low;
  next_.clear();
  for (size_t i = 0; i < row_.size(); ++i) {
    total_ += weights_[i] = weight_at(row_[i] * low);
    next_.emplace_back(gain(row_[i], weights_[i]), i);
  }
  std::ranges::make_heap(next_);
  meter_.spend(2 * row_.size());
  while (total_ < denominator) grow();
  recompute_divergence();
}

void Apportionment::grow() {
  std::ranges::pop_heap(next_);
  auto& [won, i] = next_.back();
  last_gain_ = std::exchange(won, gain(row_[i], ++weights_[i]));
  std::ranges::push_heap(next_);
  ++total_;
  meter_.spend(kGrowWork);
}

}  // namespace pyident
