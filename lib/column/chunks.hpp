// The source of chunks for every batch call. It turns columns of any type, encoding and selection
// into hashes and a validity bitmap, so that no consumer depends on the form of a column.
#pragma once

#include <algorithm>
#include <array>
#include <optional>

#include "base/stack_array.hpp"
#include "bloomline/column.hpp"
#include "kernels/kernel_table.hpp"

namespace bloomline::detail {

// The chunk size of values that are their own hashes, and so need no buffer.
inline constexpr std::size_t kInPlaceChunkSize = 8 * kChunkSize;

// A bit for each key of a chunk.
using ChunkBitmap = std::array<std::uint64_t, kChunkSize / 64>;

// Room for the hashes of a chunk.
using HashBuffer = std::span<std::uint64_t>;

// Returns a chunk size whose buffers, with those of any consumer, fit on the stack beside a table
// of `table_bytes`, which is at most 18 KiB.
constexpr std::size_t choose_chunk_size(std::size_t table_bytes) {
  if (table_bytes <= std::size_t{4} << 10) return kChunkSize;
  return table_bytes <= std::size_t{12} << 10 ? kChunkSize / 2 : kChunkSize / 4;
}

// The keys of a batch, and the kernels that read them. With several columns, the hash of a key is
// hash_combine of its row from the left, and the key is null if any column is.
struct KeyColumns {
  const ColumnKernels& kernels;
  const ColumnData& column;  // The first. Its selection and null policy apply to the results.
  std::size_t column_count = 1;
  std::optional<FunctionRef<Column(std::size_t index)>> get_column = std::nullopt;

  void for_each_column(auto visit) const {
    visit(column, std::size_t{0});
    for (std::size_t i = 1; get_column && i < column_count; ++i) visit((*get_column)(i).data(), i);
  }
};

// `get_column` returns an element of `columns`. Throws if there is none.
KeyColumns make_key_columns(const char* call, const ColumnKernels& kernels,
                            std::span<const Column> columns,
                            FunctionRef<Column(std::size_t)> get_column);

inline bool may_have_nulls(const KeyColumns& keys) {
  bool has_bitmap = false;
  keys.for_each_column([&](const ColumnData& column, std::size_t /*index*/) {
    has_bitmap = has_bitmap || column.values.validity.bits != nullptr ||
                 column.row_validity.bits != nullptr || column.values.type == ValueType::null;
  });
  return has_bitmap;
}

// Defined in validation.cpp. Throws unless the columns have one size and every key can be read, so
// that no call fails half way. `call` starts the message. The rest of this file requires keys that
// have passed.
void validate_keys(const char* call, const KeyColumns& keys);

// The part of validate_keys that reads no value: the selection, dictionary indices and run ends.
void validate_rows(const char* call, const ColumnKernels& kernels, const ColumnData& column);

// Whether the values are their own hashes, and so can be probed in place.
inline bool is_hash_array(const ValueArray& values) {
  return values.type == ValueType::int64 || values.type == ValueType::uint64 ||
         (values.type == ValueType::time64 && values.unit == TimeUnit::nanoseconds);
}

// Iterates over the chunks of a batch, in order:
//   BLOOMLINE_DECLARE_CHUNK_SOURCE(chunk, keys);
//   while (chunk.advance()) consume(chunk.hash_keys());
// Every chunk but the last has a multiple of 64 keys. What a member returns is valid until the next
// advance().
class ChunkSource {
 public:
  // A chunk has at most `max_size` keys, a multiple of 64. Only hashes that are in place exceed
  // kChunkSize. Several columns need two sets of buffers, so an encoding halves their chunks.
  explicit ChunkSource(const KeyColumns& keys, std::size_t max_size = kChunkSize)
      : kernels_(keys.kernels), rows_(get_all_rows(keys.column)), column_(&keys.column) {
    std::size_t size_limit = kChunkSize;
    if (keys.column_count > 1) {
      combined_keys_.emplace(keys);
      keys.for_each_column([&](const ColumnData& column, std::size_t /*index*/) {
        if (column.encoding != RowEncoding::plain) size_limit = kChunkSize / 2;
      });
    }
    max_count_ = is_in_place() ? max_size : std::min(max_size, size_limit);
  }

  // Takes `values` as the keys. Their nulls are those of their array.
  ChunkSource(const ColumnKernels& kernels, const ValueRange& values,
              std::size_t max_size = kChunkSize)
      : kernels_(kernels),
        rows_{values.array, values.first, values.count, values.indices},
        max_count_(max_size) {}

  // The key count of the largest chunk, rounded up to a multiple of 64.
  [[nodiscard]] std::size_t get_capacity() const {
    return std::min<std::size_t>(max_count_, 64 * ceil_div(rows_.count, 64));
  }

  // For BLOOMLINE_DECLARE_CHUNK_SOURCE. The buffers are the hashes, the indices of an encoding,
  // and the validity.
  [[nodiscard]] std::size_t get_buffer_bytes() const {
    return 8 * get_hash_capacity() + 4 * get_index_capacity() + get_capacity() / 8;
  }

  void set_buffers(std::byte* memory) {
    hashes_ = {reinterpret_cast<std::uint64_t*>(memory), get_hash_capacity()};
    indices_ = reinterpret_cast<std::uint32_t*>(hashes_.data() + hashes_.size());
    valid_ = reinterpret_cast<std::uint64_t*>(indices_ + get_index_capacity());
  }

  // Reads the next chunk of the first column. Returns false after the last chunk.
  bool advance();

  // Likewise, but a key of an encoded column is null only if its row is, whatever its value.
  bool advance_rows();

  // The index in the batch of the chunk's first key, counted after the selection.
  [[nodiscard]] std::size_t get_first() const { return first_; }
  [[nodiscard]] std::size_t get_count() const { return values_.count; }

  // The values of the first column, for a consumer that has its own hash function.
  [[nodiscard]] const ValueRange& get_values() const { return values_; }

  // A bit for each key that is not null, or null if no key can be. It covers the columns after the
  // first only once the chunk has been hashed.
  [[nodiscard]] const std::uint64_t* get_validity() const { return values_.valid; }

  // A consumer may use it as scratch memory for a chunk of at most kChunkSize keys. Hashing and
  // advancing overwrite it.
  [[nodiscard]] HashBuffer get_hash_buffer() const { return hashes_; }

  // Returns a hash for each key: in place if possible, else in the hash buffer. That of a null key
  // is arbitrary. A chunk is hashed at most once, by one of these three members.
  HashSpan hash_keys();

  // Likewise, without the null keys. The chunk has at most kChunkSize keys.
  HashSpan hash_valid_keys();

  // Writes a hash for each key, in which a null column counts as kNullHash.
  void hash_rows(std::uint64_t* hashes);

  // Makes each key null whose bit of `valid` is clear.
  void intersect_validity(const std::uint64_t* valid);

 private:
  static ValueRange get_all_rows(const ColumnData& column) {
    return {&column.values, 0, column.selected_count, column.selection};
  }

  [[nodiscard]] bool is_encoded() const {
    return column_ != nullptr && column_->encoding != RowEncoding::plain;
  }

  [[nodiscard]] bool is_in_place() const {
    return is_hash_array(*rows_.array) && rows_.indices == nullptr && !is_encoded() &&
           !combined_keys_;
  }

  [[nodiscard]] std::size_t get_hash_capacity() const {
    return max_count_ <= kChunkSize ? get_capacity() : 0;
  }

  [[nodiscard]] std::size_t get_index_capacity() const { return is_encoded() ? get_capacity() : 0; }

  const ColumnKernels& kernels_;
  ValueRange rows_;  // Of the whole batch, before any encoding.
  const ColumnData* column_ = nullptr;
  std::optional<KeyColumns> combined_keys_;  // Only with several columns.
  std::size_t max_count_ = kChunkSize;
  std::size_t first_ = 0;
  ValueRange values_;
  HashBuffer hashes_;
  std::uint32_t* indices_ = nullptr;  // Of the values of an encoding.
  std::uint64_t* valid_ = nullptr;
};

// Declares the ChunkSource `name` from the other arguments, with its buffers on the stack. Like
// BLOOMLINE_STACK_ARRAY, it must not be in a loop.
#define BLOOMLINE_DECLARE_CHUNK_SOURCE(name, ...)     \
  ::bloomline::detail::ChunkSource name(__VA_ARGS__); \
  (name).set_buffers(BLOOMLINE_STACK_ARRAY(std::byte, (name).get_buffer_bytes()))

// Calls visit(chunk) for a consumer that ignores the order and the repeats of keys. It may visit a
// run, or a dictionary value that some row uses, only once.
void for_each_deduplicated_chunk(const KeyColumns& keys, FunctionRef<void(ChunkSource&)> visit);

enum class Repeats : std::uint8_t {
  keep,    // Every key, in order.
  ignore,  // As for_each_deduplicated_chunk.
};

// Calls visit(hashes) for the keys that are not null, with at most kChunkSize at a time.
void for_each_hash_chunk(const KeyColumns& keys, Repeats repeats,
                         FunctionRef<void(const HashSpan& hashes)> visit);

}  // namespace bloomline::detail
