// Sizes, creation, single keys and intersection.
#include <limits>

#include "base/errors.hpp"
#include "bloomline/detail/parquet_calls.hpp"
#include "model/search.hpp"
#include "model/validation.hpp"
#include "parquet/floats.hpp"
#include "parquet/stored_form.hpp"

namespace bloomline::detail::parquet {
namespace {

constexpr const BlockTraits& kTraits = get_traits(BlockFormat::split_block);
constexpr FilterFamily kFamily = {Kind::parquet, find_split_block_kernels};

// Arrow C++ reads at most 128 MiB.
constexpr std::uint64_t get_max_bytes(bool any_size) {
  return any_size ? kTraits.max_bytes : std::uint64_t{128} << 20;
}

template <class T>
std::uint64_t get_bits(T value) {
  return std::bit_cast<std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>>(value);
}

Shape choose_shape_for_bytes(std::uint64_t size_bytes, bool any_size) {
  require_size_at_most(size_bytes, get_max_bytes(any_size));
  const std::uint64_t block_count =
      std::max<std::uint64_t>(ceil_div(size_bytes, kTraits.block_bytes), 1);
  return {kTraits.block_bytes * (any_size ? block_count : std::bit_ceil(block_count)),
          kTraits.fixed_k};
}

FilterStorage allocate_filter(const ParquetColumnType& type, Shape shape, SizingTarget target,
                              const ParquetOptions& options) {
  validate_type("Parquet filter", type);
  return {describe_filter(kFamily, shape, {}, target), options.memory};
}

}  // namespace

Shape choose_shape_for_fpr(std::uint64_t key_count, double fpr, bool any_size) {
  require_valid_fpr(fpr);
  const std::uint64_t block_count =
      find_min_block_count(BlockFormat::split_block, kTraits.fixed_k, key_count, fpr,
                           get_max_bytes(any_size) / kTraits.block_bytes);
  return choose_shape_for_bytes(block_count * kTraits.block_bytes, any_size);
}

FilterStorage make_for_fpr(const ParquetColumnType& type, std::uint64_t key_count, double fpr,
                           const ParquetOptions& options) {
  return allocate_filter(type, choose_shape_for_fpr(key_count, fpr, options.any_size),
                         {key_count, fpr}, options);
}

FilterStorage make_for_bits(const ParquetColumnType& type, std::uint64_t key_count,
                            double bits_per_key, const ParquetOptions& options) {
  const Shape shape = choose_shape_for_bytes(
      convert_bits_to_bytes(key_count, bits_per_key, get_max_bytes(options.any_size)),
      options.any_size);
  return allocate_filter(type, shape,
                         {key_count, compute_model_fpr(Kind::parquet, shape, key_count)}, options);
}

FilterStorage make_with_bytes(const ParquetColumnType& type, std::uint64_t size_bytes,
                              const ParquetOptions& options) {
  return allocate_filter(type, choose_shape_for_bytes(size_bytes, options.any_size), {}, options);
}

FilterData view_blocks(const ParquetColumnType& type, Bytes blocks) {
  validate_type("Parquet filter view", type);
  return detail::view_blocks(kFamily, blocks, {.k = kTraits.fixed_k});
}

template <class T>
[[gnu::flatten]] ValueHash hash_value(T value) noexcept {
  if constexpr (std::same_as<T, std::string_view>) {
    return {hash_plain(value.data(), value.size()), true};
  } else {
    return {hash_word(get_bits(value), sizeof(T)),
            std::integral<T> || get_unique_floats({sizeof(T)}).contains(get_bits(value))};
  }
}

template <class T>
[[gnu::flatten]] bool check_value(const FilterData& filter, T value) noexcept {
  const auto [hash, is_unique] = hash_value(value);
  if constexpr (std::floating_point<T>) {
    constexpr FloatFormat kFormat{sizeof(T)};
    if (!is_unique) return !is_zero(kFormat, get_bits(value)) || check_zero(filter, kFormat);
  }
  return filter.kernels->check_one(filter, hash);
}

template ValueHash hash_value(std::int32_t) noexcept;
template ValueHash hash_value(std::int64_t) noexcept;
template ValueHash hash_value(float) noexcept;
template ValueHash hash_value(double) noexcept;
template ValueHash hash_value(std::string_view) noexcept;
template bool check_value(const FilterData&, std::int32_t) noexcept;
template bool check_value(const FilterData&, std::int64_t) noexcept;
template bool check_value(const FilterData&, float) noexcept;
template bool check_value(const FilterData&, double) noexcept;
template bool check_value(const FilterData&, std::string_view) noexcept;

double widen_to_double(float value) noexcept {
  return std::bit_cast<double>(widen_float32_bits(std::bit_cast<std::uint32_t>(value)));
}

[[gnu::flatten]] float round_to_float(double value) noexcept {
  const std::uint64_t bits = FloatFormat{sizeof(float)}.round_double(get_bits(value));
  return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
}

template <class T>
[[gnu::flatten]] T round_integer(std::uint64_t word, bool is_signed) noexcept {
  // An exact conversion does not depend on the rounding mode.
  if (word >> std::numeric_limits<T>::digits == 0) return static_cast<T>(word);
  const bool is_negative = is_signed && word >> 63 != 0;
  const std::uint64_t bits =
      FloatFormat{sizeof(T)}.round_number({is_negative ? 0 - word : word, 0, is_negative});
  return load_unaligned<T>(&bits);
}

template float round_integer(std::uint64_t, bool) noexcept;
template double round_integer(std::uint64_t, bool) noexcept;

// If one filter holds +0 and the other -0, the AND of their bits holds neither.
void intersect_filters(FilterStorage& filter, const ParquetColumnType& type,
                       const FilterData& other) {
  const StoredForm form = get_stored_form(type);
  const FloatFormat format{form.size};
  const bool has_common_zero = form.encoding == StoredForm::Encoding::floating_point &&
                               check_zero(filter, format) && check_zero(other, format);
  detail::intersect_filters(filter, other);
  if (has_common_zero && !check_zero(filter, format)) {
    for (const std::uint64_t zero_hash : hash_zeros(format)) {
      filter.kernels->add_one(filter, zero_hash);
    }
  }
}

}  // namespace bloomline::detail::parquet
