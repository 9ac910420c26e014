// The decisions and the memory of one random test case.
#pragma once

#include <arrow_array.hpp>
#include <keys.hpp>
#include <memory.hpp>
#include <memory>

namespace test {

class Generator {
 public:
  // The bytes of `script` decide the first choices, so that a fuzzer can steer them. Only one
  // generator may exist at a time.
  explicit Generator(std::uint64_t seed, std::span<const std::uint8_t> script = {})
      : random(seed), script_(script) {}

  // Returns a number below `count`.
  std::size_t choose_index(std::size_t count) {
    std::size_t value = 0;
    for (std::size_t range = 1; range < count; range *= 256) {
      if (script_.empty()) return random() % count;
      value = 256 * value + script_.front();
      script_ = script_.subspan(1);
    }
    return value % count;
  }

  bool choose_one_in(std::size_t count) { return choose_index(count) == 0; }

  template <class T>
  T choose_from(std::initializer_list<T> choices) {
    return choices.begin()[choose_index(choices.size())];
  }

  // Returns elements that follow a guard page, precede one, or are not aligned. They hold
  // arbitrary bytes, and live as long as the generator.
  template <class T>
  std::span<T> allocate(std::size_t count) {
    GuardPageBuffer& buffer = acquire_buffer();
    const std::size_t placement = random() % 4;
    if (placement == 0) return buffer.get_head<T>(count);
    // Strings and slices are C++ objects, so they stay aligned.
    const bool is_aligned = placement != 1 || (std::is_class_v<T> && alignof(T) == 8);
    const std::size_t padding = is_aligned ? 0 : 1 + random() % 7;
    return {reinterpret_cast<T*>(buffer.get_tail<std::byte>(count * sizeof(T) + padding).data()),
            count};
  }

  template <class Range>
  auto store(const Range& values) {
    using T = std::ranges::range_value_t<Range>;
    const std::span<T> stored = allocate<T>(values.size());
    void* const destination = stored.data();
    if (!values.empty()) std::memcpy(destination, values.data(), stored.size_bytes());
    return std::span<const T>(stored);
  }

  // Stores `bits` as a bitmap, with random bits before `bit_offset` and after the end.
  std::span<const std::uint8_t> store_bitmap(const std::vector<bool>& bits,
                                             std::size_t bit_offset) {
    std::vector<std::uint8_t> bitmap = make_bitmap(bit_offset + bits.size());
    for (std::uint8_t& byte : bitmap) byte = static_cast<std::uint8_t>(random());
    for (std::size_t i = 0; i < bits.size(); ++i) set_bit(bitmap, bit_offset + i, bits[i]);
    return store(bitmap);
  }

  Random random;  // For the contents, which the script does not decide.
  ArrowProducer arrow;
  std::deque<std::vector<std::string>> string_arrays;
  std::string description;  // The choices so far, for the report of a failure.

 private:
  GuardPageBuffer& acquire_buffer() {
    static std::deque<GuardPageBuffer> buffers;  // Mapping them for each case would dominate.
    if (buffer_count_ == buffers.size()) buffers.emplace_back();
    return buffers[buffer_count_++];
  }

  std::span<const std::uint8_t> script_;
  std::size_t buffer_count_ = 0;
};

}  // namespace test
