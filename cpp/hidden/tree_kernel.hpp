// The pass over a prefix tree, for the instruction set that PYIDENT_SET names.
#pragma once

#include "hidden/pass.hpp"

#if defined(__SSE2__)
#include <immintrin.h>
#endif

#define PYIDENT_INLINE __attribute__((always_inline)) inline
#define PYIDENT_EACH(p, count) _Pragma("GCC unroll 24") for (int p = 0; p < (count); ++p)

namespace pyident::hidden::PYIDENT_SET {
namespace {

#if defined(__AVX512F__)
constexpr int kFloats = 16;
#elif defined(__AVX2__)
constexpr int kFloats = 8;
#else
constexpr int kFloats = 4;
#endif
constexpr int kGroup = kLanes / kFloats;

typedef float Floats __attribute__((vector_size(4 * kFloats), may_alias));
typedef float Four __attribute__((vector_size(16), may_alias));

PYIDENT_INLINE Floats* parts(float* row) { return reinterpret_cast<Floats*>(row); }
PYIDENT_INLINE const Floats* parts(const float* row) {
  return reinterpret_cast<const Floats*>(row);
}

// A bit for each lane that is above the bound.
PYIDENT_INLINE uint32_t above(Floats x, float bound) {
#if defined(__AVX512F__)
  return _mm512_cmp_ps_mask(x, _mm512_set1_ps(bound), _CMP_GT_OQ);
#elif defined(__AVX2__)
  return _mm256_movemask_ps(_mm256_cmp_ps(x, _mm256_set1_ps(bound), _CMP_GT_OQ));
#elif defined(__SSE2__)
  return _mm_movemask_ps(_mm_cmpgt_ps(x, _mm_set1_ps(bound)));
#else
  return (x[0] > bound) | (x[1] > bound) << 1 | (x[2] > bound) << 2 | (x[3] > bound) << 3;
#endif
}

// The sum of all entries, added in an order that does not depend on the registers' width.
template <int kParts>
PYIDENT_INLINE float total(const Floats* row) {
  Floats lanes[kGroup];
  PYIDENT_EACH(p, kGroup) lanes[p] = row[p];
  PYIDENT_EACH(p, kParts - kGroup) lanes[p % kGroup] += row[kGroup + p];
  const Four* fours = reinterpret_cast<const Four*>(lanes);
  const Four four = (fours[0] + fours[2]) + (fours[1] + fours[3]);
  return (four[0] + four[2]) + (four[1] + four[3]);
}

template <int K>
struct TreeSteps {
  static constexpr int kParts = K / kFloats;
  using Level = TreePass::Level;

  // Makes `row` the level's forward vector: scaled to sum to 1, and without its small entries.
  static PYIDENT_INLINE void settle(const Floats* row, float least, Level& level) {
    const float inverse = level.inverse = 1 / total<kParts>(row);
    uint64_t masks[2] = {};
    PYIDENT_EACH(p, kParts) {
      const Floats scaled = row[p] * inverse;
      parts(level.forward)[p] = scaled > least ? scaled : Floats{};
      parts(level.backward)[p] = Floats{};
      masks[p * kFloats / 64] |= uint64_t{above(scaled, least)} << p * kFloats % 64;
    }
    int actives = 0;
    PYIDENT_EACH(half, (K + 63) / 64) {
      for (uint64_t mask = masks[half]; mask; mask &= mask - 1) {
        level.active[actives++] = static_cast<uint8_t>(64 * half + __builtin_ctzll(mask));
      }
    }
    level.actives = actives;
  }

  static PYIDENT_INLINE void enter(const TreePass& pass, const Node& node) {
    const Level& parent = pass.levels[node.depth - 1];
    Level& level = pass.levels[node.depth];
    const float* matrix = pass.matrices + (pass.emissions ? 0 : int64_t{node.token} * K * K);
    Floats row[kParts] = {};
    for (int a = 0; a < parent.actives; ++a) {
      const int i = parent.active[a];
      PYIDENT_EACH(p, kParts) row[p] += parts(matrix + i * K)[p] * parent.forward[i];
    }
    if (pass.emissions) {
      PYIDENT_EACH(p, kParts) row[p] *= parts(pass.emissions + node.token * K)[p];
    }
    settle(row, pass.least, level);
    level.token = node.token;
    level.weight = node.count;
    if (node.count) {
      for (int a = 0; a < level.actives; ++a) level.backward[level.active[a]] = node.count;
    }
  }

  // Hands a node's backward vector to its parent. Returns its part of log2 of the likelihood.
  static PYIDENT_INLINE double leave(const TreePass& pass, int depth) {
    const Level& level = pass.levels[depth];
    Level& parent = pass.levels[depth - 1];
    Floats weights[kParts];
    PYIDENT_EACH(p, kParts) weights[p] = parts(level.backward)[p];
    if (pass.emissions) {
      PYIDENT_EACH(p, kParts) {
        parts(pass.emitted + level.token * K)[p] += weights[p] * parts(level.forward)[p];
        weights[p] *= parts(pass.emissions + level.token * K)[p];
      }
    }
    PYIDENT_EACH(p, kParts) weights[p] *= level.inverse;
    const int64_t at = pass.emissions ? 0 : int64_t{level.token} * K * K;
    for (int a = 0, actives = parent.actives; a < actives; ++a) {
      const int i = parent.active[a];
      const float share = parent.forward[i];
      Floats products[kParts];
      PYIDENT_EACH(p, kParts) {
        products[p] = parts(pass.matrices + at + i * K)[p] * weights[p];
        parts(pass.gradients + at + i * K)[p] += weights[p] * share;
      }
      parent.backward[i] += total<kParts>(products);
    }
    parent.weight += level.weight;
    *pass.work += parent.actives;
    return -level.weight * __builtin_log2f(level.inverse);
  }

  // The pass is copied, so that its pointers stay in registers across the stores.
  static double run(const TreePass pass) {
    settle(parts(pass.start), 0, pass.levels[0]);
    pass.levels[0].weight = 0;
    double log2 = 0;
    int depth = 0;
    for (int64_t n = 0; n <= pass.length; ++n) {
      const int next = n < pass.length ? pass.nodes[n].depth : 1;
      for (; depth >= next; --depth) log2 += leave(pass, depth);
      if (n < pass.length) enter(pass, pass.nodes[n]);
      depth = next;
    }
    PYIDENT_EACH(p, kParts) parts(pass.start_gradient)[p] += parts(pass.levels[0].backward)[p];
    return log2;
  }
};

double over_tree(const TreePass& pass) {
  switch (pass.size) {
    case 16:
      return TreeSteps<16>::run(pass);
    case 32:
      return TreeSteps<32>::run(pass);
    case 48:
      return TreeSteps<48>::run(pass);
    case 64:
      return TreeSteps<64>::run(pass);
    case 80:
      return TreeSteps<80>::run(pass);
    default:
      return TreeSteps<kMostLanes>::run(pass);
  }
}

}  // namespace
}  // namespace pyident::hidden::PYIDENT_SET
