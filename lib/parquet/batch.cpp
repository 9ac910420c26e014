// The batch calls and probes. The generic driver handles nulls, selections and encodings.
#include "base/errors.hpp"
#include "batch/driver.hpp"
#include "batch/results.hpp"
#include "bloomline/detail/parquet_calls.hpp"
#include "parquet/key_encoder.hpp"

namespace bloomline::detail::parquet {
namespace {

bool has_set_bit(const ChunkBitmap& bitmap) { return bitmap != ChunkBitmap{}; }

// Replaces the results of the keys whose hash does not decide, and returns the number of hits.
std::size_t correct_results(const FilterData& filter, const StoredForm& form, EncodedChunk& chunk,
                            std::size_t key_count, std::uint8_t* bitmap) {
  using enum KeyClass;
  const bool zero_hits = has_set_bit(chunk[zero]) && FloatFormat{form.size}.check_zero(filter);
  ChunkBitmap hits{};
  std::memcpy(hits.data(), bitmap, ceil_div(key_count, 8));
  std::size_t hit_count = 0;
  for (std::size_t i = 0; 64 * i < key_count; ++i) {
    hits[i] = (hits[i] & ~chunk[absent][i]) | chunk[nan][i] | chunk[unknown][i] |
              (zero_hits ? chunk[zero][i] : 0);
    hit_count += static_cast<std::size_t>(std::popcount(hits[i]));
  }
  std::memcpy(bitmap, hits.data(), ceil_div(key_count, 8));
  return hit_count;
}

void require_storable_keys(const ParquetColumnType& type, const KeyEncoder& encoder,
                           const ValueRange& values, EncodedChunk& chunk) {
  if (chunk.is_all_held) return;
  for_each_set_bit(chunk[KeyClass::absent], [&](std::size_t index) {
    throw_error(Code::invalid_argument, "add_batch: a Parquet column of {} cannot hold the key {}",
                format_type(type), encoder.format_key(values, index));
  });
  for_each_set_bit(chunk[KeyClass::unknown], [&](std::size_t index) {
    throw_error(Code::invalid_argument,
                "add_batch: the key {} has no unique stored form in a Parquet column of {}",
                encoder.format_key(values, index), format_type(type));
  });
}

}  // namespace

std::size_t check_column(const FilterData& filter, const ParquetColumnType& type,
                         const ColumnData& column, const ResultSpan& results) {
  const Kernels& kernels = get_kernels(filter);
  const KeyEncoder encoder(get_call_name(results), type, *kernels.columns, column.values);
  return check_rows({*kernels.columns, column}, results,
                    [&](ChunkSource& source, std::uint8_t* bitmap) {
                      const ValueRange& values = source.get_values();
                      EncodedChunk chunk;
                      encoder.encode(values, chunk);
                      kernels.check(filter, {chunk.hashes.data(), values.count}, bitmap);
                      if (!chunk.is_all_held)
                        correct_results(filter, encoder.get_form(), chunk, values.count, bitmap);
                    });
}

void add_column(const FilterData& filter, const ParquetColumnType& type, const ColumnData& column) {
  const Kernels& kernels = get_kernels(filter);
  const ColumnKernels& columns = *kernels.columns;
  const KeyEncoder encoder("add_batch", type, columns, column.values);
  const KeyColumns keys{columns, column};
  validate_keys("add_batch", keys);
  if (column.values.type == ValueType::null) return;
  EncodedChunk chunk;
  if (encoder.may_reject_keys()) {
    for_each_deduplicated_chunk(keys, [&](ChunkSource& source) {
      const ValueRange& values = source.get_values();
      encoder.encode(values, chunk);
      require_storable_keys(type, encoder, values, chunk);
    });
  }
  for_each_deduplicated_chunk(keys, [&](ChunkSource& source) {
    const ValueRange& values = source.get_values();
    encoder.hash(values, chunk);
    HashSpan hashes{chunk.hashes.data(), values.count};
    if (values.valid != nullptr) {
      hashes.count = columns.compress_hashes(hashes, values.valid, chunk.hashes.data());
    }
    kernels.add(filter, hashes);
  });
}

ParquetHashes hash_column(const ParquetColumnType& type, const ColumnData& column) {
  constexpr const char* kCall = "Parquet probe";
  validate_type(kCall, type);
  const ColumnKernels& columns = find_column_kernels();
  const KeyEncoder encoder(kCall, type, columns, column.values);
  const KeyColumns keys{columns, column};
  validate_keys(kCall, keys);

  ParquetHashes probe{.column_type = type, .hashes = {}};
  bool has_zero = false;
  for (ChunkSource source(keys); !probe.always_matches && source.advance();) {
    const ValueRange& values = source.get_values();
    using enum KeyClass;
    EncodedChunk chunk;
    encoder.encode(values, chunk);
    std::uint64_t* const hashes = chunk.hashes.data();
    std::size_t held_count = values.count;
    if (values.valid != nullptr || !chunk.is_all_held) {
      ChunkBitmap held_bits = get_valid_bits(values);
      probe.always_matches =
          column.nulls_pass && held_bits != get_valid_bits({.count = values.count});
      if (!chunk.is_all_held) {
        probe.always_matches |= has_set_bit(chunk[nan]) || has_set_bit(chunk[unknown]);
        has_zero |= has_set_bit(chunk[zero]);
        for (std::size_t i = 0; i < held_bits.size(); ++i) {
          held_bits[i] &= ~(chunk[absent][i] | chunk[zero][i]);
        }
      }
      held_count = columns.compress_hashes({hashes, values.count}, held_bits.data(), hashes);
    }
    if (probe.hashes.empty()) probe.hashes.reserve(column.selected_count);
    probe.hashes.insert(probe.hashes.end(), hashes, hashes + held_count);
  }
  if (has_zero) probe.hashes.append_range(FloatFormat{encoder.get_form().size}.hash_zeros());
  return probe;
}

bool check_any(const FilterData& filter, const ParquetHashes& probe) noexcept {
  if (probe.always_matches) return true;
  const Kernels& kernels = get_kernels(filter);
  std::span<const std::uint64_t> rest = probe.hashes;
  if (rest.size() == 1) return kernels.check_one(filter, rest[0]);
  // The first chunks are short, because a row group that holds one of the keys often holds many.
  for (std::size_t limit = 16; !rest.empty(); limit = std::min(2 * limit, kChunkSize)) {
    const std::size_t count = std::min(limit, rest.size());
    ChunkBitmap hits;
    if (kernels.check(filter, {rest.data(), count}, hits.data()) != 0) return true;
    rest = rest.subspan(count);
  }
  return false;
}

}  // namespace bloomline::detail::parquet
