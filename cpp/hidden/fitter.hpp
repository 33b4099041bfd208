// Baum-Welch for hidden Markov models of some runs.
//
// A model of k states on m symbols is one array: the start's k probabilities, then the k rows of
// transitions, then the k rows of emissions. Probabilities below kFloor count as kFloor.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "hidden/pass.hpp"
#include "numeric/meter.hpp"

namespace pyident::hidden {

inline constexpr double kFloor = 1e-20;

// The versions that this processor can run, the fastest first.
std::vector<std::pair<std::string, Kernel>> kernels();

struct Fitted {
  std::vector<double> model;
  double log2;  // of its likelihood
  int passes;
};

class Fitter {
 public:
  Fitter(std::span<const int32_t> codes, std::span<const int64_t> ends, int symbols, Kernel kernel,
         Poll poll);

  int symbols() const { return symbols_; }
  size_t cells(int states) const { return static_cast<size_t>(states) * (1 + states + symbols_); }

  // The blocks in the text, and the distinct tokens. A pass takes time in proportion to these.
  std::pair<size_t, size_t> size() const { return {text_.size(), symbols_ + parts_.size() / 2}; }

  // log2 of the likelihood. Unless `counts` is empty, it gets the expected uses of each cell. They
  // include a transition after each run's last symbol.
  double expect(int states, std::span<const double> model, std::span<double> counts);

  // EM with SQUAREM (Varadhan and Roland, 2008), which never lowers the likelihood. It stops after
  // about `passes`, or once a cycle gains fewer than `tolerance` bits, or at the likelihood `goal`.
  Fitted fit(int states, std::vector<double> model, bool fit_start, int passes, double tolerance,
             double goal);

 private:
  bool pair_up();
  void normalise(int states, std::span<double> model) const;

  int symbols_;
  Kernel kernel_;
  Meter meter_;
  std::vector<int32_t> text_, parts_;
  std::vector<int64_t> ends_, exponents_;
  std::vector<double> matrices_, transposes_, gradients_, scales_, forward_;
  std::vector<uint8_t> rescaled_;
};

}  // namespace pyident::hidden
