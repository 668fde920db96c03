// Randomness as a pure function of a key. Keys are derived from the seed, the
// step and the sample, so there is never a generator's state to save.

#ifndef QUINTET_DATA_RANDOM_H_
#define QUINTET_DATA_RANDOM_H_

#include <ATen/core/PhiloxRNGEngine.h>

#include <cstdint>
#include <numeric>
#include <string_view>
#include <utility>
#include <vector>

namespace quintet {

// 64-bit FNV-1a. Unlike absl::Hash, it is the same in every process.
constexpr uint64_t HashName(std::string_view name) {
  uint64_t hash = 0xCBF29CE484222325;
  for (const char byte : name)
    hash = (hash ^ static_cast<uint8_t>(byte)) * 0x100000001B3;
  return hash;
}

// Output number `index` of the SplitMix64 sequence that starts at `key`.
constexpr uint64_t DeriveKey(uint64_t key, uint64_t index) {
  uint64_t mixed = key + (index + 1) * 0x9E3779B97F4A7C15;
  mixed = (mixed ^ (mixed >> 30)) * 0xBF58476D1CE4E5B9;
  mixed = (mixed ^ (mixed >> 27)) * 0x94D049BB133111EB;
  return mixed ^ (mixed >> 31);
}

constexpr uint64_t DeriveKey(uint64_t key, std::string_view name) {
  return DeriveKey(key, HashName(name));
}

// A stream of numbers for host code, such as augmentation.
class Random {
 public:
  Random(uint64_t key, std::string_view purpose)
      : engine_(key, HashName(purpose)) {}

  // On [0, 1).
  float Uniform() { return static_cast<float>(engine_() >> 8) * 0x1p-24f; }

  // On [0, bound).
  int64_t Below(int64_t bound) {
    const uint64_t high = engine_();
    return static_cast<int64_t>(
        (static_cast<unsigned __int128>(high << 32 | engine_()) * bound) >> 64);
  }

  // 0 to count - 1 in a random order.
  std::vector<int64_t> Permutation(int64_t count) {
    std::vector<int64_t> order(count);
    std::iota(order.begin(), order.end(), 0);
    for (int64_t i = count - 1; i > 0; --i)
      std::swap(order[i], order[Below(i + 1)]);
    return order;
  }

 private:
  at::Philox4_32 engine_;
};

}  // namespace quintet

#endif  // QUINTET_DATA_RANDOM_H_
