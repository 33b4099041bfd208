// A hash table from a context and a symbol to a value, which may lie over another that is shared.
#pragma once

#include <cstdint>
#include <vector>

namespace pyident::contexts {

inline uint64_t key_of(uint32_t context, int32_t symbol) {
  return uint64_t{context} << 32 | static_cast<uint32_t>(symbol);
}

template <typename Value>
class Table {
 public:
  // Reads fall through to `below`, which is never written.
  explicit Table(const Table* below) : below_(below), slots_(8) {}

  const Value* find(uint64_t key) const {
    if (size_) {
      const Slot& slot = slots_[place(key)];
      if (slot.key == key) return &slot.value;
    }
    return below_ ? below_->find(key) : nullptr;
  }

  // The value to change, zero if it is new. The next call may move it.
  Value& own(uint64_t key) {
    if (4 * size_ >= 3 * slots_.size()) reserve(2 * size_);
    Slot& slot = slots_[place(key)];
    if (slot.key != key) {
      const Value* old = below_ ? below_->find(key) : nullptr;
      slot = {key, old ? *old : Value{}};
      ++size_;
    }
    return slot.value;
  }

  void reserve(size_t values) {
    if (4 * values < 3 * slots_.size()) return;
    std::vector<Slot> old(values * 4 / 3 + 8);
    old.swap(slots_);
    for (const Slot& slot : old) {
      if (slot.key != kFree) slots_[place(slot.key)] = slot;
    }
  }

 private:
  static constexpr uint64_t kFree = UINT64_MAX;

  struct Slot {
    uint64_t key = kFree;
    Value value{};
  };

  size_t place(uint64_t key) const {
    uint64_t hash = key * 0x9E3779B97F4A7C15;
    hash = (hash ^ hash >> 32) * 0xD6E8FEB86659FD93;
    size_t i = (hash >> 32) * slots_.size() >> 32;
    while (slots_[i].key != key && slots_[i].key != kFree) i = i + 1 < slots_.size() ? i + 1 : 0;
    return i;
  }

  const Table* below_;
  std::vector<Slot> slots_;
  size_t size_ = 0;
};

}  // namespace pyident::contexts
