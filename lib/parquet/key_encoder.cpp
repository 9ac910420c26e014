// The constructor chooses a method from the two types. Each method converts a chunk of keys to
// their stored form, in place in the hash buffer where it can, and then hashes them.
#include "parquet/key_encoder.hpp"

#include <cassert>

#include "base/errors.hpp"
#include "base/value_traits.hpp"
#include "column/encodings.hpp"

namespace bloomline::detail::parquet {
namespace {

using Encoding = StoredForm::Encoding;

KeyCategory to_key_category(ValueCategory category) {
  return category == ValueCategory::string ? KeyCategory::bytes
         : category == ValueCategory::time ? KeyCategory::time
                                           : KeyCategory::number;
}

std::int32_t get_scale(const ValueArray& keys) {
  return keys.type == ValueType::decimal ? keys.scale : 0;
}

std::uint64_t raise_ten(std::int64_t exponent) {
  std::uint64_t power = 1;
  for (; exponent > 0; --exponent) power *= 10;
  return power;
}

// A null entry may hold any value, which must not send its chunk to a slow path.
bool is_valid_entry(const ValueRange& values, std::size_t index) {
  return values.valid == nullptr || test_bit(values.valid, index);
}

std::uint64_t extend_sign(std::uint64_t word) { return 0 - (word >> 63); }

void set_bit(ChunkBitmap& bitmap, std::size_t index, bool value = true) {
  bitmap[index / 64] |= std::uint64_t{value} << index % 64;
}

// Hashes the low `size` bytes of `value`, highest first, and copies them to `plain` unless it is
// null.
[[gnu::always_inline]] inline std::uint64_t hash_big_endian(const Decimal::Integer& value,
                                                            std::size_t size, std::string* plain) {
  const std::array swapped = {std::byteswap(value[3]), std::byteswap(value[2]),
                              std::byteswap(value[1]), std::byteswap(value[0])};
  const std::byte* const bytes = offset_bytes(&swapped, sizeof swapped - size);
  if (plain != nullptr) plain->assign(reinterpret_cast<const char*>(bytes), size);
  return hash_plain(bytes, size);
}

// Returns the stored integer, or for Encoding::big_endian_integer its hash. Returns nothing unless
// `value` is representable. It destroys `value`.
[[gnu::always_inline]] inline std::optional<std::uint64_t> store_decimal(const StoredForm& form,
                                                                         Decimal& value,
                                                                         std::string* plain) {
  if (value.scale != form.scale && !value.change_scale(form.scale)) return std::nullopt;
  if (form.encoding == Encoding::integer) {
    const auto limit = value.is_negative ? 0 - static_cast<std::uint64_t>(form.min) : form.max;
    if (!value.has_one_digit() || value.magnitude[0] > limit) return std::nullopt;
    return value.is_negative ? 0 - value.magnitude[0] : value.magnitude[0];
  }
  // The value fits if every bit from the column's sign bit up is a copy of the sign.
  Decimal::Integer& digits = value.magnitude;
  if (value.is_negative) negate_digits(digits);
  const std::uint64_t sign_mask = 0 - std::uint64_t{value.is_negative};
  const std::size_t sign_bit = 8 * form.size - 1;
  for (std::size_t i = sign_bit / 64, shift = sign_bit % 64; i < digits.size(); ++i, shift = 0) {
    if ((digits[i] ^ sign_mask) >> shift != 0) return std::nullopt;
  }
  return hash_big_endian(digits, form.size, plain);
}

}  // namespace

ChunkBitmap get_valid_bits(const ValueRange& values) {
  ChunkBitmap bits{};
  for (std::size_t first = 0; first < values.count; first += 64) {
    bits[first / 64] = values.valid != nullptr
                           ? values.valid[first / 64]
                           : make_low_mask(std::min<std::size_t>(values.count - first, 64));
  }
  return bits;
}

KeyEncoder::KeyEncoder(const char* call, const ParquetColumnType& type,
                       const ColumnKernels& kernels, const ValueArray& keys)
    : kernels_(kernels), keys_(keys) {
  // validate_keys rejects an invalid unit before any key is encoded.
  if (keys.type == ValueType::null || keys.unit > TimeUnit::nanoseconds) return;
  const ValueTraits traits = get_traits(keys.type);
  category_ = to_key_category(traits.category);
  key_size_ = keys.type == ValueType::decimal ? keys.width : traits.size;
  is_signed_ = traits.is_signed;
  has_floats_ = traits.category == ValueCategory::floating_point;
  form_ = get_stored_form(call, type, category_);
  if (type.logical_type == ParquetLogicalType::unspecified && get_scale(keys) != 0) {
    throw_error(Code::invalid_argument,
                "{}: the keys are decimals of scale {}, whose stored form depends on the logical "
                "type: use ParquetColumnType with a logical type, or pass physical values",
                call, keys.scale);
  }
  if (form_.encoding == Encoding::unknown) return;
  switch (category_) {
    case KeyCategory::number: plan_numbers(); break;
    case KeyCategory::time:
      plan_integers(get_nanoseconds_per_unit(keys.unit), form_.nanoseconds_per_unit);
      break;
    case KeyCategory::bytes:
      method_ = Method::bytes;
      may_reject_keys_ =
          form_.size != 0 && (keys.type != ValueType::fixed_width || keys.width != form_.size);
      break;
  }
}

void KeyEncoder::plan_numbers() {
  constexpr std::int64_t kMaxPowerOfTen = 18;  // In a signed 64-bit integer.
  const std::int64_t exponent = std::int64_t{form_.scale} - get_scale(keys_);
  if (form_.encoding == Encoding::floating_point) {
    method_ = Method::floats;
    may_reject_keys_ = false;
    return;
  }
  method_ = Method::decimals;
  if (has_floats_ || keys_.type == ValueType::uint128 || std::abs(exponent) > kMaxPowerOfTen) {
    return;
  }
  // A wider column holds values that a signed 64-bit word does not.
  if (form_.size > 8 && (exponent > 0 || keys_.type == ValueType::uint64)) return;
  plan_integers(raise_ten(exponent), raise_ten(-exponent));
}

// One of the two units divides the other. The column's range is divided by the multiplier, so a
// key that passes the range check cannot overflow.
void KeyEncoder::plan_integers(std::uint64_t key_unit, std::uint64_t stored_unit) {
  method_ = Method::integers;
  const std::uint64_t key_max = make_low_mask(8 * std::min<std::size_t>(key_size_, 8) - is_signed_);
  const std::int64_t key_min = is_signed_ ? static_cast<std::int64_t>(~key_max) : 0;
  std::int64_t min = form_.min;
  std::uint64_t max = form_.max;
  if (key_unit > stored_unit) {
    multiplier_ = key_unit / stored_unit;
    min /= static_cast<std::int64_t>(multiplier_);
    max /= multiplier_;
  } else if (key_unit < stored_unit) {
    divisor_ = stored_unit / key_unit;
  }
  min = std::max(min, key_min);
  max = std::min(max, key_max);
  quotient_range_ = {~std::uint64_t{0}, static_cast<std::uint64_t>(min), max};
  needs_range_check_ = min != key_min || max != key_max;
  may_reject_keys_ = needs_range_check_ || divisor_ != 1 || key_size_ > 8;
}

void KeyEncoder::hash_keys(const ValueRange& values, EncodedChunk& chunk) const {
  if (method_ != Method::floats) {
    hash_and_classify_keys(values, chunk);
    return;
  }
  hash_words(load_rounded_floats(values, chunk.hashes), values.count, chunk);
}

void KeyEncoder::hash_and_classify_keys(const ValueRange& values, EncodedChunk& chunk) const {
  assert(values.count >= 1 && values.count <= kChunkSize);
  KeyClasses& classes = chunk.classes;
  const bool may_classify = may_reject_keys_ || method_ == Method::floats;
  if (may_classify) classes = {};
  switch (method_) {
    case Method::bytes: encode_bytes(values, chunk); break;
    case Method::floats: encode_floats(values, chunk); break;
    case Method::integers: encode_integers(values, chunk); break;
    case Method::decimals: encode_decimals(values, chunk); break;
    case Method::none:
      std::fill_n(chunk.hashes.begin(), values.count, 0);
      if (keys_.type != ValueType::null) classes.ambiguous = get_valid_bits(values);
      break;
  }
  std::uint64_t any_bits = 0;
  for (std::size_t word = 0; may_classify && 64 * word < values.count; ++word) {
    for (ChunkBitmap* const bitmap :
         {&classes.unrepresentable, &classes.zero, &classes.ambiguous}) {
      if (values.valid != nullptr) (*bitmap)[word] &= values.valid[word];
      any_bits |= (*bitmap)[word];
    }
  }
  chunk.has_classified_keys = any_bits != 0;
}

const void* KeyEncoder::load_words(const ValueRange& values, HashBuffer& buffer) const {
  if (key_size_ > 8) return buffer.data();
  if (key_size_ == 8 && values.indices == nullptr) {
    return offset_bytes(keys_.data, 8 * values.first);
  }
  // The native hash of an integer is its value, so the keys are read as integers of their size.
  ValueArray integers = keys_;
  if (key_size_ == 2) integers.type = is_signed_ ? ValueType::int16 : ValueType::uint16;
  if (key_size_ == 4) integers.type = is_signed_ ? ValueType::int32 : ValueType::uint32;
  if (key_size_ == 8) integers.type = ValueType::uint64;
  ValueRange range = values;
  range.array = &integers;
  kernels_.hash_values(range, buffer.data());
  return buffer.data();
}

const void* KeyEncoder::load_rounded_floats(const ValueRange& values, HashBuffer& buffer) const {
  const void* const words = load_words(values, buffer);
  const FloatFormat key_format{key_size_};
  const FloatFormat format{form_.size};
  if (has_floats_ && key_format.size == format.size) return words;
  const std::span rounded = std::span(buffer).first(values.count);
  if (!has_floats_) {
    for (std::size_t i = 0; i < rounded.size(); ++i) {
      rounded[i] = format.round_number(load_decimal(values, words, i).to_binary());
    }
  } else if (format.size == sizeof(double)) {
    // load_words has written the narrower floats to `buffer`.
    for (std::uint64_t& bits : rounded) bits = key_format.widen_to_double(bits);
  } else {
    for (std::size_t i = 0; i < rounded.size(); ++i) {
      const auto bits = load_unaligned<std::uint64_t>(words, i);
      rounded[i] = format.round_double(key_format.widen_to_double(bits));
    }
  }
  return buffer.data();
}

bool KeyEncoder::load_narrow_decimals(const ValueRange& values, HashBuffer& buffer) const {
  const std::size_t word_count = key_size_ / 8;
  std::uint64_t lost_bits = 0;
  for (std::size_t i = 0; i < values.count; ++i) {
    buffer[i] = 0;
    if (!is_valid_entry(values, i)) continue;
    const void* const key = offset_bytes(keys_.data, 8 * word_count * get_value_index(values, i));
    const auto low = load_unaligned<std::uint64_t>(key);
    lost_bits |= load_unaligned<std::uint64_t>(key, 1) ^ extend_sign(low);
    for (std::size_t word = 2; word < word_count; ++word) {
      lost_bits |= load_unaligned<std::uint64_t>(key, word) ^ extend_sign(low);
    }
    buffer[i] = low;
  }
  return lost_bits == 0;
}

[[gnu::always_inline]] inline Decimal KeyEncoder::load_decimal(const ValueRange& values,
                                                               const void* words,
                                                               std::size_t index) const {
  if (!is_valid_entry(values, index)) return {};
  const void* const key =
      key_size_ <= 8 ? offset_bytes(words, 8 * index)
                     : offset_bytes(keys_.data, get_value_index(values, index) * key_size_);
  return Decimal::load_unscaled(key, std::max<std::size_t>(key_size_, 8), is_signed_,
                                get_scale(keys_));
}

void KeyEncoder::hash_words(const void* words, std::size_t count, EncodedChunk& chunk) const {
  for (std::size_t i = 0; chunk.plain_values != nullptr && i < count; ++i) {
    chunk.plain_values[i].assign(static_cast<const char*>(words) + 8 * i, form_.size);
  }
  find_word_kernels().hash_words(words, count, form_.size, chunk.hashes.data());
}

void KeyEncoder::encode_bytes(const ValueRange& values, EncodedChunk& chunk) const {
  if (keys_.type == ValueType::fixed_width && !may_reject_keys_ && values.indices == nullptr &&
      chunk.plain_values == nullptr) {
    hash_fixed_width(offset_bytes(keys_.data, values.first * keys_.width), keys_.width,
                     values.count, chunk.hashes.data());
    return;
  }
  // The slices of a whole chunk would take too much stack.
  constexpr std::size_t kMaxSliceCount = kChunkSize / 2;
  auto* const slices = BLOOMLINE_STACK_ARRAY(ByteSlice, std::min(kMaxSliceCount, values.count));
  for (std::size_t first = 0; first < values.count; first += kMaxSliceCount) {
    const std::size_t count = std::min(kMaxSliceCount, values.count - first);
    kernels_.load_slices(get_subrange(values, first, count), slices);
    hash_slices({slices, count}, &chunk.hashes[first]);
    for (std::size_t i = 0; chunk.plain_values != nullptr && i < count; ++i) {
      chunk.plain_values[first + i] =
          std::string_view(static_cast<const char*>(slices[i].data), slices[i].size);
    }
    for (std::size_t i = 0; may_reject_keys_ && i < count; ++i) {
      if (slices[i].size != form_.size) set_bit(chunk.classes.unrepresentable, first + i);
    }
  }
}

void KeyEncoder::encode_integers(const ValueRange& values, EncodedChunk& chunk) const {
  if (key_size_ > 8 && !load_narrow_decimals(values, chunk.hashes)) {
    encode_decimals(values, chunk);
    return;
  }
  const void* words = load_words(values, chunk.hashes);
  // Only times and decimals have a divisor, and they are signed.
  if (const auto divisor = static_cast<std::int64_t>(divisor_); divisor != 1) {
    for (std::size_t i = 0; i < values.count; ++i) {
      const auto key = load_unaligned<std::int64_t>(words, i);
      chunk.hashes[i] = static_cast<std::uint64_t>(key / divisor);
      set_bit(chunk.classes.unrepresentable, i, key % divisor != 0);
    }
    words = chunk.hashes.data();
  }
  if (needs_range_check_) {
    find_word_kernels().mark_outliers(words, values.count, quotient_range_,
                                      chunk.classes.unrepresentable.data());
  }
  if (const std::uint64_t multiplier = multiplier_; multiplier != 1) {
    for (std::size_t i = 0; i < values.count; ++i) {
      chunk.hashes[i] = load_unaligned<std::uint64_t>(words, i) * multiplier;
    }
    words = chunk.hashes.data();
  }
  if (form_.encoding == Encoding::integer) {
    hash_words(words, values.count, chunk);
    return;
  }
  for (std::size_t i = 0; i < values.count; ++i) {
    const auto word = load_unaligned<std::uint64_t>(words, i);
    const std::uint64_t sign = extend_sign(word);
    chunk.hashes[i] =
        hash_big_endian({word, sign, sign, sign}, form_.size, chunk.find_plain_value(i));
  }
}

void KeyEncoder::encode_floats(const ValueRange& values, EncodedChunk& chunk) const {
  const FloatFormat format{form_.size};
  const void* const words = load_rounded_floats(values, chunk.hashes);
  ChunkBitmap outliers{};
  find_word_kernels().mark_outliers(words, values.count, get_unique_floats(format),
                                    outliers.data());
  for_each_set_bit(outliers, [&](std::size_t i) {
    const auto bits = load_unaligned<std::uint64_t>(words, i);
    set_bit(is_zero(format, bits) ? chunk.classes.zero : chunk.classes.ambiguous, i);
  });
  hash_words(words, values.count, chunk);
}

// A float equals up to two decimals: its exact value, and a short decimal that rounds to it. If the
// column can represent both and they differ, the key is ambiguous.
void KeyEncoder::encode_decimals(const ValueRange& values, EncodedChunk& chunk) const {
  const void* const words = load_words(values, chunk.hashes);
  const StoredForm form = form_;
  const FloatFormat key_format{key_size_};
  for (std::size_t i = 0; i < values.count; ++i) {
    std::string* const plain = chunk.find_plain_value(i);
    std::optional<std::uint64_t> stored;
    if (has_floats_) {
      const std::uint64_t bits =
          key_format.widen_to_double(load_unaligned<std::uint64_t>(words, i));
      if (auto exact = find_exact_decimal(bits, form.scale)) {
        stored = store_decimal(form, *exact, plain);
      }
      auto rounded = form.scale > 0 ? find_short_decimal(bits, form.scale) : std::nullopt;
      if (const auto other = rounded ? store_decimal(form, *rounded, plain) : std::nullopt) {
        set_bit(chunk.classes.ambiguous, i, stored && stored != other);
        stored = other;
      }
    } else {
      Decimal value = load_decimal(values, words, i);
      stored = store_decimal(form, value, plain);
    }
    chunk.hashes[i] = stored.value_or(0);
    if (!stored) set_bit(chunk.classes.unrepresentable, i);
  }
  if (form.encoding != Encoding::big_endian_integer) {
    hash_words(chunk.hashes.data(), values.count, chunk);
  }
}

std::string KeyEncoder::format_key(const ValueRange& values, std::size_t index) const {
  if (category_ == KeyCategory::bytes) {
    std::vector<ByteSlice> slices(values.count);
    kernels_.load_slices(values, slices.data());
    return std::format("of {} bytes", slices[index].size);
  }
  HashBuffer buffer(BLOOMLINE_STACK_ARRAY(std::uint64_t, values.count), values.count);
  const void* const words = load_words(values, buffer);
  if (has_floats_) {
    const auto bits = load_unaligned<std::uint64_t>(words, index);
    return std::format("{}", std::bit_cast<double>(FloatFormat{key_size_}.widen_to_double(bits)));
  }
  std::string text = load_decimal(values, words, index).to_string();
  if (category_ == KeyCategory::time) text += std::format(" {}", get_unit_name(keys_.unit));
  return text;
}

}  // namespace bloomline::detail::parquet
