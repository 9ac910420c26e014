// The driver, and below it the batch calls of Filter and CountingFilter. docs/design.md lists the
// routes that a batch can take.
#include "batch/driver.hpp"

#include <algorithm>
#include <cassert>
#include <utility>

#include "base/bits.hpp"
#include "base/block_traits.hpp"
#include "base/errors.hpp"
#include "batch/partitioner.hpp"
#include "column/encodings.hpp"
#include "kernels/pipeline/tuning.hpp"

namespace bloomline::detail {
namespace {

// The functions with large buffers are not inlined, so that the stack holds only those in use.

// The general route: one probe for each chunk. `source` are the arguments of a ChunkSource.
[[gnu::noinline]] void probe_chunks(ChunkProbe probe, ResultWriter& writer, const auto&... source) {
  BLOOMLINE_DECLARE_CHUNK_SOURCE(chunk, source...);
  auto* const buffer = BLOOMLINE_STACK_ARRAY(std::uint64_t, chunk.get_capacity() / 64);
  while (chunk.advance()) {
    std::uint8_t* const hits = writer.choose_hit_buffer(chunk.get_first(), buffer);
    probe(chunk, hits);
    writer.write_chunk(chunk.get_first(), chunk.get_count(), hits, chunk.get_validity());
  }
}

// Memoizes the probe: each value of the dictionary is probed once, into a table that includes the
// null policy, and a row then costs one bit lookup.
[[gnu::noinline]] void check_dictionary(const KeyColumns& keys, const ValueRange& dictionary,
                                        ChunkProbe probe, ResultWriter& writer) {
  assert(dictionary.count <= kMaxDictionaryTableSize);
  const std::size_t word_count = ceil_div(dictionary.count, 64);
  auto* const table = BLOOMLINE_STACK_ARRAY(std::uint64_t, word_count);
  ResultWriter table_writer(keys, {ResultSpan::Format::bitmap, table, 8 * word_count});
  const std::size_t chunk_size = choose_chunk_size(8 * word_count);
  probe_chunks(probe, table_writer, keys.kernels, dictionary, chunk_size);
  look_up_rows(keys, table, writer, 2 * chunk_size);  // It has fewer buffers than a probe.
}

// Replaces each bit with the XOR of itself and all lower bits of the bitmap.
void compute_prefix_xor(std::span<std::uint64_t> words) {
  std::uint64_t carry = 0;
  for (std::uint64_t& word : words) {
    for (int shift = 1; shift < 64; shift *= 2) word ^= word << shift;
    word ^= carry;
    carry = 0 - (word >> 63);
  }
}

// Probes each run once, and expands the results by delta decoding: it sets the bit of each row at
// which the result changes, and a prefix XOR fills the rows between. So a run costs the same at any
// length. Chunks of rows and of runs advance independently, and `run` always holds `row`.
[[gnu::noinline]] void check_runs(const KeyColumns& keys, const ValueRange& run_values,
                                  ChunkProbe probe, ResultWriter& writer) {
  const ColumnKernels& kernels = keys.kernels;
  const ColumnData& column = keys.column;
  BLOOMLINE_DECLARE_CHUNK_SOURCE(runs, kernels, run_values);
  ChunkBitmap run_hits{};
  const ValueArray end_array = get_index_array(column);
  const HashBuffer run_ends = runs.get_hash_buffer();  // It is free once the runs are probed.
  const std::size_t max_word_count = ceil_div(std::min(kInPlaceChunkSize, column.row_count), 64);
  auto* const hits = BLOOMLINE_STACK_ARRAY(std::uint64_t, max_word_count);
  auto* const row_validity = BLOOMLINE_STACK_ARRAY(std::uint64_t, max_word_count);
  std::size_t run = 0;  // Within the chunk of `runs`.

  for (std::size_t first = 0; first < column.row_count; first += kInPlaceChunkSize) {
    const std::size_t count = std::min(kInPlaceChunkSize, column.row_count - first);
    const std::span words(hits, ceil_div(count, 64));
    std::ranges::fill(words, 0);
    std::uint64_t previous_result = 0;
    for (std::size_t row = 0; row < count;) {
      if (run == runs.get_count()) {
        [[maybe_unused]] const bool has_runs = runs.advance();
        assert(has_runs);
        probe(runs, reinterpret_cast<std::uint8_t*>(run_hits.data()));
        if (const std::uint64_t* const valid = runs.get_validity()) {
          kernels.apply_null_policy(valid, runs.get_count(), column.nulls_pass, run_hits.data());
        }
        kernels.hash_values({&end_array, runs.get_values().first, runs.get_count()},
                            run_ends.data());
        run = 0;
      }
      // The word stays in a register, so that short runs do not depend on one another's stores.
      const std::uint64_t origin = column.first_row + first;
      const std::size_t run_count = runs.get_count();
      std::size_t word_index = row / 64;
      std::uint64_t word = hits[word_index];
      do {
        const std::uint64_t result = (run_hits[run / 64] >> run % 64) & 1;
        word = std::exchange(word_index, row / 64) == row / 64 ? word : 0;
        word |= (result ^ std::exchange(previous_result, result)) << row % 64;
        hits[word_index] = word;
        row = run_ends[run++] - origin;
      } while (row < count && run < run_count);
      run -= row > count;  // That run continues in the next chunk of rows.
    }
    compute_prefix_xor(words);
    words.back() &= make_low_mask((count - 1) % 64 + 1);
    const bool has_nulls = column.row_validity.bits != nullptr;
    if (has_nulls) {
      kernels.gather_bits(column.row_validity, {.first = first, .count = count}, row_validity);
    }
    writer.write_chunk(first, count, hits, has_nulls ? row_validity : nullptr);
  }
}

// A selection or an encoding may read a value after an earlier chunk's results have replaced it.
void require_separate_rows(const char* call, const KeyColumns& keys, const ResultSpan& rows) {
  keys.for_each_column([&](const ColumnData& column, std::size_t /*index*/) {
    if (rows.data == column.values.data && column.selected_count != 0 &&
        (column.selection != nullptr || column.encoding != RowEncoding::plain)) {
      throw_error(Code::invalid_argument,
                  "{}: rows is the same array as the keys, which have a selection or an "
                  "encoding: expected a separate array",
                  call);
    }
  });
}

// A parallel bit deposit: returns the bits of `packed`, in order, at the set positions of `valid`.
ChunkBitmap deposit_bits(const ChunkBitmap& packed, const std::uint64_t* valid, std::size_t count) {
  ChunkBitmap deposited{};
  std::size_t packed_index = 0;
  for (std::size_t i = 0; i < ceil_div(count, 64); ++i) {
    std::uint64_t word = 0;
    for (std::uint64_t mask = valid[i]; mask != 0; mask &= mask - 1) {
      word |= mask & (0 - mask) & (0 - std::uint64_t{test_bit(packed.data(), packed_index++)});
    }
    deposited[i] = word;
  }
  return deposited;
}

// Returns the keys if they are an array of hashes without nulls. A kernel takes that as it is, with
// nothing to validate or convert.
std::optional<HashSpan> find_hash_array(const ColumnData& column) {
  if (!is_hash_array(column.values) || column.values.validity.bits != nullptr ||
      column.encoding != RowEncoding::plain || column.selection != nullptr) {
    return std::nullopt;
  }
  return HashSpan{column.values.data, column.selected_count};
}

// These three drive `kernel`, a slot of get_kernels(filter), and return the sum of its counts.
// `call` starts an error message.

std::size_t check_with_kernel(const FilterData& filter, Kernels::CheckKernel kernel,
                              const ColumnData& column, const ResultSpan& results) {
  // A bitmap that is too short reaches check_rows, which throws.
  const std::optional<HashSpan> all_hashes = find_hash_array(column);
  if (all_hashes && results.format == ResultSpan::Format::bitmap &&
      all_hashes->count <= 8 * results.size) {
    return kernel(filter, *all_hashes, results.data);
  }
  return check_hashed_rows(
      {*get_kernels(filter).columns, column}, results,
      [&](const HashSpan& hashes, std::uint8_t* bitmap) { kernel(filter, hashes, bitmap); });
}

std::size_t update_with_kernel(const char* call, const FilterData& filter,
                               Kernels::UpdateKernel kernel, const ColumnData& column) {
  if (const std::optional<HashSpan> hashes = find_hash_array(column)) {
    return kernel(filter, *hashes);
  }
  const KeyColumns keys{*get_kernels(filter).columns, column};
  validate_keys(call, keys);
  std::size_t success_count = 0;
  for_each_hash_chunk(keys,
                      get_traits(filter.format).is_idempotent ? Repeats::ignore : Repeats::keep,
                      [&](const HashSpan& hashes) { success_count += kernel(filter, hashes); });
  return success_count;
}

std::size_t check_and_add_with_kernel(const char* call, const FilterData& filter,
                                      Kernels::CheckKernel kernel, const ColumnData& column,
                                      std::span<std::uint8_t> bitmap) {
  const std::optional<HashSpan> all_hashes = find_hash_array(column);
  if (all_hashes && all_hashes->count <= 8 * bitmap.size()) {
    return kernel(filter, *all_hashes, bitmap.data());
  }
  return check_and_add_rows(
      {*get_kernels(filter).columns, column}, bitmap,
      [&](const HashSpan& hashes, std::uint8_t* bits) { kernel(filter, hashes, bits); }, call);
}

}  // namespace

void validate_check(const char* call, const KeyColumns& keys, const ResultSpan& results) {
  require_result_size(call, results, keys.column.selected_count);
  if (results.format == ResultSpan::Format::row_indices) require_separate_rows(call, keys, results);
  validate_keys(call, keys);
}

std::size_t check_rows(const KeyColumns& keys, const ResultSpan& results, ChunkProbe probe,
                       std::size_t in_place_size) {
  validate_check(get_call_name(results), keys, results);
  ResultWriter writer(keys, results);
  const std::optional<ValueRange> values = find_shared_values(keys);
  if (!values) {
    probe_chunks(probe, writer, keys, in_place_size);
  } else if (keys.column.encoding == RowEncoding::dictionary) {
    check_dictionary(keys, *values, probe, writer);
  } else {
    check_runs(keys, *values, probe, writer);
  }
  return writer.get_hit_count();
}

[[gnu::noinline]] void look_up_rows(const KeyColumns& keys, const std::uint64_t* table,
                                    ResultWriter& writer, std::size_t max_chunk_size) {
  assert(keys.column_count == 1 && keys.column.encoding == RowEncoding::dictionary);
  BLOOMLINE_DECLARE_CHUNK_SOURCE(chunk, keys, max_chunk_size);
  while (chunk.advance_rows()) {
    ChunkBitmap hits;
    keys.kernels.look_up_bits(table, keys.column.values.value_count, chunk.get_values(),
                              hits.data());
    writer.write_chunk(chunk.get_first(), chunk.get_count(), hits.data(), chunk.get_validity());
  }
}

std::size_t check_and_add_rows(const KeyColumns& keys, std::span<std::uint8_t> bitmap,
                               HashUpdate update, const char* call) {
  const ResultSpan results{ResultSpan::Format::bitmap, bitmap.data(), bitmap.size()};
  const std::size_t key_count = keys.column.selected_count;
  validate_check(call, keys, results);
  ResultWriter writer(keys, results);
  BLOOMLINE_DECLARE_CHUNK_SOURCE(chunk, keys);
  while (chunk.advance()) {
    const std::size_t first = chunk.get_first();
    const std::size_t count = chunk.get_count();
    const HashSpan hashes = chunk.hash_valid_keys();
    ChunkBitmap hits;
    hits.fill(~std::uint64_t{0});
    const auto write_results = [&] {
      const std::uint64_t* const valid = chunk.get_validity();
      if (valid != nullptr) hits = deposit_bits(hits, valid, count);
      hits[(count - 1) / 64] &= make_low_mask((count - 1) % 64 + 1);
      writer.write_chunk(first, count, hits.data(), valid);
    };
    try {
      update(hashes, reinterpret_cast<std::uint8_t*>(hits.data()));
    } catch (...) {
      std::ranges::fill(bitmap.subspan(first / 8, ceil_div(key_count - first, 8)), 0xff);
      bitmap[(key_count - 1) / 8] =
          static_cast<std::uint8_t>(make_low_mask((key_count - 1) % 8 + 1));
      write_results();
      throw;
    }
    write_results();
  }
  return writer.get_hit_count();
}

std::size_t check_column(const FilterData& filter, const ColumnData& column,
                         const ResultSpan& results, std::span<std::byte> scratch) {
  return should_partition(filter, column, scratch)
             ? check_partitioned(filter, column, results, scratch)
             : check_with_kernel(filter, get_kernels(filter).check, column, results);
}

void add_column(const FilterData& filter, const ColumnData& column, std::span<std::byte> scratch) {
  if (should_partition(filter, column, scratch)) {
    add_partitioned(filter, column, scratch);
  } else {
    update_with_kernel("add_batch", filter, get_kernels(filter).add, column);
  }
}

std::size_t check_and_add_column(const FilterData& filter, const ColumnData& column,
                                 std::span<std::uint8_t> bitmap) {
  return check_and_add_with_kernel("check_and_add_batch", filter, get_kernels(filter).check_and_add,
                                   column, bitmap);
}

bool check_and_add_hash(const FilterData& filter, std::uint64_t hash) noexcept {
  return get_kernels(filter).check_and_add_one(filter, hash);
}

std::size_t remove_column(const FilterData& filter, const ColumnData& column) {
  return update_with_kernel("remove_batch", filter, get_kernels(filter).remove, column);
}

bool remove_hash(const FilterData& filter, std::uint64_t hash) noexcept {
  return get_kernels(filter).remove_one(filter, hash);
}

std::size_t check_column_concurrent(const FilterData& filter, const ColumnData& column,
                                    const ResultSpan& results) {
  return check_with_kernel(filter, get_kernels(filter).check_concurrent, column,
                           {results.format, results.data, results.size, true});
}

bool check_hash_concurrent(const FilterData& filter, std::uint64_t hash) noexcept {
  return get_kernels(filter).check_one_concurrent(filter, hash);
}

void add_column_concurrent(const FilterData& filter, const ColumnData& column) {
  update_with_kernel("add_batch_concurrent", filter, get_kernels(filter).add_concurrent, column);
}

std::size_t check_and_add_column_concurrent(const FilterData& filter, const ColumnData& column,
                                            std::span<std::uint8_t> bitmap) {
  return check_and_add_with_kernel("check_and_add_batch_concurrent", filter,
                                   get_kernels(filter).check_and_add_concurrent, column, bitmap);
}

bool check_and_add_hash_concurrent(const FilterData& filter, std::uint64_t hash) noexcept {
  return get_kernels(filter).check_and_add_one_concurrent(filter, hash);
}

}  // namespace bloomline::detail
