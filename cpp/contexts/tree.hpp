// The contexts of some sequences as a suffix tree, read from the latest symbol backwards.
// A path that does not branch is one node, so n symbols make at most 2n nodes.
#pragma once

#include <span>
#include <vector>

#include "contexts/level.hpp"
#include "contexts/table.hpp"

namespace pyident::contexts {

class SuffixTree {
 public:
  // If `ordered`, it matters which symbol was the latest in a context, and how long ago.
  SuffixTree(int32_t symbols, bool ordered, size_t expected);
  // A tree that starts as `shared`, and keeps what it learns to itself.
  explicit SuffixTree(const SuffixTree* shared);

  int32_t symbols() const { return symbols_; }
  bool ordered() const { return ordered_; }
  size_t size() const { return offset_ + text_.size(); }
  size_t levels() const { return path_.size(); }

  // Begins a sequence, whose contexts end with a mark for its start.
  void start();
  // Goes past a symbol, and counts it so many times: 0 learns nothing.
  void advance(int32_t symbol, double times);

  // A context of the next step, the shortest first, with the terms of `symbol` unless it is -1.
  Level<double> level(size_t i, int32_t symbol) const;
  std::vector<double> row(std::span<const double> factors) const;
  // The symbol that a uniform number in [0, 1) picks.
  int32_t draw(double uniform, std::span<const double> factors) const;

 private:
  struct Node {
    double total;
    uint32_t id;  // twice a position that has this context, and 1 for a leaf
    uint32_t distinct : 24, depth : 8;
    uint32_t extensions;  // the sum of those of its cells
    uint32_t when;        // the position of `latest`
    int32_t latest, first;
  };
  // A symbol after a context. A node with one symbol has no cells.
  struct Cell {
    double count;
    uint32_t extensions;  // Kneser and Ney's count: the children that it has followed; 1 in a leaf
    int32_t next;         // the cells of a node are a list, which ends with -1
  };
  struct Step {
    uint64_t key;
    Node node;
    uint32_t depth;  // less than the node's, if the context leaves the edge that leads there
  };

  int32_t at(size_t i) const { return i < offset_ ? shared_->text_[i] : text_[i - offset_]; }
  uint32_t reach() const;
  void locate();
  void learn(int32_t symbol, double times);
  void split(Step& step);
  bool count(Step& step, int32_t symbol, double times, bool extended);
  Cell cell(const Step& step, int32_t symbol) const;
  std::array<double, kOwnTerms> terms(const Step& step, int32_t symbol, const Cell& cell) const;
  template <typename Visit>
  void each_weight(const Step& step, const Terms& weights, Visit visit) const;

  const SuffixTree* shared_;
  int32_t symbols_;
  bool ordered_;
  size_t offset_, start_ = 0;
  std::vector<int32_t> text_;
  Table<Node> nodes_;  // by the parent and the first symbol of the edge
  Table<Cell> cells_;
  std::vector<Step> path_;  // the known contexts of the next step
};

}  // namespace pyident::contexts
