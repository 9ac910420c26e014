#include "batch/driver.hpp"

#include <algorithm>
#include <utility>

#include "base/bits.hpp"
#include "base/errors.hpp"
#include "batch/results.hpp"
#include "column/encodings.hpp"
#include "kernels/pipeline/tuning.hpp"

namespace bloomline::detail {
namespace {

// Runs `probe` into whole words, whose bits past the chunk are zero.
std::size_t probe_into_words(const auto& probe, const auto& chunk, std::uint64_t* hits) {
  hits[(chunk.count - 1) / 64] = 0;
  return probe(chunk, reinterpret_cast<std::uint8_t*>(hits));
}

// Writes a bit for each of the consecutive `values`, with the null policy applied.
void probe_values(const ColumnKernels& kernels, const ValueRange& values, bool nulls_pass,
                  ValueProbe probe, std::uint64_t* hits) {
  for_each_value_chunk(kernels, values, [&](const ValueRange& chunk) {
    std::uint64_t* const words = hits + (chunk.first - values.first) / 64;
    probe_into_words(probe, chunk, words);
    if (chunk.valid != nullptr) {
      kernels.apply_null_policy(chunk.valid, chunk.count, nulls_pass, words);
    }
  });
}

// Probes each value of the dictionary once, and looks up the result of each row.
[[gnu::noinline]] void check_dictionary(const ColumnKernels& kernels, const ColumnData& column,
                                        const ValueRange& dictionary, ValueProbe probe,
                                        ResultWriter& writer) {
  alignas(64) std::array<std::uint64_t, kMaxDictionaryTableSize / 64> value_hits;
  probe_values(kernels, dictionary, column.nulls_pass, probe, value_hits.data());
  ChunkReader reader(kernels, column);
  for (std::size_t first = 0; first < column.selected_count; first += kChunkSize) {
    const ValueRange rows =
        reader.read_indices(first, std::min(kChunkSize, column.selected_count - first));
    ChunkBitmap hits;
    kernels.look_up_bits(value_hits.data(), dictionary.count, rows, hits.data());
    writer.write_chunk(hits.data(), rows.count, kernels.count_bits(hits.data(), rows.count),
                       rows.valid);
  }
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

// Marks the rows at which the result changes, so that a run costs the same at any length.
[[gnu::noinline]] void check_runs(const ColumnKernels& kernels, const ColumnData& column,
                                  const ValueRange& all_runs, ValueProbe probe,
                                  ResultWriter& writer) {
  const std::size_t end_run = all_runs.first + all_runs.count;
  std::size_t run = all_runs.first;
  // The results and ends of the runs from first_probed_run up to end_probed_run.
  std::size_t first_probed_run = run;
  std::size_t end_probed_run = run;
  ChunkBitmap run_hits;
  HashBuffer run_ends;

  for (std::size_t first = 0; first < column.row_count; first += kInPlaceChunkSize) {
    const std::size_t count = std::min(kInPlaceChunkSize, column.row_count - first);
    InPlaceChunkBitmap hits;
    const std::span words = std::span(hits).first(ceil_div(count, 64));
    std::ranges::fill(words, 0);
    std::uint64_t previous_result = 0;
    for (std::size_t row = 0; row < count;) {
      if (run == end_probed_run) {
        const ValueRange runs{all_runs.array, run, std::min(kChunkSize, end_run - run)};
        probe_values(kernels, runs, column.nulls_pass, probe, run_hits.data());
        load_integers(kernels, column, runs, run_ends.data());
        first_probed_run = run;
        end_probed_run = run + runs.count;
      }
      // The word stays in a register, so that short runs do not wait for one another's stores.
      const std::uint64_t origin = column.first_row + first;
      const std::size_t probed_count = end_probed_run - first_probed_run;
      std::size_t i = run - first_probed_run;
      std::size_t word_index = row / 64;
      std::uint64_t word = hits[word_index];
      do {
        const std::uint64_t result = (run_hits[i / 64] >> i % 64) & 1;
        word = std::exchange(word_index, row / 64) == row / 64 ? word : 0;
        word |= (result ^ std::exchange(previous_result, result)) << row % 64;
        hits[word_index] = word;
        row = run_ends[i++] - origin;
      } while (row < count && i < probed_count);
      run = first_probed_run + i - (row > count);
    }
    compute_prefix_xor(words);
    words.back() &= make_low_mask((count - 1) % 64 + 1);
    InPlaceChunkBitmap valid;
    const bool has_nulls = column.row_validity.bits != nullptr;
    if (has_nulls) {
      kernels.gather_bits(column.row_validity, {.first = first, .count = count}, valid.data());
    }
    writer.write_chunk(hits.data(), count, kernels.count_bits(hits.data(), count),
                       has_nulls ? valid.data() : nullptr);
  }
}

// A selection or an encoding may read a value after an earlier chunk's results have replaced it.
void require_readable_values(const ColumnData& column, const ResultSpan& results) {
  if (results.format == ResultSpan::Format::row_indices && results.data == column.values.data &&
      column.selected_count != 0 &&
      (column.selection != nullptr || column.encoding != RowEncoding::plain)) {
    throw_error(Code::invalid_argument,
                "select: rows is the same array as the keys, which have a selection or an "
                "encoding: expected a separate array");
  }
}

// Moves the bits of `packed`, in order, to the set positions of `valid`.
void deposit_bits(const ChunkBitmap& packed, const ValueRange& values, ChunkBitmap& hits) {
  std::size_t next = 0;
  for (std::size_t i = 0; i < ceil_div(values.count, 64); ++i) {
    std::uint64_t word = 0;
    for (std::uint64_t rest = values.valid[i]; rest != 0; rest &= rest - 1) {
      word |= rest & (0 - rest) & (0 - std::uint64_t{test_bit(packed.data(), next++)});
    }
    hits[i] = word;
  }
}

}  // namespace

std::size_t check_rows(const ColumnKernels& kernels, const ColumnData& column,
                       const ResultSpan& results, ValueProbe probe) {
  require_result_size(get_call_name(results), results, column.selected_count);
  require_readable_values(column, results);
  validate_column(get_call_name(results), kernels, column);
  ResultWriter writer(kernels, column, results);
  if (const std::optional<ValueRange> values = find_shared_values(column)) {
    (column.encoding == RowEncoding::dictionary ? check_dictionary : check_runs)(
        kernels, column, *values, probe, writer);
  } else {
    for_each_chunk(kernels, column, [&](std::size_t /*first*/, const ValueRange& chunk) {
      ChunkBitmap hits;
      const std::size_t hit_count = probe_into_words(probe, chunk, hits.data());
      writer.write_chunk(hits.data(), chunk.count, hit_count, chunk.valid);
    });
  }
  return writer.get_hit_count();
}

std::size_t check_hashed_rows(const ColumnKernels& kernels, const ColumnData& column,
                              const ResultSpan& results, HashProbe probe) {
  if (!can_use_values_as_hashes(column.values) || column.encoding != RowEncoding::plain ||
      column.selection != nullptr) {
    return check_rows(kernels, column, results,
                      [&](const ValueRange& values, std::uint8_t* bitmap) {
                        HashBuffer buffer;
                        return probe(hash_range(kernels, values, buffer), bitmap);
                      });
  }
  // The values are their own hashes, so only the nulls and the output format remain.
  require_result_size(get_call_name(results), results, column.selected_count);
  const Validity validity = column.values.validity;
  ResultWriter writer(kernels, column, results);
  for (std::size_t first = 0; first < column.selected_count; first += kInPlaceChunkSize) {
    const std::size_t count = std::min(kInPlaceChunkSize, column.selected_count - first);
    InPlaceChunkBitmap hits;
    InPlaceChunkBitmap valid;
    const std::size_t hit_count = probe_into_words(
        probe, HashSpan{offset_bytes(column.values.data, 8 * first), count}, hits.data());
    if (validity.bits != nullptr) {
      kernels.gather_bits(validity, {.first = first, .count = count}, valid.data());
    }
    writer.write_chunk(hits.data(), count, hit_count,
                       validity.bits != nullptr ? valid.data() : nullptr);
  }
  return writer.get_hit_count();
}

std::size_t check_and_add_rows(const ColumnKernels& kernels, const ColumnData& column,
                               std::span<std::uint8_t> bitmap, HashUpdate update) {
  constexpr const char* kCall = "check_and_add_batch";
  const ResultSpan results{ResultSpan::Format::bitmap, bitmap.data(), bitmap.size()};
  const std::size_t key_count = column.selected_count;
  require_result_size(kCall, results, key_count);
  validate_column(kCall, kernels, column);
  ResultWriter writer(kernels, column, results);
  for_each_chunk(kernels, column, [&](std::size_t first, const ValueRange& values) {
    ChunkBitmap packed;
    packed.fill(~std::uint64_t{0});
    const auto write_results = [&] {
      ChunkBitmap deposited;
      if (values.valid != nullptr) deposit_bits(packed, values, deposited);
      std::uint64_t* const hits = (values.valid != nullptr ? deposited : packed).data();
      hits[(values.count - 1) / 64] &= make_low_mask((values.count - 1) % 64 + 1);
      writer.write_chunk(hits, values.count, kernels.count_bits(hits, values.count), values.valid);
    };
    try {
      HashBuffer buffer;
      update(hash_valid_values(kernels, values, buffer),
             reinterpret_cast<std::uint8_t*>(packed.data()));
    } catch (...) {
      std::ranges::fill(bitmap.subspan(first / 8, ceil_div(key_count - first, 8)), 0xff);
      bitmap[(key_count - 1) / 8] =
          static_cast<std::uint8_t>(make_low_mask((key_count - 1) % 8 + 1));
      write_results();
      throw;
    }
    write_results();
  });
  return writer.get_hit_count();
}

}  // namespace bloomline::detail
