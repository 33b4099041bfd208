// The E step for models of strings with hidden states, on a whole corpus or on a batch from it.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "hidden/pass.hpp"
#include "numeric/special.hpp"

namespace pyident::hidden {

// The expected uses of each probability, laid out as those are.
struct Uses {
  double log2 = 0;  // of the likelihood
  std::vector<float> start, matrices, emissions;
  int64_t work = 0;  // about the nanoseconds spent
};

class Strings {
 public:
  // No string may begin another, so each should have a last token that means its end.
  Strings(std::span<const int32_t> codes, std::span<const int64_t> ends,
          std::span<const double> counts, int tokens, Kernel kernel, Poll poll);

  int tokens() const { return tokens_; }

  // The model is that of TreePass, without padding. Each of `draws`, in [0, 1), picks a string in
  // proportion to the counts. With none, all strings are read.
  Uses expect(std::span<const float> start, std::span<const float> matrices,
              std::span<const float> emissions, float least, std::span<const double> draws);

 private:
  // A walk, in pieces that each begin at the root. They are short enough to add up in floats.
  struct Walk {
    std::vector<Node> nodes;
    std::vector<size_t> firsts;
    std::span<const int32_t> last;
    void add(std::span<const int32_t> string, double count);
  };

  std::span<const int32_t> string(size_t i) const {
    return std::span(codes_).subspan(firsts_[i], firsts_[i + 1] - firsts_[i]);
  }

  int tokens_;
  Kernel kernel_;
  Poll poll_;
  std::vector<int32_t> codes_;  // the strings in sorted order
  std::vector<size_t> firsts_{0};
  std::vector<double> sums_;  // of the counts so far
  Walk whole_;
  std::vector<TreePass::Level> levels_;
  std::vector<float> model_, gradients_;
};

}  // namespace pyident::hidden
