#include "fields/search.hpp"

#include <map>

#include "fields/convex.hpp"
#include "numeric/meter.hpp"

namespace pyident::fields {
namespace {

constexpr double kWork = 3e7, kCallWork = 300;  // in steps of the transfer matrix
constexpr double kFar = 12;                     // nats behind the best, past which none is listed
constexpr double kSettled = 5,
                 kFine = 10;  // nats: of all open cells behind the best; of one behind all
constexpr size_t kDiveEvery = 64, kDeepestDive = 4096;

using Points = std::map<std::vector<Ratio>, double>;

double log_of(Ratio ratio, double widest) {
  const double value = static_cast<double>(ratio[0]) / static_cast<double>(ratio[1]);
  return std::clamp(std::log(value), -widest, widest);
}

struct Cell {
  std::vector<const Ratios*> sides;
  Vector start;  // near where its likelihood is largest
  double fit, least, total;
};

class BranchAndBound {
 public:
  // The function spends on the meter.
  BranchAndBound(Convex function, const Request& request, const Meter& meter, const Vector& start,
                 const std::vector<Vector>& usual, double fit)
      : function_(std::move(function)), request_(request), meter_(meter), usual_(usual), fit_(fit) {
    open_.push_back(bounded({std::vector(start.size(), tree_.all()), start, fit, 0, 0}));
  }

  const Points& points() const { return points_; }
  const std::vector<Cell>& open() const { return open_; }

  // Whether it ended with a proof. The cheapest cell goes first, with a dive to a point at times.
  bool find() {
    allow_work();
    for (size_t step = 0; !open_.empty() && open_.front().least < bar(); ++step) {
      if (is_spent()) return false;
      split(&Cell::least, step % kDiveEvery == 0);
    }
    return true;
  }

  // Splits the heaviest cell, until the open ones matter little or are all light.
  void weigh() {
    allow_work();
    std::ranges::make_heap(open_, std::greater{}, &Cell::total);
    for (size_t step = 0; !open_.empty() && !is_spent(); ++step) {
      if (step % (1 + open_.size() / 16) == 0) {
        double mass = -kInfinity;
        for (const Cell& cell : open_) mass = log_add(mass, -cell.total);
        if (-mass > best() + kSettled || open_.front().total > kFine - log_add(mass, -best()))
          return;
      }
      split(&Cell::total, false);
    }
  }

 private:
  void allow_work() { end_ = static_cast<double>(meter_.spent()) + kWork * request_.effort; }
  bool is_spent() const { return static_cast<double>(meter_.spent()) > end_; }
  double best() const { return std::min(request_.rival, kept_.empty() ? kInfinity : kept_[0]); }
  double bar() const {
    return std::min(best() + kFar, kept_.size() < request_.keep ? kInfinity : kept_.back());
  }

  Cell bounded(Cell cell) {
    Box box;
    cell.least = cell.total = 0;
    for (const Ratios* side : cell.sides) {
      box.low.push_back(log_of(side->low, request_.widest));
      box.high.push_back(log_of(side->high, request_.widest));
      cell.least += side->least;
      cell.total += side->total;
    }
    const auto enough = [&](double value, double bound) {
      bound = std::max(bound, cell.fit);
      return value - bound < 0.05 + (bound - fit_) / 32 || bound + cell.total > best() + kFar;
    };
    auto [near, bound] = descend(function_, box, cell.start, usual_, 12, enough);
    cell.start = std::move(near.at);
    cell.fit = box.low == box.high ? bound : std::max(cell.fit, bound);
    cell.least += cell.fit;
    cell.total += cell.fit;
    return cell;
  }

  void add(Cell cell, double Cell::* order) {
    if (!std::ranges::all_of(cell.sides, &Ratios::is_single)) {
      open_.push_back(std::move(cell));
      std::ranges::push_heap(open_, std::greater{}, order);
      return;
    }
    std::vector<Ratio> point;
    for (const Ratios* side : cell.sides) point.push_back(side->low);
    points_[point] = cell.least;
    kept_.insert(std::ranges::upper_bound(kept_, cell.least), cell.least);
    kept_.resize(std::min(kept_.size(), request_.keep));
  }

  void split(double Cell::* order, bool dive) {
    std::ranges::pop_heap(open_, std::greater{}, order);
    Cell cell = std::move(open_.back());
    open_.pop_back();
    for (size_t depth = 0; dive ? depth < kDeepestDive && !is_spent() : depth < 1; ++depth) {
      const auto coarse = [](const Ratios* side) {
        return side->is_single() ? UINT64_MAX : side->size();
      };
      const auto side = std::ranges::min_element(cell.sides, {}, coarse);
      if (side == cell.sides.end() || (*side)->is_single()) break;
      std::vector<Cell> parts;
      for (const Ratios* part : tree_.split(*side)) {
        *side = part;
        parts.push_back(bounded(cell));
      }
      std::swap(parts[0], *std::ranges::min_element(parts, {}, &Cell::least));
      add(std::move(parts[1]), order);
      add(std::move(parts[2]), order);
      cell = std::move(parts[0]);
    }
    add(std::move(cell), order);
  }

  Convex function_;
  const Request& request_;
  const Meter& meter_;
  const std::vector<Vector>& usual_;
  double end_ = 0, fit_;
  RatioTree tree_;
  std::vector<Cell> open_;  // a heap
  Points points_;
  Vector kept_;  // the least costs of points
};

std::vector<std::pair<double, std::vector<Ratio>>> by_cost(const Points& points) {
  std::vector<std::pair<double, std::vector<Ratio>>> sorted;
  for (const auto& [point, cost] : points) sorted.emplace_back(cost, point);
  std::ranges::sort(sorted);
  return sorted;
}

// Taylor's polynomial of the second degree.
Convex quadratic(const Tangent& centre, std::vector<Vector> rows, Meter& meter) {
  return [centre, rows = std::move(rows), &meter](const Vector& at) {
    meter.spend(static_cast<uint64_t>(kCallWork) + at.size() * at.size());
    Tangent here{at, centre.value, centre.slope};
    for (size_t i = 0; i < at.size(); ++i) {
      for (size_t j = 0; j < at.size(); ++j) {
        here.slope[i] += (rows[i][j] + rows[j][i]) / 2 * (at[j] - centre.at[j]);
      }
      here.value += (centre.slope[i] + here.slope[i]) / 2 * (at[i] - centre.at[i]);
    }
    return here;
  };
}

}  // namespace

Found search(Grid& grid, const Request& request, Poll poll) {
  Meter meter(poll);
  const Convex divergence = [&](const Vector& at) {
    meter.spend(static_cast<uint64_t>(kCallWork) + grid.work());
    Vector field;
    for (int ratio : request.ratio) field.push_back(ratio < 0 ? 0 : at[ratio]);
    Tangent here{at, request.n * grid.sum(field), Vector(at.size())};
    const Vector means = grid.means();
    for (size_t i = 0; i < field.size(); ++i) {
      here.value -= field[i] * request.sums[i];
      if (request.ratio[i] >= 0)
        here.slope[request.ratio[i]] += request.n * means[i] - request.sums[i];
    }
    return here;
  };
  const auto size = static_cast<size_t>(std::ranges::max(request.ratio) + 1);
  const Box whole{Vector(size, -request.widest), Vector(size, request.widest)};
  const double rounding = 1e-13 * request.n * static_cast<double>(grid.pixels());
  const auto close = [&](double value, double bound) { return value - bound < 1e-3 + rounding; };
  const auto [centre, fit] = descend(divergence, whole, Vector(size), {}, 60, close);
  const std::vector<Vector> rows = curvature(divergence, centre, whole);

  BranchAndBound exact(divergence, request, meter, centre.at, rows, fit);
  const bool proved = exact.find();
  if (proved && request.weigh) exact.weigh();
  Points points = exact.points();
  Found found{{}, kInfinity, kInfinity, kInfinity, fit - rounding};
  for (const Cell& cell : exact.open()) {
    found.floor = std::min(found.floor, cell.least - rounding);
    double& part = proved ? found.examined : found.rest;
    part = -log_add(-part, rounding - cell.total);
  }
  if (!proved) {
    // Where the transfer matrix is slow, a quadratic stands in for it and proposes fields.
    const Convex model = quadratic(centre, rows, meter);
    BranchAndBound rough(model, request, meter, centre.at, rows, fit);
    rough.find();
    auto proposed = by_cost(rough.points());
    proposed.resize(std::min(proposed.size(), 4 * request.keep));
    for (const auto& [cost, point] : proposed) {
      Vector at;
      for (Ratio ratio : point) at.push_back(log_of(ratio, request.widest));
      points.try_emplace(point, cost - model(at).value + divergence(at).value);
    }
  }
  found.best = by_cost(points);
  for (const auto& [cost, point] : found.best) found.examined = -log_add(-found.examined, -cost);
  if (found.best.size() > request.keep) {
    found.floor = std::min(found.floor, found.best[request.keep].first);
    found.best.resize(request.keep);
  }
  return found;
}

}  // namespace pyident::fields
