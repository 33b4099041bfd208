// A grammar fitted to a sample: the search's estimate of its cost, in bits.
#pragma once

#include "grammars/chart.hpp"
#include "numeric/meter.hpp"

namespace pyident::grammars {

// A share `escape` of the strings is put down to independent tokens, so a grammar that explains
// only part of the sample has a cost too.
struct Trial {
  Rules rules;
  double escape = 0.1;
  double cost = kInfinity;
  double divergence = 0, cells = 0;  // of the frequent strings, and their number
  bool covers = false;               // whether every string of the sample parses
  std::vector<double> needs{};  // for each string, about the bits that a new rule could gain on it
};

// The bits of the rules without their probabilities, as pyident/families/grammars/code.py has it.
double rule_bits(const Rules& rules, int tokens);

class Judge {
 public:
  // The sample counts as at most `draws` draws, and each of its own as at most `weight`. Fewer
  // make a smoother landscape.
  Judge(const Sample& sample, double draws, Meter& meter, double weight = 1);

  const Sample& sample() const { return sample_; }

  // Inside-outside from the rules' weights. It gives up once the cost is unlikely to pass `bar`.
  void fit(Trial& trial, Chart& chart, double bar);

 private:
  double step(Trial& trial);
  bool expect(const Rules& rules);
  void normalise(const Rules& rules, std::vector<double>& weights);

  const Sample& sample_;
  Meter& meter_;
  std::vector<double> counts_;
  double draws_, rest_, entropy_ = 0;
  double escape_bits_ = 0;  // about those of its rules, which only the full sample is charged

  Forest forest_;
  int nonterminals_ = 0;
  std::vector<double> values_, slopes_;      // by node
  std::vector<double> odds_, plain_, uses_;  // by rule; plain_ is the step that is not stretched
  std::vector<double> visits_, totals_, free_, matrix_;  // by nonterminal
  double escapes_ = 0;
};

}  // namespace pyident::grammars
