#include "grammars/trial.hpp"

namespace pyident::grammars {
namespace {

constexpr int kSteps = 40;
constexpr double kSettled = 0.03;  // bits gained in a step
constexpr double kHope = 6;        // times the last gain may still come
constexpr double kTestable = 10;   // draws
constexpr double kTiny = 1e-12;
constexpr size_t kEdges = 400'000;

}  // namespace

double rule_bits(const Rules& rules, int tokens) {
  const int nonterminals = count_nonterminals(rules);
  double symbols = 0;
  for (const Rule& rule : rules) symbols += static_cast<double>(rule.right.size());
  return nonterminals + static_cast<double>(rules.size()) * std::log2(6.) +
         symbols * std::log2(1.5 * (tokens + nonterminals));
}

Judge::Judge(const Sample& sample, double draws, Meter& meter, double weight)
    : sample_(sample), meter_(meter) {
  const double n = std::max(sample.n, sample.in_head + sample.in_tail);
  const double scale = std::min(draws / n, weight), others = scale * (n - sample.in_head);
  const double tail = std::min(others, sample.in_tail * std::max(scale, 1.));
  draws_ = scale * n, rest_ = others - tail;
  for (size_t i = 0; i < sample.strings.size(); ++i) {
    counts_.push_back(sample.strings[i].count * (i < sample.head ? scale : tail / sample.in_tail));
    if (i < sample.head && counts_[i] > 0) entropy_ -= counts_[i] * std::log2(counts_[i] / draws_);
  }
  if (draws == kInfinity) {
    const double tokens = sample.tokens;
    escape_bits_ =
        (tokens + 3) * (3 + std::log2(6.)) + (2 * tokens + 2) * std::log2(1.5 * (tokens + 3));
  }
  if (others > 0) entropy_ -= others * std::log2(others / draws_);
}

void Judge::normalise(const Rules& rules, std::vector<double>& weights) {
  totals_.assign(nonterminals_, 0);
  for (size_t r = 0; r < rules.size(); ++r) totals_[rules[r].left] += weights[r];
  for (size_t r = 0; r < rules.size(); ++r) weights[r] /= totals_[rules[r].left];
}

// The expected visits to each nonterminal in one string. False if they are infinite.
bool Judge::expect(const Rules& rules) {
  const int n = nonterminals_;
  matrix_.assign(n * n, 0), visits_.assign(n, 0);
  visits_[0] = 1;
  for (int k = 0; k < n; ++k) matrix_[k * n + k] = 1;
  for (size_t r = 0; r < rules.size(); ++r) {
    for (int symbol : rules[r].right) {
      if (symbol < 0) matrix_[~symbol * n + rules[r].left] -= odds_[r];
    }
  }
  for (int k = 0; k < n; ++k) {
    if (!(matrix_[k * n + k] > 1e-6)) return false;
    for (int i = 0; i < n; ++i) {
      if (i == k || matrix_[i * n + k] == 0) continue;
      const double factor = matrix_[i * n + k] / matrix_[k * n + k];
      for (int j = k; j < n; ++j) matrix_[i * n + j] -= factor * matrix_[k * n + j];
      visits_[i] -= factor * visits_[k];
    }
  }
  for (int k = 0; k < n; ++k) visits_[k] /= matrix_[k * n + k];
  return true;
}

// The bits of the sample under odds_, with the expected uses of each rule and of the escape.
double Judge::step(Trial& trial) {
  const Rules& rules = trial.rules;
  meter_.spend(forest_.edges.size() + 2 * counts_.size() + 6 * rules.size());
  values_ = odds_;
  forest_.inside(values_);
  const double escape = trial.escape;
  const auto own = [&](size_t i) {
    return forest_.roots[i] == Forest::kNone ? 0 : (1 - escape) * values_[forest_.roots[i]];
  };
  double outside = 1, bits = 0, plain_outside = 1;
  for (size_t i = 0; i < sample_.head; ++i) {
    outside -= own(i) + escape * sample_.strings[i].plain;
    plain_outside -= sample_.strings[i].plain;
  }
  outside = std::max(outside, kTiny);
  // A grammar that loses mass would get it back as the rest. One step without that mends it.
  const bool finite = expect(rules);
  const double unseen = finite ? rest_ / outside : 0;
  slopes_.assign(forest_.nodes, 0);
  escapes_ = unseen * escape * plain_outside;
  for (size_t i = 0; i < counts_.size(); ++i) {
    const double plain = escape * sample_.strings[i].plain + 1e-290, all = own(i) + plain;
    bits -= counts_[i] * std::log2(all);
    escapes_ += counts_[i] * plain / all;
    trial.needs[i] = all;
    if (forest_.roots[i] == Forest::kNone) continue;
    slopes_[forest_.roots[i]] = (1 - escape) * (counts_[i] / all - (i < sample_.head ? unseen : 0));
  }
  forest_.outside(values_, slopes_);
  uses_.resize(rules.size());
  for (size_t r = 0; r < rules.size(); ++r) {
    const double hidden = finite ? unseen * (1 - escape) * visits_[rules[r].left] : 0;
    uses_[r] = std::max(odds_[r] * (slopes_[r] + hidden), kTiny);
  }
  return finite ? bits - rest_ * std::log2(outside) : kInfinity;
}

void Judge::fit(Trial& trial, Chart& chart, double bar) {
  Rules& rules = trial.rules;
  trial.cost = kInfinity;
  const double spelled = rule_bits(rules, sample_.tokens);
  if (rules.empty() || spelled + entropy_ > bar || !chart.parse(rules, sample_)) return;
  forest_.reset(rules.size());
  chart.grow(forest_);
  meter_.spend(chart.words() * (sample_.splits.size() / 5 + 2 * sample_.substrings.size()) +
               8 * forest_.edges.size());
  if (forest_.edges.size() > kEdges) return;
  nonterminals_ = count_nonterminals(rules);
  trial.needs.resize(counts_.size());
  double lost = 0, spared = 1;
  for (size_t i = 0; i < counts_.size(); ++i) {
    if (forest_.roots[i] == Forest::kNone && counts_[i] > 0) lost += counts_[i], spared /= 2;
  }
  // The escape's rules are charged by degrees, so that each string that is won back pays.
  const double escaping = lost > 0 ? std::log2(draws_ + 1) + (1 - spared) * escape_bits_ : 0;
  trial.covers = lost == 0;
  trial.escape = trial.covers ? 0 : std::min(std::max(trial.escape, lost / draws_), 0.999);

  odds_.clear();
  for (const Rule& rule : rules) odds_.push_back(std::max(rule.weight, kTiny));
  normalise(rules, odds_);
  // Steps are stretched for as long as that pays (Salakhutdinov and Roweis, 2003).
  double best = kInfinity, stretch = 1, plain_escape = trial.escape;
  for (int steps = 0; steps < kSteps; ++steps) {
    const double bits = step(trial), gain = best - bits;
    if (!(gain >= 0) && stretch > 1) {
      odds_ = plain_, trial.escape = plain_escape, stretch = 1;
      continue;
    }
    if (bits < kInfinity) {
      best = bits;
      // A probability takes half a log of its row's count, and a bit for the denominator.
      totals_.assign(nonterminals_, 0), free_.assign(nonterminals_, -1);
      for (size_t r = 0; r < rules.size(); ++r) {
        totals_[rules[r].left] += uses_[r], ++free_[rules[r].left];
        rules[r].weight = uses_[r] / draws_;
      }
      trial.cost = spelled + bits + escaping;
      for (int k = 0; k < nonterminals_; ++k) {
        trial.cost += free_[k] * (1 + std::log2(1 + totals_[k] / (1 + free_[k])) / 2);
      }
      if (gain < kSettled || trial.cost - kHope * gain > bar) break;
    } else if (steps > 2) {
      return;
    }
    plain_ = uses_, plain_escape = std::min(escapes_ / draws_, 0.999);
    normalise(rules, plain_);
    stretch = steps && rest_ > 0 ? std::min(stretch + 1, 4.) : 1;
    const auto stretched = [&](double from, double to) {
      double further = to;
      for (double k = 1; k < stretch; ++k) further *= to / from;
      return std::max(further, kTiny);
    };
    for (size_t r = 0; r < rules.size(); ++r) odds_[r] = stretched(odds_[r], plain_[r]);
    normalise(rules, odds_);
    if (!trial.covers) trial.escape = std::min(stretched(trial.escape, plain_escape), 0.999);
  }
  trial.divergence = trial.cells = 0;
  for (size_t i = 0; i < counts_.size(); ++i) {
    const double mean = draws_ * trial.needs[i];
    if (i < sample_.head && std::max(mean, counts_[i]) >= kTestable) {
      trial.divergence += deviance(counts_[i], mean) / std::numbers::ln2, ++trial.cells;
    }
    const double need = i >= sample_.head ? 0 : counts_[i] > mean ? deviance(counts_[i], mean) : 0;
    const double length = static_cast<double>(sample_.strings[i].tokens.size());
    trial.needs[i] = (need + 0.1 + (forest_.roots[i] < 0) * 4 * counts_[i]) / (1 + length);
  }
}

}  // namespace pyident::grammars
