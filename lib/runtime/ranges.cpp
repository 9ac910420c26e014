// Checks ranges against a RuntimeFilter. An integer or a time has the hash of its value modulo
// 2^64, whatever the type of the equal key. So a range of values is an interval of hashes, which
// may wrap around, and it needs only what the filter knows about hashes.
#include "base/bits.hpp"
#include "base/errors.hpp"
#include "base/value_traits.hpp"
#include "hash/numbers.hpp"
#include "runtime/runtime_data.hpp"

namespace bloomline {
namespace detail {

// A Bloom filter can check a range only value by value, and its false positives add up.
constexpr std::uint64_t kMaxEnumeratedSpan = 7;

bool check_hash_interval(const RuntimeFilterData& data, HashBounds range) noexcept {
  const HashBounds& bounds = data.summary.bounds;
  range = {std::max(range.min_hash, bounds.min_hash), std::min(range.max_hash, bounds.max_hash)};
  if (range.is_empty()) return false;
  if (data.bitmap) return data.bitmap->check_range(range);
  if (!data.sorted_hashes.empty()) {
    return *std::ranges::lower_bound(data.sorted_hashes, range.min_hash) <= range.max_hash;
  }
  if (!data.filter || range.get_span() > kMaxEnumeratedSpan) return true;
  for (std::uint64_t offset = 0; offset <= range.get_span(); ++offset) {
    if (data.filter->check(static_cast<std::uint64_t>(range.min_hash) + offset)) return true;
  }
  return false;
}

namespace {

bool check_value_range(const RuntimeFilterData& data, Int128 min_value, Int128 max_value) {
  if (data.summary.domain == KeyDomain::rows || min_value > max_value ||
      max_value - min_value > UINT64_MAX) {
    return !data.summary.bounds.is_empty();
  }
  const HashBounds range{static_cast<std::int64_t>(min_value),
                         static_cast<std::int64_t>(max_value)};
  if (!range.is_empty()) return check_hash_interval(data, range);
  return check_hash_interval(data, {range.min_hash, INT64_MAX}) ||
         check_hash_interval(data, {INT64_MIN, range.max_hash});
}

// A column of bounds, read as plain integers so that no value wraps.
class BoundColumn {
 public:
  explicit BoundColumn(const ColumnData& column)
      : integers_(column), traits_(get_traits(column.values.type)) {
    if (traits_.category != ValueCategory::time) return;
    multiplier_ = get_nanoseconds_per_unit(column.values.unit);
    integers_.values.type = traits_.size == 4 ? ValueType::int32 : ValueType::int64;
  }

  [[nodiscard]] const ColumnData& get_integers() const { return integers_; }

  // Returns the exact value of entry `index` of a chunk, in nanoseconds for a time. It is empty for
  // a null, and for a type whose hashes are not in the order of its values.
  [[nodiscard]] std::optional<Int128> get_value(const ChunkSource& chunk, const HashSpan& hashes,
                                                std::size_t index) const {
    const bool is_ordered = traits_.category == ValueCategory::integer ||
                            traits_.category == ValueCategory::boolean ||
                            traits_.category == ValueCategory::time;
    if (!is_ordered) return std::nullopt;
    if (chunk.get_validity() != nullptr && !test_bit(chunk.get_validity(), index)) {
      return std::nullopt;
    }
    const auto hash = load_unaligned<std::uint64_t>(hashes.data, index);
    return (traits_.is_signed ? Int128{static_cast<std::int64_t>(hash)} : Int128{hash}) *
           multiplier_;
  }

 private:
  ColumnData integers_;
  ValueTraits traits_;
  std::uint64_t multiplier_ = 1;
};

}  // namespace
}  // namespace detail

bool RuntimeFilter::check_range(std::int64_t min_key, std::int64_t max_key) const noexcept {
  return detail::check_value_range(*data_, min_key, max_key);
}

std::size_t RuntimeFilter::check_ranges(const Column& min_keys, const Column& max_keys,
                                        detail::BitmapSpan bitmap) const {
  constexpr const char* kCall = "check_ranges";
  if (min_keys.size() != max_keys.size()) {
    detail::throw_error(detail::Code::invalid_argument,
                        "{}: min_keys has {} rows, but max_keys has {}", kCall, min_keys.size(),
                        max_keys.size());
  }
  require_result_size(kCall, to_results(bitmap), min_keys.size());
  detail::validate_keys(kCall, {data_->kernels, min_keys.data()});
  detail::validate_keys(kCall, {data_->kernels, max_keys.data()});
  const bool do_nulls_match = min_keys.data().nulls_pass && has_null();

  const detail::BoundColumn minima(min_keys.data());
  const detail::BoundColumn maxima(max_keys.data());
  constexpr std::size_t kMaxSize = detail::kChunkSize / 2;  // Two sources share the stack.
  BLOOMLINE_DECLARE_CHUNK_SOURCE(min_chunk, {data_->kernels, minima.get_integers()}, kMaxSize);
  BLOOMLINE_DECLARE_CHUNK_SOURCE(max_chunk, {data_->kernels, maxima.get_integers()}, kMaxSize);
  std::size_t hit_count = 0;
  while (min_chunk.advance() && max_chunk.advance()) {
    const detail::HashSpan min_hashes = min_chunk.hash_keys();
    const detail::HashSpan max_hashes = max_chunk.hash_keys();
    detail::ChunkBitmap hits{};
    for (std::size_t i = 0; i < min_hashes.count; ++i) {
      const auto min_value = minima.get_value(min_chunk, min_hashes, i);
      const auto max_value = maxima.get_value(max_chunk, max_hashes, i);
      const bool is_hit =
          do_nulls_match ||
          (min_value && max_value ? detail::check_value_range(*data_, *min_value, *max_value)
                                  : !is_empty());
      hits[i / 64] |= std::uint64_t{is_hit} << i % 64;
      hit_count += is_hit;
    }
    std::memcpy(static_cast<std::uint8_t*>(bitmap.data) + min_chunk.get_first() / 8, hits.data(),
                detail::ceil_div(min_hashes.count, 8));
  }
  clear_last_element(bitmap, min_keys.size());
  return hit_count;
}

}  // namespace bloomline
