// Working memory that is kept between passes.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace pyident::hidden {

// At least `size` numbers that begin a cache line.
template <typename T>
T* aligned(std::vector<T>& memory, size_t size, bool zeroed) {
  memory.resize(std::max(memory.size(), size + 64 / sizeof(T)));
  T* first = memory.data() + -reinterpret_cast<uintptr_t>(memory.data()) % 64 / sizeof(T);
  if (zeroed) std::fill_n(first, size, T{});
  return first;
}

}  // namespace pyident::hidden
