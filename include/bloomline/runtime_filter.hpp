// The filter that a join's build side pushes into the scan of its probe side.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "bloomline/column.hpp"
#include "bloomline/detail/engine_spans.hpp"
#include "bloomline/options.hpp"

namespace bloomline {

namespace detail {
struct RuntimeFilterData;
}

/// The smallest and the largest key.
struct KeyBounds {
  std::int64_t min_key = 0;  ///< Inclusive.
  std::int64_t max_key = 0;  ///< Inclusive.

  /// Compares both fields.
  friend bool operator==(const KeyBounds&, const KeyBounds&) = default;
};

/// Excludes the rows and the ranges of a scan that cannot match a join's keys, and never one that
/// can. `FilterBuilder::build_runtime_filter` makes it, and chooses its form from the keys: empty,
/// an exact bitmap over the range of dense integers, a Bloom filter, or only their bounds.
///
/// A null row matches nothing, as `=` requires. In a column with `Nulls::pass` it matches if
/// `has_null()`, as `IS NOT DISTINCT FROM` requires.
///
/// A `bitmap` parameter is a contiguous range of `uint8_t` or `uint64_t`, low bit first. For n
/// results a call writes exactly the elements that hold n bits, with the unused bits zero. A `rows`
/// parameter is a contiguous range of `uint32_t` or `int32_t`.
///
/// It is immutable, and any number of threads may use it at once. Copies share its memory. A move
/// is a copy, so the source stays valid.
class BLOOMLINE_API RuntimeFilter {  // NOLINT(cppcoreguidelines-special-member-functions)
 public:
  /// Restores the filter that `serialize` wrote, into `memory` (see `Options::memory`). `applied`
  /// and the errors are those of `FilterView::open`.
  [[nodiscard]] static RuntimeFilter deserialize(Bytes bytes,
                                                 std::pmr::memory_resource* memory = nullptr,
                                                 KeyNormalization applied = {});

  /// Shares the memory of `other`.
  RuntimeFilter(const RuntimeFilter& other) = default;
  RuntimeFilter& operator=(const RuntimeFilter& other) = default;
  ~RuntimeFilter() = default;

  /// Returns whether the build side had no key other than null. An `=` join then needs no scan.
  [[nodiscard]] bool is_empty() const noexcept;

  /// Returns whether every key checks present, because the builder switched to pass-all. Unless it
  /// called `give_up`, the bounds still exclude ranges.
  [[nodiscard]] bool passes_all() const noexcept;

  /// Returns whether only the hashes of the keys check present: the filter is empty or a bitmap. A
  /// `RuntimeFilterProbe` still passes other rows while it is paused.
  [[nodiscard]] bool is_exact() const noexcept;

  /// Returns whether the build side had a row with a null, or may have had one after `give_up`.
  [[nodiscard]] bool has_null() const noexcept;

  /// Returns false only if `key` was never added.
  template <Key K>
  [[nodiscard]] bool check(const K& key) const noexcept {
    return check_hash(hash(key));
  }
  bool check(detail::MutableCharArray auto&&) const = delete;

  /// Sets bit i of `bitmap` if key i of `keys` may be present, and returns the number of hits.
  /// Throws if `bitmap` is too short.
  // NOLINTNEXTLINE(modernize-use-nodiscard): the bitmap is the result.
  std::size_t check_batch(const Column& keys, detail::BitmapSpan bitmap) const;

  /// Does what `Filter::select` does. With rows of `int32_t`, `keys` has at most 2^31 rows.
  [[nodiscard]] std::size_t select(const Column& keys, detail::RowSpan rows) const;

  /// Returns false only if no integer from `min_key` to `max_key`, inclusive, is a key. A range
  /// with `min_key > max_key` is invalid, and checks present unless the filter is empty. So does
  /// every range if the keys have several columns. For times and decimals, use `check_ranges`.
  [[nodiscard]] bool check_range(std::int64_t min_key, std::int64_t max_key) const noexcept;

  /// Checks the zone maps of a column. Sets bit i of `bitmap` if a value from `min_keys[i]` to
  /// `max_keys[i]`, inclusive, may be a key, and returns the number of set bits. It compares
  /// integers of up to 64 bits, and times of any unit. Unless the filter is empty, a range checks
  /// present if it has another type, a null bound, or its bounds reversed. All do if the keys have
  /// several columns, or if `min_keys` has `Nulls::pass` and `has_null()`. Throws if the sizes
  /// differ or `bitmap` is too short.
  // NOLINTNEXTLINE(modernize-use-nodiscard): the bitmap is the result.
  std::size_t check_ranges(const Column& min_keys, const Column& max_keys,
                           detail::BitmapSpan bitmap) const;

  /// Returns the bounds, for a `BETWEEN` predicate. It returns `std::nullopt` unless there are
  /// keys, and each was added as a boolean or as an integer of up to 64 bits that fits `int64_t`. A
  /// hash that you add yourself counts as such an integer.
  [[nodiscard]] std::optional<KeyBounds> get_bounds() const noexcept;

  /// Returns the distinct keys in ascending order, for an `IN` predicate. It returns `std::nullopt`
  /// if there are more than `max_count`, if they are not such integers as `get_bounds` requires, or
  /// if the filter does not hold them: a bitmap holds all, and a Bloom filter up to 1,024.
  [[nodiscard]] std::optional<std::vector<std::int64_t>> copy_keys(std::size_t max_count) const;

  /// Returns the size of the bitmap or of the Bloom filter's blocks, or 0 if there is neither.
  [[nodiscard]] std::size_t size_bytes() const noexcept;

  /// Returns `Options::key_kind`.
  [[nodiscard]] KeyKind key_kind() const noexcept;

  /// Returns `Options::key_normalization`.
  [[nodiscard]] KeyNormalization get_key_normalization() const noexcept;

  /// Returns the stored form. A bitmap or list of up to 1,024 keys takes at most 8 bytes for each,
  /// plus 40.
  [[nodiscard]] std::vector<std::byte> serialize() const;

  // For the library's own use.
  explicit RuntimeFilter(std::shared_ptr<const detail::RuntimeFilterData> data) noexcept
      : data_(std::move(data)) {}

 private:
  friend class RuntimeFilterProbe;

  [[nodiscard]] bool check_hash(std::uint64_t hash) const noexcept;

  std::shared_ptr<const detail::RuntimeFilterData> data_;
};

}  // namespace bloomline
