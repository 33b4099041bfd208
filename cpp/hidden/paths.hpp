// What a given model with hidden states says about some runs or strings.
//
// Unlike the fitter, these tell zero from tiny: a state may trail by any number of bits, and still
// be the only one that can write a later symbol.
#pragma once

#include <cstdint>
#include <span>

#include "numeric/special.hpp"

namespace pyident::hidden {

struct Problem {
  size_t states, symbols;
  std::span<const double> log2;    // of the model, laid out as in fitter.hpp
  std::span<const int32_t> codes;  // -1 is a symbol that the model lacks
  std::span<const int64_t> ends;
};

enum class Beliefs { kNone, kBefore, kGivenAll };

// Each symbol's surprisal in bits, which is infinite from an impossible one to the end of its run.
// `beliefs` gets the distribution of the state that writes each symbol, given the symbols before it
// or the whole run. It is zero where those are impossible.
void filter(const Problem& problem, Beliefs wanted, std::span<double> surprisals,
            std::span<double> beliefs, Poll poll);

// The likeliest states (Viterbi). Returns false if a run is impossible.
bool decode(const Problem& problem, std::span<int32_t> path, Poll poll);

// A nondeterministic automaton. Its edges are sorted by token, and then by the state they leave.
struct Automaton {
  std::span<const double> log2_start;
  std::span<const int64_t> ends;  // of the edges of each token and state
  std::span<const int32_t> targets;
  std::span<const double> log2;
};

// log2 of the total probability of the paths that write each string.
void score(const Automaton& automaton, std::span<const int32_t> codes,
           std::span<const int64_t> ends, std::span<double> log2, Poll poll);

}  // namespace pyident::hidden
