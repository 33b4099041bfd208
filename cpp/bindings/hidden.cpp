#include "bindings/bindings.hpp"
#include "hidden/fitter.hpp"
#include "hidden/paths.hpp"
#include "hidden/strings.hpp"

namespace pyident {
namespace {

hidden::Problem hidden_problem(size_t states, const Array<double>& log2,
                               const Array<int32_t>& codes, const Array<int64_t>& ends) {
  const size_t cells = view(log2).size();
  require(0 < states && states < 65536 && cells % states == 0 && cells / states > states + 1,
          "the model has the wrong size");
  require(std::ranges::all_of(view(log2), [](double x) { return x <= 0; }), "no log probability");
  const auto symbols = static_cast<int64_t>(cells / states - states - 1);
  require(std::ranges::all_of(view(codes), [&](int32_t x) { return -1 <= x && x < symbols; }),
          "a code is outside the alphabet");
  require_ends(view(ends), codes.size());
  return {states, static_cast<size_t>(symbols), view(log2), view(codes), view(ends)};
}

std::vector<double> hidden_model(const hidden::Fitter& fitter, int states,
                                 const Array<double>& model) {
  const auto cells = view(model);
  require(0 < states && states <= hidden::kMostStates && cells.size() == fitter.cells(states),
          "the model has the wrong size");
  require(std::ranges::all_of(cells, [](double p) { return 0 <= p && p <= 1; }), "no probability");
  return {cells.begin(), cells.end()};
}

// The fastest version, or the one that is named.
hidden::Kernel hidden_kernel(const std::string& instructions) {
  for (const auto& [name, kernel] : hidden::kernels()) {
    if (instructions.empty() || name == instructions) return kernel;
  }
  throw py::value_error("this processor lacks those instructions");
}

}  // namespace

void register_hidden(py::module_& module) {
  using hidden::Fitter;

  module.def(
      "hidden_filter", [](size_t states, const Array<double>& log2, const Array<int32_t>& codes,
                          const Array<int64_t>& ends, int wanted) {
        const hidden::Problem problem = hidden_problem(states, log2, codes, ends);
        require(0 <= wanted && wanted <= 2, "no such beliefs");
        const size_t length = problem.codes.size(), rows = wanted ? length : 0;
        Array<double> surprisals(codes.size()), beliefs(std::vector<size_t>{rows, states});
        const std::span own(surprisals.mutable_data(), length),
            held(beliefs.mutable_data(), rows * states);
        {
          py::gil_scoped_release unlocked;
          hidden::filter(problem, static_cast<hidden::Beliefs>(wanted), own, held, check_signals);
        }
        return std::pair(surprisals, beliefs);
      });

  module.def("hidden_decode", [](size_t states, const Array<double>& log2,
                                 const Array<int32_t>& codes, const Array<int64_t>& ends) {
    const hidden::Problem problem = hidden_problem(states, log2, codes, ends);
    std::vector<int32_t> path(problem.codes.size());
    {
      py::gil_scoped_release unlocked;
      if (!hidden::decode(problem, path, check_signals)) path.clear();
    }
    return to_array(path);
  });

  py::class_<Fitter>(module, "HiddenFitter")
      .def(py::init([](const Array<int32_t>& codes, const Array<int64_t>& ends, int symbols,
                       const std::string& instructions) {
        require(0 < symbols && symbols < 65536 && codes.size() < INT32_MAX, "too much to fit");
        require_codes(view(codes), symbols);
        require_ends(view(ends), codes.size());
        const hidden::Kernel kernel = hidden_kernel(instructions);
        py::gil_scoped_release unlocked;
        return Fitter(view(codes), view(ends), symbols, kernel, check_signals);
      }))
      .def_static("instructions",
                  [] {
                    std::vector<std::string> names;
                    for (const auto& kernel : hidden::kernels()) names.push_back(kernel.first);
                    return names;
                  })
      .def_property_readonly("size", &Fitter::size)
      .def("expect",
           [](Fitter& self, int states, const Array<double>& given, bool counted) {
             const std::vector<double> model = hidden_model(self, states, given);
             std::vector<double> counts(counted ? model.size() : 0);
             double log2;
             {
               py::gil_scoped_release unlocked;
               log2 = self.expect(states, model, counts);
             }
             return std::pair(log2, to_array(counts));
           })
      .def("fit", [](Fitter& self, int states, const Array<double>& given, bool fit_start,
                     int passes, double tolerance, double goal) {
        const std::vector<double> model = hidden_model(self, states, given);
        hidden::Fitted found;
        {
          py::gil_scoped_release unlocked;
          found = self.fit(states, model, fit_start, passes, tolerance, goal);
        }
        return std::tuple(to_array(found.model), found.log2, found.passes);
      });

  module.def("hidden_score", [](const Array<double>& start, const Array<int64_t>& rows,
                                const Array<int32_t>& targets, const Array<double>& edges,
                                const Array<int32_t>& codes, const Array<int64_t>& ends) {
    const int64_t states = start.size();
    require(states > 0 && rows.size() % states == 0 && targets.size() == edges.size(),
            "the model has the wrong size");
    require_ends(view(rows), targets.size());
    require_codes(view(targets), states);
    const int64_t tokens = rows.size() / states;
    require(std::ranges::all_of(view(codes), [&](int32_t x) { return -1 <= x && x < tokens; }),
            "a code is outside the alphabet");
    require_ends(view(ends), codes.size());
    std::vector<double> log2(ends.size());
    {
      py::gil_scoped_release unlocked;
      hidden::score({view(start), view(rows), view(targets), view(edges)}, view(codes), view(ends),
                    log2, check_signals);
    }
    return to_array(log2);
  });

  py::class_<hidden::Strings>(module, "HiddenStrings")
      .def(py::init([](const Array<int32_t>& codes, const Array<int64_t>& ends,
                       const Array<double>& counts, int tokens, const std::string& instructions) {
        require(ends.size() > 0 && ends.size() == counts.size(), "each string needs a count");
        require_codes(view(codes), tokens);
        require_ends(view(ends), codes.size());
        require_counts(view(counts));
        const hidden::Kernel kernel = hidden_kernel(instructions);
        py::gil_scoped_release unlocked;
        return hidden::Strings(view(codes), view(ends), view(counts), tokens, kernel,
                               check_signals);
      }))
      .def("expect",
           [](hidden::Strings& self, const Array<float>& start, const Array<float>& matrices,
              const Array<float>& emissions, float least, const Array<double>& draws) {
             const int64_t k = start.size(), each = k * self.tokens();
             require(0 < k && k <= hidden::kMostLanes &&
                         (emissions.size() ? emissions.size() == each && matrices.size() == k * k
                                           : matrices.size() == each * k),
                     "the model has the wrong size");
             require(0 <= least && least * static_cast<float>(k) < 1, "that drops every state");
             hidden::Uses uses;
             {
               py::gil_scoped_release unlocked;
               uses = self.expect(view(start), view(matrices), view(emissions), least, view(draws));
             }
             return std::tuple(uses.log2, to_array(uses.start), to_array(uses.matrices),
                               to_array(uses.emissions), uses.work);
           });
}

}  // namespace pyident
