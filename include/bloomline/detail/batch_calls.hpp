// Not public: the entry points of lib/batch, and the inline paths for one key and short batches.
#pragma once

#include "bloomline/column.hpp"
#include "bloomline/detail/word_probe.hpp"

namespace bloomline::detail {

// The output of a batch check.
struct ResultSpan {
  enum class Format : std::uint8_t { bitmap, bools, row_indices };

  Format format;
  void* data;
  std::size_t size;  // In elements.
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
BLOOMLINE_API void add_column_concurrent(const FilterStorage& filter, const ColumnData& column);
BLOOMLINE_API std::size_t check_and_add_column_concurrent(const FilterStorage& filter,
                                                          const ColumnData& column,
                                                          std::span<std::uint8_t> bitmap);
BLOOMLINE_API bool check_hash_concurrent(const FilterData& filter, std::uint64_t hash) noexcept;
BLOOMLINE_API bool check_and_add_hash_concurrent(const FilterStorage& filter,
                                                 std::uint64_t hash) noexcept;

// The FilterData of each element of an array of filters or views.
struct FilterList {
  const FilterData* first;
  std::size_t stride;  // In bytes.
  std::size_t count;

  const FilterData& operator[](std::size_t index) const noexcept {
    return *reinterpret_cast<const FilterData*>(reinterpret_cast<const std::byte*>(first) +
                                                index * stride);
  }
};

template <class R>
FilterList make_filter_list(const R& filters) noexcept {
  const std::size_t count = std::ranges::size(filters);
  return {count == 0 ? nullptr : &Access::get_data(*std::ranges::data(filters)),
          sizeof(std::ranges::range_value_t<R>), count};
}

BLOOMLINE_API std::size_t check_hash_in_filters(const FilterList& filters, std::uint64_t hash,
                                                std::span<std::uint8_t> bitmap);
BLOOMLINE_API std::size_t check_column_in_filters(const FilterList& filters,
                                                  const ColumnData& column,
                                                  std::span<std::uint8_t> bitmaps);

inline bool check_hash(const FilterData& filter, std::uint64_t hash) noexcept {
  return filter.format == BlockFormat::register_blocked ? check_word(filter, hash)
                                                        : filter.kernels->check_one(filter, hash);
}

inline void add_hash(const FilterData& filter, std::uint64_t hash) noexcept {
  if (filter.format == BlockFormat::register_blocked) {
    add_word(filter, hash);
  } else {
    filter.kernels->add_one(filter, hash);
  }
}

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

// Returns use(hashes) for a short batch. 64-bit integers are their own hashes.
template <KeyRange R, class Use>
auto apply_to_short_hashes(const R& keys, Use use) noexcept {
  using T = std::ranges::range_value_t<R>;
  if constexpr (IntegerKey<T> && sizeof(T) == 8) {
    return use(std::ranges::data(keys));
  } else {
    std::array<std::uint64_t, kMaxShortBatchSize> hashes;
    for (std::size_t i = 0; i < std::ranges::size(keys); ++i) hashes[i] = hash(load_key(keys, i));
    return use(hashes.data());
  }
}

// These two take 1 to kMaxShortBatchSize keys. Bit i is the result for key i.
template <KeyRange R>
std::uint32_t check_short_batch(const FilterData& filter, const R& keys) noexcept {
  const std::size_t count = std::ranges::size(keys);
  if (count == 1) return check_hash(filter, hash(load_key(keys, 0)));
  return apply_to_short_hashes(
      keys, [&](const void* hashes) { return filter.kernels->check_short(filter, hashes, count); });
}

template <KeyRange R>
void add_short_batch(const FilterData& filter, const R& keys) noexcept {
  const std::size_t count = std::ranges::size(keys);
  if (count == 1) {
    add_hash(filter, hash(load_key(keys, 0)));
  } else {
    apply_to_short_hashes(
        keys, [&](const void* hashes) { filter.kernels->add_short(filter, hashes, count); });
  }
}

}  // namespace bloomline::detail
