#include "contexts/tree.hpp"

#include <algorithm>
#include <bit>

namespace pyident::contexts {

namespace {

constexpr uint64_t kRoot = UINT64_MAX - 1;

uint32_t width(uint64_t n) { return static_cast<uint32_t>(std::bit_width(n)); }

// 0, 1 and 2 for one, two and three; then one more for each doubling.
uint32_t scale(uint64_t n, uint32_t most) {
  return std::min(n < 4 ? static_cast<uint32_t>(n) - 1 : width(n), most);
}

uint32_t depth_class(uint32_t depth) {
  return depth < 12 ? depth : 12 + (depth >= 16) + (depth >= 24) + (depth >= kDepth);
}

}  // namespace

SuffixTree::SuffixTree(int32_t symbols, bool ordered, size_t expected)
    : shared_(nullptr),
      symbols_(symbols),
      ordered_(ordered),
      offset_(0),
      nodes_(nullptr),
      cells_(nullptr) {
  nodes_.reserve(expected);
  cells_.reserve(expected / 2);
}

SuffixTree::SuffixTree(const SuffixTree* shared)
    : shared_(shared),
      symbols_(shared->symbols_),
      ordered_(shared->ordered_),
      offset_(shared->size()),
      nodes_(&shared->nodes_),
      cells_(&shared->cells_) {}

void SuffixTree::start() {
  start_ = size();
  text_.push_back(symbols_);
  locate();
}

void SuffixTree::advance(int32_t symbol, double times) {
  if (times > 0) learn(symbol, times);
  text_.push_back(symbol);
  locate();
}

uint32_t SuffixTree::reach() const {
  return static_cast<uint32_t>(std::min<size_t>(size() - start_, kDepth));
}

void SuffixTree::locate() {
  path_.clear();
  const int32_t* last = &text_.back();
  const uint32_t longest = reach();
  uint64_t key = kRoot;
  for (uint32_t depth = 0; const Node* node = nodes_.find(key); ++depth) {
    const uint32_t end = std::min<uint32_t>(node->depth, longest);
    while (depth < end && at(node->id / 2 - 1 - depth) == *(last - depth)) ++depth;
    path_.push_back({key, *node, depth});
    if (depth < node->depth || depth == longest) break;
    key = key_of(node->id, *(last - depth));
  }
}

void SuffixTree::learn(int32_t symbol, double times) {
  const auto here = static_cast<uint32_t>(size());
  const auto fresh = [&](uint32_t id, uint32_t depth) {
    return Node{times, id, 1, depth & 0xFF, 1, here, symbol, symbol};
  };
  uint64_t key;
  bool extended = true;
  if (path_.empty()) {
    nodes_.own(kRoot) = fresh(2 * here, 0);
    key = key_of(2 * here, text_.back());
  } else {
    Step& deepest = path_.back();
    if (deepest.depth < deepest.node.depth) split(deepest);
    extended = deepest.depth < reach();
    key = extended ? key_of(deepest.node.id, at(here - 1 - deepest.depth)) : 0;
  }
  if (extended) nodes_.own(key) = fresh(2 * here + 1, reach());
  for (size_t i = path_.size(); i--;) extended = count(path_[i], symbol, times, extended);
}

// Makes a node where the context leaves an edge. It has one child so far.
void SuffixTree::split(Step& step) {
  const Node child = step.node;
  const auto id = static_cast<uint32_t>(2 * size());
  nodes_.own(key_of(id, at(child.id / 2 - 1 - step.depth))) = child;
  for (int32_t symbol = child.distinct > 1 ? child.first : -1; symbol >= 0;) {
    const Cell copy = cell(step, symbol);
    cells_.own(key_of(id, symbol)) = copy;
    symbol = copy.next;
  }
  step.node.id = id;
  step.node.depth = step.depth & 0xFF;
  step.node.extensions = child.distinct;
}

// Counts the symbol, which is new to a child if `extended`. Returns whether it is new here too.
bool SuffixTree::count(Step& step, int32_t symbol, double times, bool extended) {
  Node& node = step.node;
  bool is_new = false;
  if (node.distinct > 1 || node.first != symbol) {
    if (node.distinct == 1) {
      cells_.own(key_of(node.id, node.first)) = {node.total, node.extensions, -1};
    }
    Cell& own = cells_.own(key_of(node.id, symbol));
    if ((is_new = own.extensions == 0)) {
      own.next = node.first;
      node.first = symbol;
      ++node.distinct;
    }
    own.count += times;
    own.extensions += extended || is_new;
  }
  node.total += times;
  node.extensions += extended || is_new;
  node.latest = symbol;
  node.when = static_cast<uint32_t>(size());
  nodes_.own(step.key) = node;
  return is_new;
}

SuffixTree::Cell SuffixTree::cell(const Step& step, int32_t symbol) const {
  const Node& node = step.node;
  Cell found{};
  if (node.distinct == 1) {
    if (node.first == symbol) found = {node.total, node.extensions, -1};
  } else if (const Cell* stored = cells_.find(key_of(node.id, symbol))) {
    found = *stored;
  }
  if (step.depth < node.depth) found.extensions = found.extensions > 0;
  return found;
}

std::array<double, kOwnTerms> SuffixTree::terms(const Step& step, int32_t symbol,
                                                const Cell& found) const {
  if (!found.extensions) return {};
  return {1, found.extensions - 1.0, found.count - found.extensions,
          ordered_ && symbol == step.node.latest ? 1.0 : 0.0};
}

Level<double> SuffixTree::level(size_t i, int32_t symbol) const {
  const Step& step = path_[i];
  const Node& node = step.node;
  const Step* parent = i ? &path_[i - 1] : nullptr;
  const bool within = step.depth < node.depth;
  const uint32_t sure = node.distinct == 1, variety = scale(node.distinct, 6);
  const uint32_t place = i + 1 < path_.size() ? 0 : within ? 2 : node.id % 2 ? 3 : 1;
  const uint32_t age = std::min(width(size() - node.when) / 2, 11u);
  const uint32_t agrees = parent && parent->node.latest == node.latest;
  const std::array<uint32_t, kGroups.size()> own = {
      0,
      sure * 16 + depth_class(step.depth),
      variety * 16 + scale(static_cast<uint64_t>(std::min(node.total, 1e9)), 15),
      place * 6 + scale(parent ? step.depth - parent->depth : 1, 5),
      (parent ? scale(parent->node.distinct, 6) : 7) * 7 + variety,
      (sure * 4 + scale(path_.back().node.distinct, 3)) * 5 + scale(path_.size() - i, 4),
      ordered_ ? (sure * 2 + agrees) * 12 + age : 0};
  Level<double> found{};
  for (uint32_t group = 0, first = 0; group < own.size(); first += kGroups[group++]) {
    found.classes[group] = static_cast<uint16_t>(first + own[group]);
  }
  const double distinct = node.distinct, extensions = within ? distinct : node.extensions;
  found.all = {distinct, extensions - distinct, node.total - extensions, ordered_ ? 1.0 : 0.0, 1,
               distinct};
  if (symbol >= 0) found.own = terms(step, symbol, cell(step, symbol));
  return found;
}

// Visits the symbols of a context with their weights, until `visit` returns true.
template <typename Visit>
void SuffixTree::each_weight(const Step& step, const Terms& weights, Visit visit) const {
  for (int32_t symbol = step.node.first; symbol >= 0;) {
    const Cell found = cell(step, symbol);
    if (visit(symbol, own_weight(weights, terms(step, symbol, found).data()))) return;
    symbol = found.next;
  }
}

std::vector<double> SuffixTree::row(std::span<const double> factors) const {
  std::vector<double> sums(symbols_);
  double left = 1;
  for (size_t i = path_.size(); i--;) {
    const Level<double> here = level(i, -1);
    const Terms weights = weights_of(here.classes, factors);
    const double escape = escape_weight(weights, here);
    left /= own_weight(weights, here.all.data()) + escape;
    each_weight(path_[i], weights, [&](int32_t symbol, double weight) {
      sums[symbol] += left * weight;
      return false;
    });
    left *= escape;
  }
  for (double& sum : sums) sum += left / symbols_ + kFloor;
  return sums;
}

int32_t SuffixTree::draw(double uniform, std::span<const double> factors) const {
  for (size_t i = path_.size(); i--;) {
    const Level<double> here = level(i, -1);
    const Terms weights = weights_of(here.classes, factors);
    const double own = own_weight(weights, here.all.data()), escape = escape_weight(weights, here);
    double point = uniform * (own + escape);
    if (point < own) {
      int32_t picked = 0;
      each_weight(path_[i], weights, [&](int32_t symbol, double weight) {
        picked = symbol;
        return (point -= weight) < 0;
      });
      return picked;
    }
    uniform = std::min((point - own) / escape, 1.0);
  }
  return std::min(static_cast<int32_t>(uniform * symbols_), symbols_ - 1);
}

}  // namespace pyident::contexts
