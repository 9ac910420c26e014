// Not public: the members that the filter classes share. Each class inherits privately, and lists
// its members with their contracts.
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

// NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): the argument is always a member.
inline const FilterData& get_filter_data(const FilterData& data) noexcept { return data; }

template <class Data>
class FilterReaderBase {
 public:
  template <Key K>
  [[nodiscard]] BLOOMLINE_HOST_INLINE bool check(const K& key) const noexcept {
    return check_hash(data_, hash(key));
  }
  [[nodiscard]] BLOOMLINE_HOST_INLINE bool check(const PreparedKey& key) const noexcept
    requires std::derived_from<Data, FilterData>
  {
    return check_prepared(data_, Access::get_data(key));
  }
  bool check(MutableCharArray auto&&) const = delete;

  template <Key K>
  BLOOMLINE_HOST_INLINE void prefetch(const K& key) const noexcept {
    prefetch_hash(data_, hash(key));
  }
  BLOOMLINE_HOST_INLINE void prefetch(const PreparedKey& key) const noexcept {
    prefetch_prepared(data_, Access::get_data(key));
  }
  void prefetch(MutableCharArray auto&&) const = delete;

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

  template <Batch Keys, RangeOf<bool, std::uint8_t> Results>
  // NOLINTNEXTLINE(modernize-use-nodiscard,cppcoreguidelines-missing-std-forward)
  std::size_t check_batch_bools(const Keys& keys, Results& results) const {
    const auto& column = static_cast<const Column&>(keys);
    return check_column(
        data_, column.data(),
        {ResultSpan::Format::bools, std::ranges::data(results), std::ranges::size(results)}, {});
  }

  template <Batch Keys, OneOf<bool, std::uint8_t> T, std::size_t kExtent>
  // NOLINTNEXTLINE(modernize-use-nodiscard): `results` is the result.
  std::size_t check_batch_bools(const Keys& keys, std::span<T, kExtent>&& results) const {
    return check_batch_bools(keys, results);
  }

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

  [[nodiscard]] std::uint64_t estimate_count() const noexcept {
    return estimate_key_count(get_blocks_data());
  }
  [[nodiscard]] double estimate_fpr() const noexcept {
    return estimate_filter_fpr(get_blocks_data());
  }
  [[nodiscard]] bool is_over_capacity() const noexcept {
    return exceeds_sizing_target(get_blocks_data());
  }
  [[nodiscard]] bool passes_all() const noexcept { return is_pass_all(get_blocks_data()); }

  [[nodiscard]] std::optional<SizingTarget> get_sizing_target() const noexcept {
    return get_blocks_data().get_sizing_target();
  }
  [[nodiscard]] std::span<const std::byte> blocks() const noexcept {
    return {get_blocks_data().blocks, size_bytes()};
  }
  [[nodiscard]] std::size_t size_bytes() const noexcept {
    return get_blocks_data().get_size_bytes();
  }
  [[nodiscard]] int k() const noexcept { return get_blocks_data().k; }
  [[nodiscard]] std::uint64_t seed() const noexcept { return get_blocks_data().seed; }
  [[nodiscard]] KeyKind key_kind() const noexcept { return get_blocks_data().key_kind; }
  [[nodiscard]] KeyNormalization get_key_normalization() const noexcept {
    return get_blocks_data().key_normalization;
  }
  [[nodiscard]] Layout get_layout() const noexcept { return detail::get_layout(get_blocks_data()); }

  [[nodiscard]] std::size_t serialized_size() const noexcept { return get_serialized_size(data_); }
  void serialize_to(ByteSink write) const { write_serialized(data_, write); }

  [[nodiscard]] std::vector<std::byte> serialize() const {
    return copy_to_vector([this](ByteSink sink) { serialize_to(sink); }, serialized_size());
  }

  std::size_t serialize(std::span<std::byte> buffer) const {  // NOLINT(modernize-use-nodiscard)
    const std::size_t size = serialized_size();
    copy_to_buffer([this](ByteSink sink) { serialize_to(sink); }, size, buffer);
    return size;
  }

  void serialize(std::ostream& stream) const {
    copy_to_stream([this](ByteSink sink) { serialize_to(sink); }, serialized_size(), stream);
  }

  [[nodiscard]] std::vector<std::byte> serialize_compact() const {
    return copy_to_vector([this](ByteSink sink) { write_compact(data_, sink); },
                          get_compact_size(data_));
  }

  // NOLINTNEXTLINE(modernize-use-nodiscard)
  std::size_t serialize_compact(std::span<std::byte> buffer) const {
    const std::size_t size = get_compact_size(data_);
    copy_to_buffer([this](ByteSink sink) { write_compact(data_, sink); }, size, buffer);
    return size;
  }

 protected:
  explicit FilterReaderBase(Data data) noexcept : data_(std::move(data)) {}

  [[nodiscard]] const FilterData& get_blocks_data() const noexcept {
    return get_filter_data(data_);
  }

  Data data_;
};

template <class Data>
class FilterWriterBase : public FilterReaderBase<Data> {
 public:
  template <Key K>
  BLOOMLINE_HOST_INLINE void add(const K& key) noexcept(noexcept(add_hash(this->data_, 0))) {
    add_hash(this->data_, hash(key));
  }
  void add(MutableCharArray auto&&) = delete;

  template <Batch Keys>
  void add_batch(const Keys& keys, std::span<std::byte> scratch = {}) {
    const auto add_hashes = [](const FilterData& filter, const HashSpan& hashes) {
      filter.kernels->add_short(filter, hashes.data, hashes.count);
    };
    if (try_short_batch(this->data_, keys, add_hashes)) return;
    const auto& column = static_cast<const Column&>(keys);
    add_column(this->data_, column.data(), scratch);
  }

  template <Key K>
  bool check_and_add(const K& key) noexcept(noexcept(check_and_add_hash(this->data_, 0))) {
    return check_and_add_hash(this->data_, hash(key));
  }
  bool check_and_add(MutableCharArray auto&&) = delete;

  std::size_t check_and_add_batch(const Column& keys, std::span<std::uint8_t> bitmap) {
    return check_and_add_column(this->data_, keys.data(), bitmap);
  }

  void clear() noexcept { this->data_.clear(); }

 protected:
  using FilterReaderBase<Data>::FilterReaderBase;
};

// The sizing calls of Filter and CountingFilter.
template <Kind kKind>
struct FilterFactory {
  static FilterStorage allocate(Shape shape, const Options& options, SizingTarget target) {
    return {describe_filter(get_family<kKind>(), shape, options, target), options.memory};
  }

  static FilterStorage make_for_fpr(std::uint64_t key_count, double fpr, const Options& options) {
    return allocate(choose_shape_for_fpr(kKind, key_count, fpr, options), options,
                    {key_count, fpr});
  }

  static FilterStorage make_for_bits(std::uint64_t key_count, double bits_per_key,
                                     const Options& options) {
    const Shape shape = choose_shape_for_bits(kKind, key_count, bits_per_key, options);
    return allocate(shape, options, {key_count, compute_model_fpr(kKind, shape, key_count)});
  }

  static FilterStorage make_with_bytes(std::uint64_t size_bytes, const Options& options) {
    return allocate(choose_shape_for_bytes(kKind, size_bytes, options), options, {});
  }

  static FilterData open(Bytes bytes, Verification verification, KeyNormalization applied) {
    return open_stored(get_family<kKind>(), bytes, verification, applied);
  }
};

}  // namespace bloomline::detail
