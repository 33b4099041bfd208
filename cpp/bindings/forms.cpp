#include "bindings/bindings.hpp"
#include "forms/urns.hpp"

namespace pyident {

void register_forms(py::module_& module) {
  module.def("ln_rising_ratio", py::vectorize(log_rising_ratio));
  module.def("pseudo_count", py::vectorize(pseudo_count));

  module.def("ln_urn_ratios", [](const Array<double>& counts, const Array<double>& ln_p,
                                 const Array<double>& kappas) {
    require_counts(view(counts));
    require_counts(view(kappas));
    require(ln_p.ndim() == 2 && ln_p.shape(1) == counts.size(),
            "a member has one p for each count");
    Array<double> ratios({ln_p.shape(0), kappas.size()});
    double* out = ratios.mutable_data();
    const size_t members = ln_p.shape(0), size = counts.size();
    py::gil_scoped_release unlocked;
    for (size_t i = 0; i < members; ++i) {
      const auto own = view(ln_p).subspan(i * size, size);
      const double divergence = divergence_from(view(counts), own);
      for (double kappa : view(kappas))
        *out++ = divergence - dirichlet_divergence(view(counts), own, kappa);
    }
    return ratios;
  });

  module.def("ln_least_urn_ratio", [](const Array<double>& counts, const Array<int32_t>& columns,
                                      const Array<int64_t>& rows, const Array<int64_t>& strata,
                                      double kappa, int rounds) {
    require_counts(view(counts));
    require(counts.size() == columns.size() && kappa > 0, "each count needs a column");
    require_codes(view(columns), counts.size());
    require_ends(view(rows), counts.size());
    require_ends(view(strata), rows.size());
    py::gil_scoped_release unlocked;
    std::pair<double, double> bounds;
    size_t row = 0, begin = 0;
    for (size_t last : view(strata)) {
      Stratum stratum;
      for (; row < last; ++row) stratum.ends.push_back(view(rows)[row] - begin);
      if (stratum.ends.empty() || stratum.ends.back() == 0) continue;
      stratum.counts = view(counts).subspan(begin, stratum.ends.back());
      stratum.columns = view(columns).subspan(begin, stratum.ends.back());
      const auto [low, high] = least_log_ratio(stratum, kappa, rounds);
      bounds.first += low, bounds.second += high, begin += stratum.ends.back();
    }
    return bounds;
  });
}

}  // namespace pyident
