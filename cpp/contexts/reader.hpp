// A place in a new sequence, under a trained tree that it shares and never changes.
// Saved predictors depend on every detail here: a change needs a new kind of model file.
#pragma once

#include <span>
#include <vector>

#include "contexts/tree.hpp"

namespace pyident::contexts {

// In an ordered tree it counts the symbols that it passes, and adjusts the factors by AdaGrad,
// whose sums of squared slopes start at `inertia`.
class Reader {
 public:
  Reader(const SuffixTree& shared, std::vector<double> factors, double inertia);

  const SuffixTree& tree() const { return tree_; }
  std::vector<double> row() const { return tree_.row(factors_); }
  int32_t draw(double uniform) const { return tree_.draw(uniform, factors_); }

  // Goes past a symbol, and returns the probability that it had.
  double take(int32_t symbol);
  // Forgets the sequence, and begins another.
  void restart();

 private:
  void adjust();

  const SuffixTree* shared_;
  SuffixTree tree_;
  double inertia_;
  std::vector<double> trained_, factors_;
  std::vector<double> slopes_, squares_;  // of this step, and summed over the sequence
  std::vector<Level<double>> levels_;
};

}  // namespace pyident::contexts
