// Keys whose conversion is at most a change of unit take vector loops. All other numbers go through
// exact arithmetic, one at a time.
#include "parquet/key_encoder.hpp"

#include "base/errors.hpp"
#include "column/encodings.hpp"
#include "parquet/stored_number.hpp"

namespace bloomline::detail::parquet {
namespace {

using Encoding = StoredForm::Encoding;

struct KeyLayout {
  KeyCategory category = KeyCategory::number;
  std::size_t size = 0;
  bool is_signed = false;
};

KeyLayout get_key_layout(const ValueArray& keys) {
  using enum ValueType;
  constexpr KeyCategory kNumber = KeyCategory::number;
  switch (keys.type) {
    case int8: return {kNumber, 1, true};
    case int16: return {kNumber, 2, true};
    case int32: return {kNumber, 4, true};
    case int64: return {kNumber, 8, true};
    case decimal: return {kNumber, keys.width, true};
    case boolean:
    case uint8: return {kNumber, 1};
    case float16:
    case uint16: return {kNumber, 2};
    case float32:
    case uint32: return {kNumber, 4};
    case float64:
    case uint64: return {kNumber, 8};
    case uint128: return {kNumber, 16};
    case time32: return {KeyCategory::time, 4, true};
    case time64: return {KeyCategory::time, 8, true};
    default: return {KeyCategory::bytes};
  }
}

bool is_float(ValueType type) {
  return type == ValueType::float16 || type == ValueType::float32 || type == ValueType::float64;
}

std::int32_t get_scale(const ValueArray& keys) {
  return keys.type == ValueType::decimal ? keys.scale : 0;
}

std::uint64_t raise_ten(std::int64_t exponent) {
  std::uint64_t power = 1;
  for (; exponent > 0; --exponent) power *= 10;
  return power;
}

// A null entry may have no value to read, as with an empty dictionary.
bool is_valid_entry(const ValueRange& values, std::size_t index) {
  return values.valid == nullptr || test_bit(values.valid, index);
}

std::uint64_t extend_sign(std::uint64_t word) { return 0 - (word >> 63); }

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
  // validate_column refuses an invalid unit before any key is encoded.
  if (keys.type == ValueType::null || keys.unit > TimeUnit::nanoseconds) return;
  const KeyLayout layout = get_key_layout(keys);
  key_size_ = layout.size;
  is_signed_ = layout.is_signed;
  form_ = get_stored_form(call, type, layout.category);
  if (type.logical_type == ParquetLogicalType::unspecified && get_scale(keys) != 0) {
    throw_error(Code::invalid_argument,
                "{}: the keys are decimals of scale {}, whose stored form depends on the logical "
                "type: use ParquetColumnType with a logical type, or pass physical values",
                call, keys.scale);
  }
  if (form_.encoding == Encoding::unknown) return;
  switch (layout.category) {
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
  method_ = Method::numbers;
  if (is_float(keys_.type)) {
    if (form_.encoding != Encoding::floating_point) return;
    if (key_size_ == form_.size || (key_size_ == 4 && form_.size == 8)) {
      method_ = Method::float_bits;
    }
    may_reject_keys_ = key_size_ > form_.size;
    return;
  }
  if (form_.encoding == Encoding::floating_point || keys_.type == ValueType::uint128 ||
      std::abs(exponent) > kMaxPowerOfTen) {
    return;
  }
  // A wider column holds values that a signed 64-bit word does not.
  if (form_.size > 8 && (exponent > 0 || keys_.type == ValueType::uint64)) return;
  plan_integers(raise_ten(exponent), raise_ten(-exponent));
}

// One of the two units divides the other.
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

void KeyEncoder::hash(const ValueRange& values, EncodedChunk& chunk) const {
  if (method_ != Method::float_bits) {
    encode(values, chunk);
    return;
  }
  find_word_kernels().hash_words(load_float_bits(values, chunk.hashes), values.count, form_.size,
                                 chunk.hashes.data());
}

void KeyEncoder::encode(const ValueRange& values, EncodedChunk& chunk) const {
  const bool has_classes = may_reject_keys_ || form_.encoding == Encoding::floating_point;
  if (has_classes) chunk.classes = {};
  switch (method_) {
    case Method::bytes: encode_bytes(values, chunk); break;
    case Method::integers: encode_integers(values, chunk); break;
    case Method::float_bits: encode_float_bits(values, chunk); break;
    case Method::numbers: encode_numbers(values, chunk); break;
    case Method::none:
      std::fill_n(chunk.hashes.begin(), values.count, 0);
      if (keys_.type != ValueType::null) chunk[KeyClass::unknown] = get_valid_bits(values);
      break;
  }
  std::uint64_t any_bits = 0;
  for (std::size_t word = 0; has_classes && 64 * word < values.count; ++word) {
    for (ChunkBitmap& bitmap : chunk.classes) {
      if (values.valid != nullptr) bitmap[word] &= values.valid[word];
      any_bits |= bitmap[word];
    }
  }
  chunk.is_all_held = any_bits == 0;
}

const void* KeyEncoder::load_words(const ValueRange& values, HashBuffer& buffer) const {
  if (key_size_ > 8) return buffer.data();
  if (key_size_ == 8 && values.indices == nullptr) {
    return offset_bytes(keys_.data, 8 * values.first);
  }
  // The native hash of an integer is its value, so the keys are read as integers of their size.
  ValueArray integers = keys_;
  if (keys_.type != ValueType::boolean) {
    integers.type = static_cast<ValueType>(2 * std::countr_zero(key_size_) + (is_signed_ ? 0 : 1));
  }
  ValueRange range = values;
  range.array = &integers;
  kernels_.hash_values(range, buffer.data());
  return buffer.data();
}

const void* KeyEncoder::load_float_bits(const ValueRange& values, HashBuffer& buffer) const {
  const void* const words = load_words(values, buffer);
  if (key_size_ != form_.size) {
    for (std::uint64_t& word : std::span(buffer).first(values.count)) {
      word = FloatFormat{sizeof(float)}.widen(word);
    }
  }
  return words;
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

WideInteger KeyEncoder::load_unscaled(const ValueRange& values, const void* words,
                                      std::size_t index) const {
  if (key_size_ <= 8) return WideInteger::load(offset_bytes(words, 8 * index), 8, is_signed_);
  return WideInteger::load(offset_bytes(keys_.data, get_value_index(values, index) * key_size_),
                           key_size_, is_signed_);
}

void KeyEncoder::encode_bytes(const ValueRange& values, EncodedChunk& chunk) const {
  if (keys_.type == ValueType::fixed_width && !may_reject_keys_ && values.indices == nullptr) {
    hash_fixed_width(offset_bytes(keys_.data, values.first * keys_.width), keys_.width,
                     values.count, chunk.hashes.data());
    return;
  }
  // An array of ByteSlice would be cleared first, which a short batch cannot amortize.
  alignas(64) std::array<std::byte, kChunkSize * sizeof(ByteSlice)> storage;
  auto* const slices = reinterpret_cast<ByteSlice*>(storage.data());
  kernels_.load_slices(values, slices);
  hash_slices({slices, values.count}, chunk.hashes.data());
  if (!may_reject_keys_) return;
  for (std::size_t i = 0; i < values.count; ++i) {
    if (slices[i].size != form_.size) chunk.set_class(i, KeyClass::absent);
  }
}

void KeyEncoder::encode_integers(const ValueRange& values, EncodedChunk& chunk) const {
  if (key_size_ > 8 && !load_narrow_decimals(values, chunk.hashes)) {
    encode_numbers(values, chunk);
    return;
  }
  const WordKernels& word_kernels = find_word_kernels();
  const void* words = load_words(values, chunk.hashes);
  // Only times and decimals have a divisor, and they are signed.
  if (const auto divisor = static_cast<std::int64_t>(divisor_); divisor != 1) {
    for (std::size_t i = 0; i < values.count; ++i) {
      const auto key = load_unaligned<std::int64_t>(words, i);
      chunk.hashes[i] = static_cast<std::uint64_t>(key / divisor);
      chunk[KeyClass::absent][i / 64] |= std::uint64_t{key % divisor != 0} << i % 64;
    }
    words = chunk.hashes.data();
  }
  if (needs_range_check_) {
    word_kernels.mark_outliers(words, values.count, quotient_range_,
                               chunk[KeyClass::absent].data());
  }
  if (const std::uint64_t multiplier = multiplier_; multiplier != 1) {
    for (std::size_t i = 0; i < values.count; ++i) {
      chunk.hashes[i] = load_unaligned<std::uint64_t>(words, i) * multiplier;
    }
    words = chunk.hashes.data();
  }
  if (form_.encoding == Encoding::integer) {
    word_kernels.hash_words(words, values.count, form_.size, chunk.hashes.data());
    return;
  }
  for (std::size_t i = 0; i < values.count; ++i) {
    const auto word = load_unaligned<std::uint64_t>(words, i);
    const std::uint64_t sign = extend_sign(word);
    chunk.hashes[i] = hash_big_endian({word, sign, sign, sign, sign}, form_.size);
  }
}

void KeyEncoder::encode_float_bits(const ValueRange& values, EncodedChunk& chunk) const {
  const WordKernels& word_kernels = find_word_kernels();
  const FloatFormat format{form_.size};
  const void* const words = load_float_bits(values, chunk.hashes);
  ChunkBitmap outliers{};
  word_kernels.mark_outliers(words, values.count, format.get_held_range(), outliers.data());
  for_each_set_bit(outliers, [&](std::size_t i) {
    chunk.set_class(i, format.classify(load_unaligned<std::uint64_t>(words, i)));
  });
  word_kernels.hash_words(words, values.count, form_.size, chunk.hashes.data());
}

void KeyEncoder::encode_numbers(const ValueRange& values, EncodedChunk& chunk) const {
  const void* const words = load_words(values, chunk.hashes);
  const StoredForm form = form_;
  const bool has_floats = is_float(keys_.type);
  const FloatFormat key_format{key_size_};
  for (std::size_t i = 0; i < values.count; ++i) {
    StoredNumber number;
    if (is_valid_entry(values, i)) {
      number = has_floats
                   ? convert_double(form, key_format.widen(load_unaligned<std::uint64_t>(words, i)))
                   : convert_decimal(form, load_unscaled(values, words, i), get_scale(keys_));
    }
    chunk.hashes[i] = number.word;
    chunk.set_class(i, number.key_class);
  }
  if (form.encoding != Encoding::big_endian_integer) {
    find_word_kernels().hash_words(chunk.hashes.data(), values.count, form.size,
                                   chunk.hashes.data());
  }
}

std::string KeyEncoder::format_key(const ValueRange& values, std::size_t index) const {
  const KeyCategory category = get_key_layout(keys_).category;
  if (category == KeyCategory::bytes) {
    std::vector<ByteSlice> slices(values.count);
    kernels_.load_slices(values, slices.data());
    return std::format("of {} bytes", slices[index].size);
  }
  HashBuffer buffer;
  const void* const words = load_words(values, buffer);
  if (is_float(keys_.type)) {
    const auto bits = load_unaligned<std::uint64_t>(words, index);
    return std::format("{}", std::bit_cast<double>(FloatFormat{key_size_}.widen(bits)));
  }
  std::string text = load_unscaled(values, words, index).to_string();
  if (category == KeyCategory::time) text += std::format(" {}", get_unit_name(keys_.unit));
  if (get_scale(keys_) != 0) text += std::format("e{}", -std::int64_t{keys_.scale});
  return text;
}

}  // namespace bloomline::detail::parquet
