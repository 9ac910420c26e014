// The members that the filter classes share. The members are public, and the bases' names are not:
//
//   FilterBase                  ScalableFilter
//     FixedSizeFilterBase       ParquetColumnFilter and its view
//       NativeFilterBase        In native_filter_base.hpp, as are the next two
//         NativeViewBase        FilterView and CountingFilterView
//         NativeOwnerBase       Filter and CountingFilter
//
// `Data` is FilterData or FilterStorage, or the data of another class of filter. That class
// declares overloads of check_column, write_serialized and so on, which argument-dependent lookup
// finds.
#pragma once

#include <utility>

#include "bloomline/detail/batch_calls.hpp"
#include "bloomline/detail/filter_calls.hpp"
#include "bloomline/detail/format_calls.hpp"
#include "bloomline/error.hpp"
#include "bloomline/prepared_key.hpp"

namespace bloomline::detail {

// The batch checks and the stored form, which every filter and view has.
template <class Data>
class FilterBase {
 public:
  /// Sets bit i of `bitmap`, low bit first, if key i of `keys` may be present, and returns the
  /// number of hits. For n keys it writes exactly (n + 7) / 8 bytes, with the unused bits zero.
  /// Throws if `bitmap` is shorter.
  ///
  /// `scratch` is optional working memory. It helps only on a filter of 64 MiB or more, with more
  /// keys in the call than the filter has blocks. 10 bytes per key is best, and any size is safe.
  template <Batch Keys>
  // NOLINTNEXTLINE(modernize-use-nodiscard): the bitmap is the result.
  std::size_t check_batch(const Keys& keys, std::span<std::uint8_t> bitmap,
                          std::span<std::byte> scratch = {}) const {
    std::size_t hit_count = 0;
    const auto check_hashes = [&](const FilterData& filter, const HashSpan& hashes) {
      hit_count = filter.kernels->check(filter, hashes, bitmap.data());
    };
    // A bitmap that is too short reaches check_column, which throws.
    if (std::size(keys) <= 8 * bitmap.size() && try_short_batch(data_, keys, check_hashes)) {
      return hit_count;
    }
    // For FilterData, check_column is in lib/batch/driver.cpp.
    const auto& column = static_cast<const Column&>(keys);
    return check_column(data_, column.data(),
                        {ResultSpan::Format::bitmap, bitmap.data(), bitmap.size()}, scratch);
  }

  /// Writes 1 to `results[i]` if key i of `keys` may be present, else 0, and returns the number of
  /// hits. `results` is a contiguous range of `bool` or `uint8_t`. Throws if it is shorter than
  /// `keys`.
  template <Batch Keys, RangeOf<bool, std::uint8_t> Results>
  // NOLINTNEXTLINE(modernize-use-nodiscard,cppcoreguidelines-missing-std-forward)
  std::size_t check_batch_bools(const Keys& keys, Results& results) const {
    const auto& column = static_cast<const Column&>(keys);
    return check_column(
        data_, column.data(),
        {ResultSpan::Format::bools, std::ranges::data(results), std::ranges::size(results)}, {});
  }

  /// Takes `results` as a temporary span.
  template <Batch Keys, OneOf<bool, std::uint8_t> T, std::size_t kExtent>
  // NOLINTNEXTLINE(modernize-use-nodiscard): `results` is the result.
  std::size_t check_batch_bools(const Keys& keys, std::span<T, kExtent>&& results) const {
    return check_batch_bools(keys, results);
  }

  /// Writes the indices of the rows of `keys` that may be present to `rows`, in order, and returns
  /// how many. For n keys, the later entries up to n are overwritten. `rows` may be the same array
  /// as the selection of `keys`, or as keys that have no selection and no encoding. Throws if it
  /// is the array of keys that have either, if it has fewer than n entries, or if n exceeds 2^32.
  template <Batch Keys>
  [[nodiscard]] std::size_t select(const Keys& keys, std::span<std::uint32_t> rows) const {
    std::size_t hit_count = 0;
    // All keys are read before `rows` is written, because the two may be one array.
    const auto select_hashes = [&](const FilterData& filter, const HashSpan& hashes) {
      std::array<std::uint8_t, (kMaxShortBatchSize + 7) / 8> bitmap{};
      filter.kernels->check(filter, hashes, bitmap.data());
      for (std::uint32_t row = 0; row < hashes.count; ++row) {
        rows[hit_count] = row;
        hit_count += (std::size_t{bitmap[row / 8]} >> row % 8) & 1;
      }
    };
    if (std::size(keys) <= rows.size() && try_short_batch(data_, keys, select_hashes)) {
      return hit_count;
    }
    const auto& column = static_cast<const Column&>(keys);
    return check_column(data_, column.data(),
                        {ResultSpan::Format::row_indices, rows.data(), rows.size()}, {});
  }

  /// Returns the length of the stored form, in constant time.
  [[nodiscard]] std::size_t serialized_size() const noexcept { return get_serialized_size(data_); }

  /// Returns the stored form.
  [[nodiscard]] std::vector<std::byte> serialize() const {
    return copy_to_vector([this](ByteSink sink) { serialize_to(sink); }, serialized_size());
  }

  /// Writes the stored form to `buffer`, and returns its length. Throws if `buffer` is shorter.
  std::size_t serialize(std::span<std::byte> buffer) const {  // NOLINT(modernize-use-nodiscard)
    const std::size_t size = serialized_size();
    copy_to_buffer([this](ByteSink sink) { serialize_to(sink); }, size, buffer);
    return size;
  }

  /// Writes the stored form to `stream` without a copy, and flushes it. Throws `io` if it fails.
  void serialize(std::ostream& stream) const {
    copy_to_stream([this](ByteSink sink) { serialize_to(sink); }, serialized_size(), stream);
  }

  /// Passes the stored form to `write(Bytes)` in pieces, without a copy. Its exceptions propagate.
  void serialize_to(FunctionRef<void(Bytes)> write) const { write_serialized(data_, write); }

 protected:
  friend struct Access;
  explicit FilterBase(Data data) noexcept : data_(std::move(data)) {}

  Data data_;
};

// NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): the argument is always a member.
inline const FilterData& get_filter_data(const FilterData& data) noexcept { return data; }

// The description of a filter that is one array of blocks.
template <class Data>
class FixedSizeFilterBase : public FilterBase<Data> {
 public:
  /// Estimates the number of distinct keys, from all the blocks. For a full filter it is a lower
  /// bound. After a merge of unequal sizes, the smaller filter's keys count once for each time that
  /// its size goes into the larger, because they set that many bits.
  [[nodiscard]] std::uint64_t estimate_count() const noexcept {
    return estimate_key_count(get_filter());
  }

  /// Returns the probability that an absent key checks present, from all the blocks.
  [[nodiscard]] double estimate_fpr() const noexcept { return estimate_filter_fpr(get_filter()); }

  /// Returns the key count and FPR of the sizing call, if they are known. Copies, folds and storage
  /// keep them. After `for_bits_per_key` the FPR is the model's. It is empty after `with_bytes`,
  /// and for stored format version 1.
  [[nodiscard]] std::optional<SizingTarget> get_sizing_target() const noexcept {
    return get_filter().get_sizing_target();
  }

  /// Returns whether the FPR is above twice that of the sizing target, which means that the filter
  /// should be rebuilt larger. It may still reject most absent keys: `estimate_fpr()` tells. It
  /// reads at most 1,024 blocks. Without a sizing target it returns false, however full it is.
  [[nodiscard]] bool is_over_capacity() const noexcept {
    return exceeds_sizing_target(get_filter());
  }

  /// Returns whether this is one full block, as `Filter::pass_all()` is.
  [[nodiscard]] bool passes_all() const noexcept { return is_pass_all(get_filter()); }

  /// Returns the blocks, valid until the filter is next resized, assigned, moved or destroyed.
  [[nodiscard]] std::span<const std::byte> blocks() const noexcept {
    return {get_filter().blocks, size_bytes()};
  }

  /// Returns the size of the blocks.
  [[nodiscard]] std::size_t size_bytes() const noexcept { return get_filter().get_size_bytes(); }

  /// Returns the number of probes per key.
  [[nodiscard]] int k() const noexcept { return get_filter().k; }

 protected:
  using FilterBase<Data>::FilterBase;

  [[nodiscard]] const FilterData& get_filter() const noexcept {
    return get_filter_data(this->data_);
  }

  // The add_batch of the classes that own their blocks.
  template <Batch Keys>
  void add_keys(const Keys& keys, std::span<std::byte> scratch) {
    const auto add_hashes = [](const FilterData& filter, const HashSpan& hashes) {
      filter.kernels->add_short(filter, hashes.data, hashes.count);
    };
    if (try_short_batch(this->data_, keys, add_hashes)) return;
    const auto& column = static_cast<const Column&>(keys);
    add_column(this->data_, column.data(), scratch);
  }
};

}  // namespace bloomline::detail
