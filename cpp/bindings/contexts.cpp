#include <cmath>
#include <memory>
#include <random>

#include "bindings/bindings.hpp"
#include "contexts/cases.hpp"
#include "contexts/reader.hpp"
#include "numeric/meter.hpp"

namespace pyident {

namespace {

constexpr size_t kMostPositions = 1 << 30;

std::vector<double> checked_factors(const Array<double>& factors) {
  require(static_cast<size_t>(factors.size()) == contexts::kClasses * contexts::kTerms &&
              std::ranges::all_of(
                  view(factors),
                  [](double x) { return x >= contexts::kLeast && x <= contexts::kMost; }),
          "each class needs a factor from 1e-9 to 1e9 for each term");
  return {factors.data(), factors.data() + factors.size()};
}

// Counts each sequence so many times. Of the steps from `first` on, it keeps a random choice with
// about `budget` levels in all, in which later steps are likelier.
contexts::Cases learn_contexts(contexts::SuffixTree& tree, const Array<int32_t>& codes,
                               const Array<int64_t>& ends, const Array<double>& times, size_t first,
                               double budget) {
  require_codes(view(codes), tree.symbols());
  require_ends(view(ends), codes.size());
  require_counts(view(times));
  require(times.size() == ends.size(), "each sequence needs a count");
  require(std::ranges::all_of(view(times), [](double n) { return n >= 1; }), "a count is below 1");
  require(tree.size() + codes.size() + ends.size() < kMostPositions, "the data is too long");
  py::gil_scoped_release unlocked;
  contexts::Cases cases(tree.symbols());
  Meter meter(check_signals);
  std::mt19937 random(0);
  const double span = static_cast<double>(codes.size()) - static_cast<double>(first);
  double mean_levels = 1;
  const auto pass = [&](size_t begin, size_t end, double count, bool keep) {
    tree.start();
    for (size_t i = begin; i < end; ++i) {
      if (keep && i >= first) {
        mean_levels += (static_cast<double>(tree.levels()) - mean_levels) / 256;
        const double chance = 2 * budget * static_cast<double>(i - first + 1) / (span * span);
        if (static_cast<double>(random()) * 0x1p-32 * mean_levels < chance) {
          cases.add(tree, view(codes)[i]);
        }
      }
      tree.advance(view(codes)[i], count);
      meter.spend(4 * tree.levels());
    }
  };
  for (size_t part = 0, begin = 0; part < view(ends).size(); ++part) {
    const auto end = static_cast<size_t>(view(ends)[part]);
    // An unordered tree predicts a whole sequence before it counts any of it.
    if (!tree.ordered() && end > first) pass(begin, end, 0, true);
    pass(begin, end, view(times)[part], tree.ordered());
    begin = end;
  }
  return cases;
}

double take_symbol(contexts::Reader& reader, int32_t symbol) {
  require(symbol >= 0 && symbol < reader.tree().symbols(), "a code is outside the alphabet");
  require(reader.tree().size() < kMostPositions, "the sequence is too long");
  return std::min(std::log2(reader.take(symbol)), 0.0);
}

// Each sequence starts afresh, and from a code of -1 on its steps are impossible.
Array<double> read_sequences(contexts::Reader& reader, const Array<int32_t>& codes,
                             const Array<int64_t>& ends) {
  require_ends(view(ends), codes.size());
  std::vector<double> steps(codes.size(), -INFINITY);
  {
    py::gil_scoped_release unlocked;
    Meter meter(check_signals);
    size_t i = 0;
    for (int64_t end : view(ends)) {
      for (reader.restart(); i < static_cast<size_t>(end) && view(codes)[i] >= 0; ++i) {
        steps[i] = take_symbol(reader, view(codes)[i]);
        meter.spend(8 * reader.tree().levels());
      }
      i = static_cast<size_t>(end);
    }
  }
  return to_array(steps);
}

// A symbol for each uniform number. After the symbol `stop`, a new sequence starts.
Array<int32_t> draw_symbols(contexts::Reader& reader, const Array<double>& uniforms, int32_t stop) {
  require(std::ranges::all_of(view(uniforms), [](double x) { return x >= 0 && x < 1; }),
          "a uniform number is outside [0, 1)");
  std::vector<int32_t> symbols;
  {
    py::gil_scoped_release unlocked;
    Meter meter(check_signals);
    for (double uniform : view(uniforms)) {
      take_symbol(reader, symbols.emplace_back(reader.draw(uniform)));
      if (symbols.back() == stop) reader.restart();
      meter.spend(8 * reader.tree().levels() + static_cast<size_t>(reader.tree().symbols()) / 16);
    }
  }
  return to_array(symbols);
}

}  // namespace

void register_contexts(py::module_& module) {
  py::class_<contexts::Cases>(module, "ContextCases")
      .def("__len__", &contexts::Cases::size)
      .def("fit", [](const contexts::Cases& self, const Array<int64_t>& chosen,
                     const Array<double>& given) {
        const std::vector<double> factors = checked_factors(given);
        require(std::ranges::all_of(
                    view(chosen), [&](int64_t i) { return static_cast<size_t>(i) < self.size(); }),
                "there is no such case");
        std::vector<double> gradient(factors.size());
        const double sum = self.fit(view(chosen), factors, gradient);
        return std::pair(sum, to_array(gradient));
      });
  py::class_<contexts::SuffixTree>(module, "ContextCounts")
      .def(py::init([](int32_t symbols, bool ordered, size_t expected) {
        require(symbols > 0 && symbols < 1 << 24 && expected < kMostPositions,
                "there are no symbols, or too many");
        return std::make_unique<contexts::SuffixTree>(symbols, ordered, expected);
      }))
      .def("learn", &learn_contexts);
  py::class_<contexts::Reader>(module, "ContextReader")
      .def(py::init([](const contexts::SuffixTree& shared, const Array<double>& factors,
                       double inertia) {
             require(inertia >= 1, "the inertia is below 1");
             return std::make_unique<contexts::Reader>(shared, checked_factors(factors), inertia);
           }),
           py::keep_alive<1, 2>())
      .def("row", [](const contexts::Reader& self) { return to_array(self.row()); })
      .def("take", &take_symbol)
      .def("log2_steps", &read_sequences)
      .def("draw", &draw_symbols);
}

}  // namespace pyident
