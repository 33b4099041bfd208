// The passes of forward-backward, as the versions for each instruction set share them. They are
// plain data, so that no inline function is compiled for two sets.
#pragma once

#include <cstdint>

namespace pyident::hidden {

inline constexpr int kMostStates = 16;

// The kernel has a version for these numbers of states. Others are padded with zeros.
constexpr int padded(int states) {
  return states <= 4 ? (states < 2 ? 2 : states) : states <= 6 ? 6 : (states + 3) / 4 * 4;
}

// The doubles in a row of a matrix.
constexpr int stride(int size) { return size <= 2 ? 2 : size <= 4 ? 4 : size <= 8 ? 8 : 16; }

// A pass over runs, in blocks. A token is a symbol, or a pair of earlier tokens. Its matrix holds
// the probability of writing it and going from one state to another, so a pair's matrix is the
// product of its parts' matrices.
struct Pass {
  int size;  // the padded number of states
  int symbols, tokens;
  const int32_t* parts;  // two for each token after the symbols
  const int32_t* text;
  const int64_t* ends;  // of the runs in the text
  int64_t runs;
  const double* start;

  // By token. The caller fills in the symbols' matrices. No entry between real states may be below
  // about 1e-40, which keeps every number in range.
  double *matrices, *transposes;
  double* scales;      // the power of two by which a pair's product was multiplied
  int64_t* exponents;  // log2 of all such factors in the token

  // If not null, these gain the derivatives of the ln likelihood by the matrices and the start.
  double *gradients, *start_gradient;
  double* forward;    // a row for each place in the longest run
  uint8_t* rescaled;  // a flag for each place in the longest run
};

inline constexpr int kLanes = 16, kMostLanes = 96;

// A step of a depth-first walk through the prefix tree of some strings.
struct Node {
  int32_t token, depth;  // the root has depth 0, and is not listed
  float count;           // of the strings that stop here
};

// A pass over a prefix tree. A token multiplies the forward vector by a matrix, and then, entry by
// entry, by its emissions. States whose share is then at most `least` are dropped.
struct TreePass {
  int size;  // the number of states, padded to a multiple of kLanes
  const Node* nodes;
  int64_t length;
  float least;
  const float* start;
  const float* matrices;   // one for each token, or one for all if there are emissions
  const float* emissions;  // by token, or null

  // These gain the derivatives of the ln likelihood by the matrices and the start, and the expected
  // uses of the emissions.
  float *gradients, *start_gradient, *emitted;
  struct alignas(64) Level {
    float forward[kMostLanes], backward[kMostLanes];
    uint8_t active[kMostLanes];
    int32_t actives, token;
    float inverse;  // of the token's probability
    double weight;  // of the strings through here
  }* levels;        // by depth
  int64_t* work;    // gains the rows of matrices that were read
};

// Each returns log2 of the likelihood. All versions add in the same order, so they agree exactly.
struct Kernel {
  double (*runs)(const Pass&);
  double (*tree)(const TreePass&);
};

namespace baseline {
extern const Kernel kKernel;
}
namespace avx2 {
extern const Kernel kKernel;
}
namespace avx512 {
extern const Kernel kKernel;
}

}  // namespace pyident::hidden
