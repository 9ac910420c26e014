// The batch calls and probes. The generic driver handles nulls, selections and encodings.
#include "base/errors.hpp"
#include "batch/driver.hpp"
#include "bloomline/detail/parquet_calls.hpp"
#include "parquet/key_encoder.hpp"

namespace bloomline::detail::parquet {
namespace {

bool has_set_bit(const ChunkBitmap& bitmap) { return bitmap != ChunkBitmap{}; }

// Replaces the results of the keys whose hash does not decide.
void apply_key_classes(const FilterData& filter, const StoredForm& form, const KeyClasses& classes,
                       std::size_t key_count, std::uint8_t* bitmap) {
  const bool zero_hits = has_set_bit(classes.zero) && check_zero(filter, {form.size});
  ChunkBitmap hits{};
  std::memcpy(hits.data(), bitmap, ceil_div(key_count, 8));
  for (std::size_t i = 0; 64 * i < key_count; ++i) {
    hits[i] = (hits[i] & ~classes.unrepresentable[i]) | classes.ambiguous[i] |
              (zero_hits ? classes.zero[i] : 0);
  }
  std::memcpy(bitmap, hits.data(), ceil_div(key_count, 8));
}

void require_storable_keys(const ParquetColumnType& type, const KeyEncoder& encoder,
                           const ValueRange& values, const EncodedChunk& chunk) {
  if (!chunk.has_classified_keys) return;
  for_each_set_bit(chunk.classes.unrepresentable, [&](std::size_t index) {
    throw_error(Code::invalid_argument, "add_batch: key {} is not representable in column type {}",
                encoder.format_key(values, index), format_type(type));
  });
  for_each_set_bit(chunk.classes.ambiguous, [&](std::size_t index) {
    throw_error(Code::invalid_argument,
                "add_batch: key {} has no unique stored form in column type {}",
                encoder.format_key(values, index), format_type(type));
  });
}

}  // namespace

std::size_t check_column(const FilterData& filter, const ParquetColumnType& type,
                         const ColumnData& column, const ResultSpan& results) {
  const Kernels& kernels = get_kernels(filter);
  const KeyEncoder encoder(get_call_name(results), type, *kernels.columns, column.values);
  const auto probe_chunk = [&](const ChunkSource& source, std::uint8_t* bitmap) {
    EncodedChunk chunk(source);
    encoder.hash_and_classify_keys(source.get_values(), chunk);
    kernels.check(filter, {chunk.hashes.data(), source.get_count()}, bitmap);
    if (!chunk.has_classified_keys) return;
    apply_key_classes(filter, encoder.get_form(), chunk.classes, source.get_count(), bitmap);
  };
  return check_rows({*kernels.columns, column}, results, probe_chunk);
}

void add_column(const FilterData& filter, const ParquetColumnType& type, const ColumnData& column) {
  const Kernels& kernels = get_kernels(filter);
  const KeyColumns keys{*kernels.columns, column};
  const KeyEncoder encoder("add_batch", type, keys.kernels, column.values);
  validate_keys("add_batch", keys);
  if (column.values.type == ValueType::null) return;
  // The first pass only validates, so that an error leaves the filter unchanged.
  if (encoder.may_reject_keys()) {
    for_each_deduplicated_chunk(keys, [&](const ChunkSource& source) {
      EncodedChunk chunk(source);
      encoder.hash_and_classify_keys(source.get_values(), chunk);
      require_storable_keys(type, encoder, source.get_values(), chunk);
    });
  }
  for_each_deduplicated_chunk(keys, [&](const ChunkSource& source) {
    EncodedChunk chunk(source);
    encoder.hash_keys(source.get_values(), chunk);
    HashSpan hashes{chunk.hashes.data(), source.get_count()};
    if (const std::uint64_t* const valid = source.get_validity()) {
      hashes.count = keys.kernels.compress_hashes(hashes, valid, chunk.hashes.data());
    }
    kernels.add(filter, hashes);
  });
}

// The probe keeps the hashes of the keys in no class, and those of both zeros if a key is a zero.
ParquetHashes hash_column(const ParquetColumnType& type, const ColumnData& column) {
  constexpr const char* kCall = "Parquet probe";
  validate_type(kCall, type);
  const KeyColumns keys{find_column_kernels(), column};
  const KeyEncoder encoder(kCall, type, keys.kernels, column.values);
  validate_keys(kCall, keys);

  ParquetHashes probe{.column_type = type, .hashes = {}};
  bool has_zero = false;
  BLOOMLINE_DECLARE_CHUNK_SOURCE(source, keys);
  while (!probe.always_matches && source.advance()) {
    const ValueRange& values = source.get_values();
    EncodedChunk chunk(source);
    encoder.hash_and_classify_keys(values, chunk);
    std::uint64_t* const hashes = chunk.hashes.data();
    std::size_t kept_count = values.count;
    if (values.valid != nullptr || chunk.has_classified_keys) {
      ChunkBitmap kept_bits = get_valid_bits(values);
      probe.always_matches =
          column.nulls_pass && kept_bits != get_valid_bits({.count = values.count});
      if (chunk.has_classified_keys) {
        probe.always_matches |= has_set_bit(chunk.classes.ambiguous);
        has_zero |= has_set_bit(chunk.classes.zero);
        for (std::size_t i = 0; i < kept_bits.size(); ++i) {
          kept_bits[i] &= ~(chunk.classes.unrepresentable[i] | chunk.classes.zero[i]);
        }
      }
      kept_count = keys.kernels.compress_hashes({hashes, values.count}, kept_bits.data(), hashes);
    }
    if (probe.hashes.empty()) probe.hashes.reserve(column.selected_count);
    probe.hashes.insert(probe.hashes.end(), hashes, hashes + kept_count);
  }
  if (has_zero) probe.hashes.append_range(hash_zeros({encoder.get_form().size}));
  return probe;
}

// It probes in spans of doubling length, because a row group that holds one key often holds many.
bool check_any(const FilterData& filter, std::span<const std::uint64_t> hashes) noexcept {
  std::span<const std::uint64_t> remaining = hashes;
  for (std::size_t limit = 16; !remaining.empty(); limit = std::min(2 * limit, kChunkSize)) {
    const std::size_t count = std::min(limit, remaining.size());
    ChunkBitmap hits;
    if (get_kernels(filter).check(filter, {remaining.data(), count}, hits.data()) != 0) return true;
    remaining = remaining.subspan(count);
  }
  return false;
}

}  // namespace bloomline::detail::parquet
