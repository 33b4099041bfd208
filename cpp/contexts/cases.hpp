// Steps of the training data as they looked before they were counted, to which factors are fitted.
#pragma once

#include <span>
#include <vector>

#include "contexts/tree.hpp"

namespace pyident::contexts {

class Cases {
 public:
  explicit Cases(int32_t symbols) : uniform_(1.0 / symbols) {}

  size_t size() const { return ends_.size() - 1; }
  void add(const SuffixTree& tree, int32_t symbol);

  // The log-likelihood of the chosen cases. Adds its gradient in the logarithms of the factors.
  double fit(std::span<const int64_t> chosen, std::span<const double> factors,
             std::span<double> gradient) const;

 private:
  double uniform_;
  std::vector<Level<float>> levels_;
  std::vector<size_t> ends_{0};
};

}  // namespace pyident::contexts
