#include "bindings/bindings.hpp"
#include "numeric/dirichlet.hpp"

namespace pyident {

void register_numeric(py::module_& module) {
  module.def("deviance", py::vectorize(deviance));

  module.def("coin_window", [](double hits, double misses, double nats) {
    require(hits >= 0 && misses >= 0 && nats >= 0, "counts and depths cannot be negative");
    return coin_window(hits, misses, nats);
  });

  module.def("anytime_interval", [](double count, double n, double level) {
    require(0 <= count && count <= n && n > 0 && level > 0, "not a count, or not a level");
    return anytime_interval(count, n, level);
  });

  module.def("dirichlet_kl_bits", [](const Array<double>& counts, const Array<double>& log2_base,
                                     const Array<int64_t>& ends, const Array<double>& weights) {
    require_counts(view(counts));
    require_counts(view(weights));
    require(counts.size() == log2_base.size(), "each count needs one base probability");
    require_ends(view(ends), counts.size());
    std::vector<double> divergences;
    {
      py::gil_scoped_release unlocked;
      std::vector<double> base;
      for (double bits : view(log2_base)) base.push_back(bits * kBit);
      for (double weight : view(weights)) {
        double divergence = 0;
        int64_t begin = 0;
        for (int64_t end : view(ends)) {
          divergence += dirichlet_divergence(view(counts).subspan(begin, end - begin),
                                             std::span(base).subspan(begin, end - begin), weight);
          begin = end;
        }
        divergences.push_back(divergence / kBit);
        check_signals();
      }
    }
    return to_array(divergences);
  });
}

}  // namespace pyident
