// Checks and adds of a ScalableFilter. A batch probes the newest stage first, because it is the
// largest and so the most likely to hold a key.
#include <algorithm>
#include <cassert>

#include "base/bits.hpp"
#include "batch/driver.hpp"
#include "format/header.hpp"
#include "scalable/stage_kernel.hpp"
#include "scalable/stages.hpp"

namespace bloomline::detail {
namespace {

// Compaction costs about one probe of a stage, so it waits until 1 / this of the keys have hit.
constexpr std::size_t kCompactionDivisor = 4;

// A pass costs about as much as this many stages do in their own batch kernels.
constexpr std::size_t kMinStagesPerPass = 3;

// Fills `pass` with stages from `end_index` - 1 downward, and returns how many differ.
std::size_t collect_stage_pass(const ScalableData& data, std::size_t end_index, StagePass& pass) {
  const FilterData& newest = get_stage(data, end_index - 1);
  std::size_t count = 0;
  while (count < std::min(end_index, pass.size())) {
    const FilterData& stage = get_stage(data, end_index - 1 - count);
    if (stage.format != BlockFormat::cache_line || stage.k != newest.k) break;
    std::ranges::fill(std::span(pass).subspan(count++), &stage);
  }
  return count;
}

// The keys of a chunk that no stage has reported present yet. A key that hits is first only marked
// in hits_. compact() then removes it, so that later stages do not probe it.
class PendingKeys {
 public:
  // `buffer` has kBufferBytesPerKey for each hash, for the hashes and positions that remain.
  static constexpr std::size_t kBufferBytesPerKey = 12;

  PendingKeys(const ColumnKernels& kernels, const HashSpan& hashes, std::byte* buffer)
      : kernels_(kernels),
        chunk_size_(hashes.count),
        hashes_{hashes.data, hashes.count},
        hash_buffer_(reinterpret_cast<std::uint64_t*>(buffer)),
        position_buffer_(reinterpret_cast<std::uint32_t*>(hash_buffer_ + hashes.count)) {
    assert(hashes.count <= kChunkSize);
  }

  [[nodiscard]] std::size_t get_count() const { return hashes_.count; }

  // Probes the stages below `end_index`.
  void check_stages(const ScalableData& data, std::size_t end_index) {
    std::size_t hit_count = 0;
    while (end_index != 0 && get_count() != 0) {
      StagePass pass;
      const std::size_t stage_count = collect_stage_pass(data, end_index, pass);
      if (stage_count >= kMinStagesPerPass) {
        hit_count += check_stage_pass(pass, hashes_, hits_.data());
        end_index -= stage_count;
      } else {
        hit_count += check_stage(get_stage(data, end_index - 1));
        --end_index;
      }
      if (end_index != 0 && hit_count * kCompactionDivisor >= get_count()) {
        compact();
        hit_count = 0;
      }
    }
  }

  std::size_t check_stage(const FilterData& stage) {
    ChunkBitmap stage_hits{};
    const std::size_t hit_count = get_kernels(stage).check(stage, hashes_, stage_hits.data());
    for (std::size_t i = 0; i < hits_.size(); ++i) hits_[i] |= stage_hits[i];
    return hit_count;
  }

  // Adds the first `count` keys to `stage` and removes them. Returns how many were new. No key may
  // be marked.
  std::size_t add_to_stage(const FilterData& stage, std::size_t count) {
    assert(count <= get_count() && hits_ == ChunkBitmap{});
    const std::size_t hit_count =
        get_kernels(stage).check_and_add(stage, {hashes_.data, count}, hits_.data());
    record_hits();
    if (count == get_count()) {
      hashes_.count = 0;
    } else {
      for (std::size_t i = 0; i < count; ++i) set_bit(hits_, i);
      remove_marked_keys();
    }
    hits_ = {};
    return count - hit_count;
  }

  void compact() {
    if (hits_ == ChunkBitmap{}) return;
    record_hits();
    remove_marked_keys();
    hits_ = {};
  }

  void mark_all_present() {
    for (std::size_t i = 0; i < get_count(); ++i) set_bit(hits_, i);
  }

  // Writes a bit for each key of the chunk.
  void write_results(std::uint8_t* bitmap) {
    record_hits();
    std::memcpy(bitmap, results_.data(), ceil_div(chunk_size_, 8));
  }

 private:
  static void set_bit(ChunkBitmap& bitmap, std::size_t index) {
    bitmap[index / 64] |= std::uint64_t{1} << index % 64;
  }

  void record_hits() {
    for (std::size_t i = 0; i < ceil_div(get_count(), 64); ++i) {
      if (positions_ == nullptr) {
        results_[i] |= hits_[i];
        continue;
      }
      for (std::uint64_t word = hits_[i]; word != 0; word &= word - 1) {
        set_bit(results_, positions_[64 * i + static_cast<std::size_t>(std::countr_zero(word))]);
      }
    }
  }

  void remove_marked_keys() {
    ChunkBitmap keep{};
    const std::size_t word_count = ceil_div(get_count(), 64);
    for (std::size_t i = 0; i < word_count; ++i) keep[i] = ~hits_[i];
    keep[word_count - 1] &= make_low_mask((get_count() - 1) % 64 + 1);
    kernels_.compress_indices({.count = get_count(), .indices = positions_}, keep.data(),
                              position_buffer_);
    positions_ = position_buffer_;
    hashes_.count = kernels_.compress_hashes(hashes_, keep.data(), hash_buffer_);
    hashes_.data = hash_buffer_;
  }

  const ColumnKernels& kernels_;
  std::size_t chunk_size_;
  HashSpan hashes_;
  const std::uint32_t* positions_ = nullptr;  // In the chunk. Null until a key is removed.
  ChunkBitmap hits_{};                        // A bit for each pending key.
  ChunkBitmap results_{};                     // A bit for each key of the chunk.
  std::uint64_t* hash_buffer_;
  std::uint32_t* position_buffer_;
};

// Gives the results of a loop of check_and_add_hash. `bitmap` is also written if a growth throws.
void check_and_add_chunk(ScalableData& data, const ColumnKernels& kernels, const HashSpan& hashes,
                         std::uint8_t* bitmap) {
  auto* const buffer =
      BLOOMLINE_STACK_ARRAY(std::byte, PendingKeys::kBufferBytesPerKey * hashes.count);
  PendingKeys pending(kernels, hashes, buffer);
  pending.check_stages(data, get_stage_count(data) - 1);
  pending.compact();
  while (pending.get_count() != 0) {
    if (pending.get_count() > get_free_capacity(data)) {
      // After this the first pending key is new, so repeats neither stall the loop nor add a stage.
      pending.check_stage(get_last_stage(data));
      pending.compact();
      if (pending.get_count() == 0) break;
    }
    try {
      if (get_free_capacity(data) == 0) add_stage(data);
    } catch (...) {
      pending.mark_all_present();
      pending.write_results(bitmap);
      throw;
    }
    data.last_stage_key_count += pending.add_to_stage(
        get_last_stage(data), std::min<std::size_t>(pending.get_count(), get_free_capacity(data)));
  }
  pending.write_results(bitmap);
}

KeyColumns make_key_columns(const ScalableData& data, const ColumnData& column) {
  return {*get_kernels(data.first_stage).columns, column};
}

}  // namespace

bool check_hash(const ScalableData& data, std::uint64_t hash) noexcept {
  if (data.later_stages.empty()) return check_hash(data.first_stage, hash);
  // The stages share a seed, and k changes only a few times among them.
  KeyMask key = make_filter_mask(hash, data.first_stage);
  bool is_hit = check_mask(data.first_stage.blocks, data.first_stage.block_count, key);
  for (const FilterData& stage : data.later_stages) {
    if (get_mask_id(stage) != key.id) key = make_filter_mask(hash, stage);
    is_hit |= check_mask(stage.blocks, stage.block_count, key);
  }
  return is_hit;
}

bool check_and_add_hash(ScalableData& data, std::uint64_t hash) {
  if (check_hash(data, hash)) return true;
  if (get_free_capacity(data) == 0) add_stage(data);
  add_hash(get_last_stage(data), hash);
  ++data.last_stage_key_count;
  return false;
}

std::size_t check_column(const ScalableData& data, const ColumnData& column,
                         const ResultSpan& results, std::span<std::byte> /*scratch*/) {
  const KeyColumns keys = make_key_columns(data, column);
  return check_rows(keys, results, [&](ChunkSource& chunk, std::uint8_t* bitmap) {
    const HashSpan hashes = chunk.hash_keys();
    auto* const buffer =
        BLOOMLINE_STACK_ARRAY(std::byte, PendingKeys::kBufferBytesPerKey * hashes.count);
    PendingKeys pending(keys.kernels, hashes, buffer);
    pending.check_stages(data, get_stage_count(data));
    pending.write_results(bitmap);
  });
}

void add_column(ScalableData& data, const ColumnData& column) {
  const KeyColumns keys = make_key_columns(data, column);
  validate_keys("add_batch", keys);
  // The order of the keys decides their stages, so a dictionary is not read in its own order.
  for_each_hash_chunk(keys, Repeats::keep, [&](const HashSpan& hashes) {
    std::array<std::uint8_t, kChunkSize / 8> unused_results;
    check_and_add_chunk(data, keys.kernels, hashes, unused_results.data());
  });
}

std::size_t check_and_add_column(ScalableData& data, const ColumnData& column,
                                 std::span<std::uint8_t> bitmap) {
  const KeyColumns keys = make_key_columns(data, column);
  return check_and_add_rows(keys, bitmap, [&](const HashSpan& hashes, std::uint8_t* chunk_bitmap) {
    check_and_add_chunk(data, keys.kernels, hashes, chunk_bitmap);
  });
}

}  // namespace bloomline::detail
