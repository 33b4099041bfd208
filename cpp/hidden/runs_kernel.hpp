// The pass over runs, for the instruction set that PYIDENT_SET names.
#pragma once

#include "hidden/pass.hpp"

#define PYIDENT_INLINE __attribute__((always_inline)) inline
#define PYIDENT_UNROLL _Pragma("GCC unroll 16")

namespace pyident::hidden::PYIDENT_SET {
namespace {

#if defined(__AVX512F__)
constexpr int kWidest = 8;
#elif defined(__AVX2__)
constexpr int kWidest = 4;
#else
constexpr int kWidest = 2;
#endif

constexpr int kShift = 300;
constexpr double kSmall = 0x1p-300, kLarge = 0x1p300;

template <int kWidth>
struct Register {
  typedef double Type __attribute__((vector_size(8 * kWidth), aligned(8), may_alias));
};

// A number for each of K states, in as many registers as that takes.
template <int K>
struct Row {
  static constexpr int kStride = stride(K), kWidth = kStride < kWidest ? kStride : kWidest;
  static constexpr int kParts = (K + kWidth - 1) / kWidth;
  using Part = typename Register<kWidth>::Type;

  Part parts[kParts];

  static PYIDENT_INLINE Row load(const double* from) {
    Row row;
    PYIDENT_UNROLL
    for (int p = 0; p < kParts; ++p) row.parts[p] = reinterpret_cast<const Part*>(from)[p];
    return row;
  }

  PYIDENT_INLINE void store(double* to) const {
    PYIDENT_UNROLL
    for (int p = 0; p < kParts; ++p) reinterpret_cast<Part*>(to)[p] = parts[p];
  }

  PYIDENT_INLINE void add_to(double* to) const { (load(to) + *this).store(to); }

  PYIDENT_INLINE double operator[](int i) const { return parts[i / kWidth][i % kWidth]; }

  PYIDENT_INLINE Row operator+(Row other) const {
    PYIDENT_UNROLL
    for (int p = 0; p < kParts; ++p) other.parts[p] += parts[p];
    return other;
  }

  PYIDENT_INLINE Row operator*(double factor) const {
    Row row;
    PYIDENT_UNROLL
    for (int p = 0; p < kParts; ++p) row.parts[p] = parts[p] * factor;
    return row;
  }

  PYIDENT_INLINE double sum() const {
    double total = (*this)[0];
    PYIDENT_UNROLL
    for (int i = 1; i < K; ++i) total += (*this)[i];
    return total;
  }
};

// A vector times a matrix. The terms are added as a tree, since the next step waits for the sum.
template <int K, int kFirst = 0, int kCount = K, typename Vector>
PYIDENT_INLINE Row<K> times(const Vector& vector, const double* matrix) {
  if constexpr (kCount == 1) {
    return Row<K>::load(matrix + kFirst * Row<K>::kStride) * vector[kFirst];
  } else {
    return times<K, kFirst, kCount / 2>(vector, matrix) +
           times<K, kFirst + kCount / 2, kCount - kCount / 2>(vector, matrix);
  }
}

template <int K>
struct Steps {
  static constexpr int64_t kStride = Row<K>::kStride, kCells = K * kStride;

  // The pairs' matrices, each scaled until its largest row sums to between 1/2 and 1.
  static void multiply(const Pass& pass) {
    for (int token = 0; token < pass.tokens; ++token) {
      double* own = pass.matrices + token * kCells;
      pass.exponents[token] = 0;
      if (token >= pass.symbols) {
        const int32_t* parts = pass.parts + 2 * (token - pass.symbols);
        double most = 0;
        for (int i = 0; i < K; ++i) {
          const Row<K> row = times<K>(pass.matrices + parts[0] * kCells + i * kStride,
                                      pass.matrices + parts[1] * kCells);
          row.store(own + i * kStride);
          const double sum = row.sum();
          most = sum > most ? sum : most;
        }
        const int64_t shift = 1022 - (__builtin_bit_cast(int64_t, most) >> 52);
        const double scale = pass.scales[token] = __builtin_bit_cast(double, (1023 + shift) << 52);
        for (int i = 0; i < K; ++i)
          (Row<K>::load(own + i * kStride) * scale).store(own + i * kStride);
        pass.exponents[token] = pass.exponents[parts[0]] + pass.exponents[parts[1]] + shift;
      }
      double* transpose = pass.transposes + token * kCells;
      for (int i = 0; i < K; ++i) {
        for (int j = 0; j < K; ++j) transpose[j * kStride + i] = own[i * kStride + j];
      }
    }
  }

  // The pass is copied, so that its pointers stay in registers across the stores.
  static double sweep(const Pass pass, const int32_t* text, int64_t length) {
    Row<K> alpha = Row<K>::load(pass.start);
    int64_t exponent = 0;
    for (int64_t t = 0; t < length; ++t) {
      if (pass.gradients) alpha.store(pass.forward + t * kStride);
      alpha = times<K>(alpha, pass.matrices + text[t] * kCells);
      exponent += pass.exponents[text[t]];
      const bool small = alpha.sum() < kSmall;
      pass.rescaled[t] = small;
      if (__builtin_expect(small, 0)) {
        alpha = alpha * kLarge;
        exponent += kShift;
      }
    }
    if (pass.gradients) {
      // Scaled so that its product with the forward vector is always 1.
      double last[kStride] = {};
      for (int i = 0; i < K; ++i) last[i] = 1 / alpha.sum();
      Row<K> beta = Row<K>::load(last);
      for (int64_t t = length; t--;) {
        if (__builtin_expect(pass.rescaled[t], 0)) beta = beta * kLarge;
        const int64_t at = text[t] * kCells;
        PYIDENT_UNROLL
        for (int i = 0; i < K; ++i) {
          (beta * pass.forward[t * kStride + i]).add_to(pass.gradients + at + i * kStride);
        }
        beta = times<K>(beta, pass.transposes + at);
      }
      beta.add_to(pass.start_gradient);
    }
    return __builtin_log2(alpha.sum()) - static_cast<double>(exponent);
  }

  // The chain rule, from each pair back to its parts.
  static void unpair(const Pass& pass) {
    for (int token = pass.tokens - 1; token >= pass.symbols; --token) {
      const int32_t* parts = pass.parts + 2 * (token - pass.symbols);
      const int64_t left = parts[0] * kCells, right = parts[1] * kCells;
      const double *own = pass.gradients + token * kCells, scale = pass.scales[token];
      for (int64_t i = 0; i < kCells; i += kStride) {
        (times<K>(own + i, pass.transposes + right) * scale).add_to(pass.gradients + left + i);
        (times<K>(pass.transposes + left + i, own) * scale).add_to(pass.gradients + right + i);
      }
    }
  }

  static double run(const Pass& pass) {
    multiply(pass);
    double total = 0;
    for (int64_t r = 0, first = 0; r < pass.runs; first = pass.ends[r++]) {
      total += sweep(pass, pass.text + first, pass.ends[r] - first);
    }
    if (pass.gradients) unpair(pass);
    return total;
  }
};

double over_runs(const Pass& pass) {
  switch (pass.size) {
    case 2:
      return Steps<2>::run(pass);
    case 3:
      return Steps<3>::run(pass);
    case 4:
      return Steps<4>::run(pass);
    case 6:
      return Steps<6>::run(pass);
    case 8:
      return Steps<8>::run(pass);
    case 12:
      return Steps<12>::run(pass);
    default:
      return Steps<kMostStates>::run(pass);
  }
}

}  // namespace
}  // namespace pyident::hidden::PYIDENT_SET
