// A hash set that grows without doubling its memory. It holds *entries*: hashes after a bijective
// mix, whose high bits select a shard and then a bucket. Shards grow one at a time, from staggered
// capacities, so only a small part of the set is ever allocated twice or half empty.
#include "bloomline/detail/exact_set.hpp"

#include <functional>
#include <numeric>
#include <vector>

#include "base/errors.hpp"
#include "base/system.hpp"
#include "batch/driver.hpp"
#include "format/header.hpp"
#include "hash/mix.hpp"
#include "set/hash_set.hpp"

namespace bloomline::detail {
namespace {

constexpr int kShardBits = 4;
constexpr std::size_t kShardCount = std::size_t{1} << kShardBits;

std::size_t get_shard_index(std::uint64_t entry) { return entry >> (64 - kShardBits); }
std::uint64_t get_position(std::uint64_t entry) { return entry << kShardBits; }

// Returns the first capacity of a shard's series that holds `entry_count` entries. Each series
// grows by a third, and their first terms are spread over one such step. Large terms are whole huge
// pages, because TLB misses on the small pages at the ends would be a third of the time of an add.
std::size_t choose_shard_capacity(std::size_t shard_index, std::size_t entry_count) {
  constexpr std::size_t kPageCapacity = HashSet::compute_capacity(kHugePageBytes);
  for (std::size_t term = 6 * (3 * kShardCount + shard_index);; term += term / 3) {
    const std::size_t page_count = (term + kPageCapacity / 2) / kPageCapacity;
    const std::size_t capacity = page_count != 0 ? page_count * kPageCapacity : term;
    if (capacity >= entry_count) return capacity;
  }
}

std::span<const std::uint64_t> view_entries(const HashSpan& entries) {
  return {static_cast<const std::uint64_t*>(entries.data), entries.count};
}

// A sum does not depend on the order, so the header can be written before the entries are sorted.
std::uint64_t extend_entry_checksum(std::uint64_t checksum, std::uint64_t entry) {
  return checksum + mix64(entry);
}

}  // namespace

struct ExactSet::Shards {
  explicit Shards(std::uint64_t seed) : mixed_seed(mix64(seed)) {
    for (std::size_t i = 0; i < kShardCount; ++i) reserve(i, 1);
  }

  void reserve(std::size_t shard_index, std::size_t entry_count) {
    HashSet grown(choose_shard_capacity(shard_index, entry_count), nullptr);
    sets[shard_index].for_each_span([&](const HashSpan& entries) {
      for (const std::uint64_t entry : view_entries(entries)) {
        grown.insert(entry, get_position(entry));
      }
    });
    sets[shard_index] = std::move(grown);
  }

  // Returns whether `entry` is new.
  bool insert(std::uint64_t entry) {
    HashSet& set = sets[get_shard_index(entry)];
    if (set.is_full()) [[unlikely]] {
      reserve(get_shard_index(entry), set.get_capacity() + 1);
    }
    return set.insert(entry, get_position(entry));
  }

  // Calls visit(index, entry) for each of `hashes`, once its bucket is on its way to the cache.
  void for_each_entry(const HashSpan& hashes, auto visit) const {
    const auto to_entry = [seed = mixed_seed](std::uint64_t hash) { return mix64(hash ^ seed); };
    visit_with_prefetch(
        hashes,
        [&](std::uint64_t hash) {
          const std::uint64_t entry = to_entry(hash);
          sets[get_shard_index(entry)].prefetch(get_position(entry));
        },
        [&](std::size_t index, std::uint64_t hash) {
          visit(index, to_entry(hash));
          return true;
        });
  }

  std::uint64_t mixed_seed;
  std::array<HashSet, kShardCount> sets;
};

ExactSet::ExactSet(const Options& options)
    : options_(options), shards_(std::make_unique<Shards>(options.seed)) {}
ExactSet::ExactSet(ExactSet&& other) noexcept = default;
ExactSet& ExactSet::operator=(ExactSet&& other) noexcept = default;
ExactSet::~ExactSet() = default;

void ExactSet::add_batch(const Column& keys) {
  const KeyColumns columns{find_column_kernels(), keys.data()};
  validate_keys("add_batch", columns);
  for_each_hash_chunk(columns, Repeats::ignore, [&](const HashSpan& hashes) {
    shards_->for_each_entry(hashes,
                            [&](std::size_t, std::uint64_t entry) { shards_->insert(entry); });
  });
}

std::size_t ExactSet::check_and_add_batch(const Column& keys, std::span<std::uint8_t> bitmap) {
  return check_and_add_rows(
      {find_column_kernels(), keys.data()}, bitmap,
      [&](const HashSpan& hashes, std::uint8_t* hits) {
        shards_->for_each_entry(hashes, [&](std::size_t index, std::uint64_t entry) {
          hits[index / 8] ^= static_cast<std::uint8_t>(shards_->insert(entry) << index % 8);
        });
      });
}

std::size_t ExactSet::check_batch(const Column& keys, std::span<std::uint8_t> bitmap) const {
  return check_hashed_rows(
      {find_column_kernels(), keys.data()},
      {ResultSpan::Format::bitmap, bitmap.data(), bitmap.size()},
      [&](const HashSpan& hashes, std::uint8_t* hits) {
        std::fill_n(hits, ceil_div(hashes.count, 8), 0);
        shards_->for_each_entry(hashes, [&](std::size_t index, std::uint64_t entry) {
          const bool is_hit =
              shards_->sets[get_shard_index(entry)].contains(entry, get_position(entry));
          hits[index / 8] |= static_cast<std::uint8_t>(is_hit << index % 8);
        });
      });
}

std::uint64_t ExactSet::get_key_count() const noexcept {
  return std::transform_reduce(shards_->sets.begin(), shards_->sets.end(), std::size_t{0},
                               std::plus(), std::mem_fn(&HashSet::get_entry_count));
}

std::size_t ExactSet::get_memory_bytes() const noexcept {
  return std::transform_reduce(shards_->sets.begin(), shards_->sets.end(), sizeof(Shards),
                               std::plus(), std::mem_fn(&HashSet::get_memory_bytes));
}

std::size_t ExactSet::serialized_size() const noexcept {
  return kHeaderBytes + get_key_count() * sizeof(std::uint64_t);
}

void ExactSet::serialize_to(ByteSink write) const {
  FileHeader header{.version = 3,
                    .kind = Kind::exact_set,
                    .key_kind = options_.key_kind,
                    .normalization_flags = to_normalization_flags(options_.key_normalization),
                    .seed = options_.seed};
  header.set_wide_count(get_key_count());
  for (const HashSet& set : shards_->sets) {
    set.for_each_span([&](const HashSpan& entries) {
      header.content_checksum = std::ranges::fold_left(
          view_entries(entries), header.content_checksum, extend_entry_checksum);
    });
  }
  write(seal_header(header));

  std::vector<std::uint64_t> sorted;
  for (const HashSet& set : shards_->sets) {
    sorted.clear();
    sorted.reserve(set.get_entry_count());
    set.for_each_span([&](const HashSpan& entries) { sorted.append_range(view_entries(entries)); });
    std::ranges::sort(sorted);
    if (!sorted.empty()) write(std::as_bytes(std::span(sorted)));
  }
}

ExactSet ExactSet::deserialize_from(ByteReader read, std::uint64_t serialized_size,
                                    KeyNormalization applied) {
  std::array<std::byte, kHeaderBytes> header_buffer{};
  const auto header_bytes =
      std::span(header_buffer).first(std::min<std::uint64_t>(serialized_size, kHeaderBytes));
  read(header_bytes);
  const FileHeader header = read_header(header_bytes, Kind::exact_set, serialized_size);
  const StoredInfo info = to_stored_info(header);
  require_normalization(info.key_normalization, applied);
  ExactSet result({.seed = info.seed, .key_kind = info.key_kind, .key_normalization = applied});

  // Ascending entries would form one cluster in a growing table, so each shard is read whole first.
  std::vector<std::uint64_t> shard_entries;
  const auto insert_shard = [&] {
    if (shard_entries.empty()) return;
    result.shards_->reserve(get_shard_index(shard_entries[0]), shard_entries.size());
    for (const std::uint64_t entry : shard_entries) result.shards_->insert(entry);
    shard_entries.clear();
  };
  std::uint64_t checksum = 0;
  std::vector<std::uint64_t> piece;
  for (std::uint64_t remaining = header.get_wide_count(); remaining != 0;
       remaining -= piece.size()) {
    piece.resize(std::min<std::uint64_t>(remaining, 8192));
    read(std::as_writable_bytes(std::span(piece)));
    for (const std::uint64_t entry : piece) {
      if (!shard_entries.empty()) {
        if (entry <= shard_entries.back()) {
          throw_error(Code::corrupt, "corrupt dedup state: the entries are not ascending");
        }
        if (get_shard_index(entry) != get_shard_index(shard_entries[0])) insert_shard();
      }
      shard_entries.push_back(entry);
      checksum = extend_entry_checksum(checksum, entry);
    }
  }
  if (checksum != header.content_checksum) {
    throw_error(Code::corrupt, "corrupt dedup state: the entries do not match their checksum");
  }
  insert_shard();
  return result;
}

}  // namespace bloomline::detail
