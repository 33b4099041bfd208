#include "rows/best.hpp"

#include <map>
#include <numeric>
#include <set>

#include "rows/apportion.hpp"
#include "rows/means.hpp"
#include "rows/sieve.hpp"

namespace pyident {
namespace {

constexpr uint64_t kStepWork = 10;
constexpr uint64_t kProofShare = 4;  // steps for proving the best row, per step for its rivals
constexpr size_t kSieveDepth = 32;   // past this many terms, a step of the walk is cheaper
constexpr double kCostError = 1e-9;
constexpr double kClearance = 0.25;  // a proof puts the floor this far above the best row

bool in_lowest_terms(const Weights& weights) {
  uint64_t factor = 0;
  for (uint64_t weight : weights) {
    if ((factor = std::gcd(factor, weight)) == 1) return true;
  }
  return false;
}

// First finds the denominators whose best composition is cheap, then lists their compositions.
class RowSearch {
 public:
  RowSearch(std::span<const double> row, const Supports& supports, size_t keep, uint64_t steps,
            Poll poll)
      : row_(row),
        supports_(supports),
        keep_(keep),
        budget_(kStepWork * std::min(steps, kLargestDenominator)),
        meter_(poll),
        counts_(row),
        means_(counts_, meter_),
        sieve_(counts_, 0, meter_) {}

  BestRows run() {
    const size_t most = supports_.most();
    const uint64_t width = kStepWork * row_.size();
    examine(0, budget_ + width);
    // The whole alphabet often has the largest prior, and so prunes the sizes between.
    if (most > 0) examine(most, budget_ / 8);
    const uint64_t stop = meter_.spent() + 8 * budget_ + 4 * width;
    size_t unseen = 1;
    for (; unseen < most && meter_.spent() < stop && cost_from(unseen) < kept_cost(); ++unseen) {
      examine(unseen, budget_ / 8);
    }
    lower_floor(cost_from(unseen < most ? unseen : most + 1));

    std::ranges::stable_sort(leads_, {}, &Lead::cost);
    for (const Lead& lead : leads_) {
      if (lead.cost < listed_cost()) {
        list_compositions(lead);
      } else {
        lower_floor(lead.cost);
      }
    }
    return std::move(result_);
  }

 private:
  struct Lead {
    double cost;  // at most that of any row with this support and denominator
    size_t unseen;
    uint64_t denominator;
  };

  void lower_floor(double cost) { result_.floor = std::min(result_.floor, cost); }
  double kept_cost() const { return kept_.size() < keep_ ? kInfinity : *kept_.rbegin(); }
  double proof_cost() const {
    return kept_.empty() ? kInfinity : std::min(kept_cost(), *kept_.begin() + kClearance);
  }
  double listed_cost() const {
    return result_.rows.size() < keep_ ? kInfinity : result_.rows.back().cost;
  }

  // At most the cost of a row that adds `unseen` outcomes or more: none outweighs its support.
  double cost_from(size_t unseen) { return -supports_.best_from(unseen) - means_.anywhere(unseen); }

  // At most the divergence of the rare and the unseen outcomes, at denominators up to d.
  double waste(size_t unseen, uint64_t d) const {
    return counts_.crowding(d) + counts_.n() * static_cast<double>(unseen) / static_cast<double>(d);
  }

  void examine(size_t unseen, uint64_t budget) {
    meter_.spend(kStepWork);
    const double support = -supports_.best(unseen);
    const double least = support - means_.anywhere(unseen);
    if (least >= kept_cost()) return lower_floor(least);
    Apportionment seats(row_, counts_, unseen, meter_);
    uint64_t first = row_.size() + unseen;
    if (first == 1) return offer(seats, unseen, 1, support);
    if (kept_cost() < kInfinity) {
      // Below this denominator the unseen outcomes alone waste too much.
      const double start = counts_.n() * static_cast<double>(unseen) / (kept_cost() - support);
      first = std::max(first, static_cast<uint64_t>(std::min(start, 1e15)));
      lower_floor(kept_cost());
    }
    try_round(seats, unseen, first);
    sweep(seats, unseen, first, budget);
  }

  // The round denominators, the most promising first. They lie a few per cent apart at every
  // scale, so they also give a good row where the sweep cannot reach.
  void try_round(Apportionment& seats, size_t unseen, uint64_t first) {
    const uint64_t size = row_.size() + unseen;
    const double support = -supports_.best(unseen);
    const auto rounds = round_denominators();
    std::multimap<double, uint64_t> waiting{{kInfinity, 0}};
    for (auto next = std::ranges::lower_bound(rounds, first);;) {
      const uint64_t d = next == rounds.end() ? kLargestDenominator : *next;
      // No row from here on has a larger prior.
      const double ahead = support + log_choose(static_cast<double>(d - 1), size - 1.) -
                           log_denominator_prior(d, kLargestDenominator, size);
      const auto [least, promising] = *waiting.begin();
      if (next != rounds.end() && ahead < std::min(least, kept_cost())) {
        waiting.emplace(support + row_cost(d, size) + waste(unseen, d) + sieve_.strain(d), d);
        meter_.spend(kStepWork);
        ++next;
      } else if (least < kept_cost()) {
        waiting.erase(waiting.begin());
        offer(seats, unseen, promising, support + row_cost(promising, size));
      } else {
        return lower_floor(std::min(least, ahead));
      }
    }
  }

  // The other denominators, in order: for `budget` those that could give a row worth keeping, and
  // then only those that could beat the best.
  void sweep(Apportionment& seats, size_t unseen, uint64_t d, uint64_t budget) {
    const uint64_t size = row_.size() + unseen;
    const double support = -supports_.best(unseen);
    for (bool rivals : {true, false}) {
      const uint64_t stop = meter_.spent() + (rivals ? 1 : kProofShare) * budget;
      auto target = [&] { return rivals ? kept_cost() : proof_cost(); };
      auto visit = [&](uint64_t near, double) {
        if (std::ranges::binary_search(round_denominators(), near)) return true;
        const double prior = support + plain_row_cost(near, size);
        offer(seats, unseen, near, prior);
        return prior < target() && meter_.spent() < stop;
      };
      while (d < kLargestDenominator && meter_.spent() < stop) {
        const double room = target() - support - plain_row_cost(d, size);
        if (room <= 0) break;
        const uint64_t last = std::min(d + d / 4 + 8, kLargestDenominator - 1);
        lower_floor(target());
        meter_.spend(kStepWork);
        d = sieve_.scan(d, last, room - waste(unseen, last), kSieveDepth, stop, visit);
      }
    }
    lower_floor(support + plain_row_cost(d, size));
  }

  void offer(Apportionment& seats, size_t unseen, uint64_t d, double prior) {
    meter_.spend(kStepWork / 2);
    seats.move_to(d);
    auto least = [&] { return prior + seats.divergence() - seats.error() - kCostError; };
    if (least() < kept_cost() && seats.error() > 1e-3) seats.recompute_divergence();
    if (unseen > supports_.named() || least() >= kept_cost()) return lower_floor(least());
    if (!in_lowest_terms(seats.weights())) {
      return leads_.push_back({least() + seats.margin(), unseen, d});
    }
    leads_.push_back({least(), unseen, d});
    kept_.insert(prior + seats.divergence() + seats.error() + kCostError);
    if (kept_.size() > keep_) kept_.erase(std::prev(kept_.end()));
  }

  // Best first: each composition is one moved unit away from a likelier one.
  void list_compositions(const Lead& lead) {
    Apportionment seats(row_, counts_, lead.unseen, meter_);
    seats.move_to(lead.denominator);
    const double prior =
        row_cost(lead.denominator, seats.weights().size()) - supports_.best(lead.unseen);
    struct Move {
      size_t parent, from, to;
    };
    std::vector<Weights> listed{seats.weights()};
    std::multimap<double, Move> frontier;
    while (true) {
      const Weights& weights = listed.back();
      const double cost = prior + seats.divergence_of(weights);
      if (cost >= listed_cost() || listed.size() > 4 * keep_) return lower_floor(cost);
      if (in_lowest_terms(weights)) keep_row({weights, cost});

      std::vector<std::pair<double, size_t>> takers, givers;
      for (size_t i = 0; i < weights.size(); ++i) {
        takers.emplace_back(-gain(seats.count(i), weights[i]), i);
        if (weights[i] > 1) givers.emplace_back(gain(seats.count(i), weights[i] - 1), i);
      }
      meter_.spend(3 * weights.size() + listed.size());
      // No more than 4 * keep are ever listed, so later moves are never reached.
      const size_t reach = 4 * keep_ + 2;
      for (auto* side : {&takers, &givers}) {
        const auto end = side->begin() + std::min(side->size(), reach);
        std::ranges::partial_sort(*side, end);
        side->erase(end, side->end());
      }
      for (size_t g = 0; g < givers.size(); ++g) {
        for (size_t t = 0; t < takers.size() && g * t <= 2 * reach; ++t) {
          if (givers[g].second == takers[t].second) continue;
          frontier.emplace(cost + givers[g].first + takers[t].first,
                           Move{listed.size() - 1, givers[g].second, takers[t].second});
        }
      }
      Weights next;
      do {
        if (frontier.empty()) return;
        const Move move = frontier.extract(frontier.begin()).mapped();
        next = listed[move.parent];
        --next[move.from];
        ++next[move.to];
      } while (std::ranges::find(listed, next) != listed.end());
      listed.push_back(std::move(next));
    }
  }

  void keep_row(Row row) {
    auto& rows = result_.rows;
    const auto place = std::ranges::upper_bound(rows, row.cost, {}, &Row::cost);
    rows.insert(place, std::move(row));
    if (rows.size() > keep_) {
      lower_floor(rows.back().cost);
      rows.pop_back();
    }
  }

  std::span<const double> row_;
  const Supports& supports_;
  size_t keep_;
  uint64_t budget_;
  Meter meter_;
  Counts counts_;
  MeanBounds means_;
  Sieve sieve_;
  std::multiset<double> kept_;  // upper bounds on the costs of the `keep` best rows so far
  std::vector<Lead> leads_;
  BestRows result_{{}, kInfinity};
};

}  // namespace

BestRows best_rows(std::span<const double> counts, const Supports& supports, size_t keep,
                   uint64_t steps, Poll poll) {
  return RowSearch(counts, supports, keep, steps, poll).run();
}

}  // namespace pyident
