// Not public: the entry points of lib/batch, and the inline path for short batches.
#pragma once

#include "bloomline/column.hpp"
#include "bloomline/detail/key_calls.hpp"

namespace bloomline::detail {

// The output of a batch check.
struct ResultSpan {
  enum class Format : std::uint8_t { bitmap, bools, row_indices };

  Format format;
  void* data;
  std::size_t size;            // In elements.
  bool is_concurrent = false;  // Whether the name of the call, for errors, ends in _concurrent.
};

BLOOMLINE_API std::size_t check_column(const FilterData& filter, const ColumnData& column,
                                       const ResultSpan& results, std::span<std::byte> scratch);
BLOOMLINE_API void add_column(const FilterData& filter, const ColumnData& column,
                              std::span<std::byte> scratch);
BLOOMLINE_API std::size_t check_and_add_column(const FilterData& filter, const ColumnData& column,
                                               std::span<std::uint8_t> bitmap);
BLOOMLINE_API bool check_and_add_hash(const FilterData& filter, std::uint64_t hash) noexcept;
BLOOMLINE_API std::size_t remove_column(const FilterData& filter, const ColumnData& column);
BLOOMLINE_API bool remove_hash(const FilterData& filter, std::uint64_t hash) noexcept;

BLOOMLINE_API std::size_t check_column_concurrent(const FilterData& filter,
                                                  const ColumnData& column,
                                                  const ResultSpan& results);
BLOOMLINE_API void add_column_concurrent(const FilterData& filter, const ColumnData& column);
BLOOMLINE_API std::size_t check_and_add_column_concurrent(const FilterData& filter,
                                                          const ColumnData& column,
                                                          std::span<std::uint8_t> bitmap);
BLOOMLINE_API bool check_hash_concurrent(const FilterData& filter, std::uint64_t hash) noexcept;
BLOOMLINE_API bool check_and_add_hash_concurrent(const FilterData& filter,
                                                 std::uint64_t hash) noexcept;

BLOOMLINE_API std::size_t check_column_in_filters(const FilterList& filters,
                                                  const ColumnData& column,
                                                  std::span<std::uint8_t> bitmaps);

// Numbers are copied out, because a range may hold them at any alignment.
template <KeyRange R>
decltype(auto) load_key(const R& keys, std::size_t index) noexcept {
  using T = std::ranges::range_value_t<R>;
  if constexpr (std::is_class_v<T>) {
    return std::ranges::data(keys)[index];
  } else {
    T key;
    const void* const address = std::ranges::data(keys) + index;
    std::memcpy(&key, address, sizeof key);
    return key;
  }
}

// The short-batch rule: a range of up to this many keys is hashed inline and passed straight to the
// kernel, because the fixed cost of a Column and of the driver would dominate.
inline constexpr std::size_t kMaxShortBatchSize = 15;

// Returns whether `keys` are a short batch for a filter of `Data`, and if so calls
// callback(filter, hashes).
template <class Data, Batch Keys, class Callback>
bool try_short_batch([[maybe_unused]] const Data& data, [[maybe_unused]] const Keys& keys,
                     [[maybe_unused]] Callback callback) {
  if constexpr (std::derived_from<Data, FilterData> && KeyRange<Keys>) {
    using T = std::ranges::range_value_t<Keys>;
    const std::size_t count = std::ranges::size(keys);
    if (count == 0 || count > kMaxShortBatchSize) return false;
    if constexpr (IntegerKey<T> && sizeof(T) == 8) {
      callback(data, HashSpan{std::ranges::data(keys), count});
    } else {
      std::array<std::uint64_t, kMaxShortBatchSize> hashes;
      for (std::size_t i = 0; i < count; ++i) hashes[i] = hash(load_key(keys, i));
      callback(data, HashSpan{hashes.data(), count});
    }
    return true;
  } else {
    return false;
  }
}

}  // namespace bloomline::detail
