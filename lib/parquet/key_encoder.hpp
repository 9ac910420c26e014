// Converts keys by value to the form that a column stores, and hashes them.
#pragma once

#include "column/chunks.hpp"
#include "hash/decimal.hpp"
#include "parquet/floats.hpp"
#include "parquet/stored_form.hpp"

namespace bloomline::detail::parquet {

// The keys of a chunk whose hash does not decide a check. A null key is in no class.
struct KeyClasses {
  ChunkBitmap unrepresentable;  // No value of the column equals the key, so it checks absent.
  ChunkBitmap zero;             // A float zero, which has two hashes.
  ChunkBitmap ambiguous;        // Its stored form is unknown, as for a NaN, so it checks present.
};

struct EncodedChunk {
  explicit EncodedChunk(const ChunkSource& source) : hashes(source.get_hash_buffer()) {}

  [[nodiscard]] std::string* find_plain_value(std::size_t index) const {
    return plain_values != nullptr ? plain_values + index : nullptr;
  }

  HashBuffer hashes;  // Arbitrary for a null, unrepresentable or ambiguous key.
  // If the caller sets it, it also gets the bytes that are hashed, for each key that has a hash.
  std::string* plain_values = nullptr;
  bool has_classified_keys = false;
  KeyClasses classes;  // Indeterminate unless has_classified_keys.
};

// Encodes the values of one array for one column.
class KeyEncoder {
 public:
  // Throws if `keys` are of another category than the column. `call` starts the message.
  KeyEncoder(const char* call, const ParquetColumnType& type, const ColumnKernels& kernels,
             const ValueArray& keys);

  [[nodiscard]] const StoredForm& get_form() const { return form_; }

  // Returns false if the types alone show that every key can be added.
  [[nodiscard]] bool may_reject_keys() const { return may_reject_keys_; }

  // Takes 1 to kChunkSize values of the array.
  void hash_and_classify_keys(const ValueRange& values, EncodedChunk& chunk) const;

  // Likewise, for a caller that reads only chunk.hashes.
  void hash_keys(const ValueRange& values, EncodedChunk& chunk) const;

  // Returns entry `index` of `values` as text for a message.
  [[nodiscard]] std::string format_key(const ValueRange& values, std::size_t index) const;

 private:
  enum class Method : std::uint8_t {
    none,      // All keys are null, or the stored form is unknown.
    bytes,     // Strings, as they are.
    floats,    // Any numbers, rounded for a float column.
    integers,  // Integers, decimals and times that need at most a change of unit in 64 bits.
    decimals,  // All other numbers, in exact arithmetic.
  };

  void plan_integers(std::uint64_t key_unit, std::uint64_t stored_unit);
  void plan_numbers();

  // Returns each value's bits, extended to 64: in place if possible, else in `buffer`. For wider
  // values it returns `buffer` as it is.
  const void* load_words(const ValueRange& values, HashBuffer& buffer) const;
  // Likewise for the nearest floats of the column's format.
  const void* load_rounded_floats(const ValueRange& values, HashBuffer& buffer) const;
  // For an integer, decimal or time. `words` is the result of load_words.
  Decimal load_decimal(const ValueRange& values, const void* words, std::size_t index) const;

  // Writes decimals of more than 8 bytes to `buffer`, and returns whether all fit in 8.
  bool load_narrow_decimals(const ValueRange& values, HashBuffer& buffer) const;

  // Hashes the low bytes of each word, as many as the column stores.
  void hash_words(const void* words, std::size_t count, EncodedChunk& chunk) const;

  void encode_bytes(const ValueRange& values, EncodedChunk& chunk) const;
  void encode_integers(const ValueRange& values, EncodedChunk& chunk) const;
  void encode_floats(const ValueRange& values, EncodedChunk& chunk) const;
  void encode_decimals(const ValueRange& values, EncodedChunk& chunk) const;

  const ColumnKernels& kernels_;
  const ValueArray& keys_;
  StoredForm form_;
  Method method_ = Method::none;
  bool may_reject_keys_ = true;

  KeyCategory category_ = KeyCategory::number;
  std::size_t key_size_ = 0;  // Of a number or time.
  bool is_signed_ = false;
  bool has_floats_ = false;

  // For Method::integers: the stored value is key / divisor_ * multiplier_, if the quotient is
  // whole and in quotient_range_.
  std::uint64_t divisor_ = 1;
  std::uint64_t multiplier_ = 1;
  WordRange quotient_range_{};
  bool needs_range_check_ = true;
};

// Calls visit(index) for each set bit of `bitmap`, in order.
template <class Visit>
void for_each_set_bit(const ChunkBitmap& bitmap, Visit visit) {
  for (std::size_t word = 0; word < bitmap.size(); ++word) {
    for (std::uint64_t bits = bitmap[word]; bits != 0; bits &= bits - 1) {
      visit(64 * word + static_cast<std::size_t>(std::countr_zero(bits)));
    }
  }
}

// Returns a bit for each entry of `values` that is not null.
ChunkBitmap get_valid_bits(const ValueRange& values);

}  // namespace bloomline::detail::parquet
