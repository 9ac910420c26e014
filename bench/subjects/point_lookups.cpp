// String keys against the filters of an LSM tree. Both libraries are inline here, so this file is
// built with the peers' -march=native. Each row hashes a key once, with Bloomline's hash.
#include <bloomline/multi_filter.hpp>
#include <format>

#include "harness/huge_pages.hpp"
#include "subjects/peers.hpp"

#ifdef BENCH_WITH_BOOST
#include <boost/bloom.hpp>
#endif

namespace bench {
namespace {

using bloomline::PreparedKey;

constexpr std::size_t kLookupKeyCount = 64 * kKiB;
constexpr std::size_t kMultiGetSize = 32;

// The same keys in each library's filters, and absent keys of 24 bytes.
struct TableFilters {
  TableFilters(std::size_t filter_count, std::size_t keys_per_filter) {
    for (std::size_t i = 0; i < filter_count; ++i) {
      const auto added = generate_keys<IntKey>(i * keys_per_filter, keys_per_filter);
      filters.push_back(bloomline::Filter::for_bits_per_key(keys_per_filter, kDefaultBitsPerKey));
      filters.back().add_batch(added->keys);
#ifdef BENCH_WITH_BOOST
      peers.emplace_back(8 * filters.back().size_bytes())
          .insert(added->keys.begin(), added->keys.end());
#endif
    }
    views.assign(filters.begin(), filters.end());
    aligned_forms = store_compact_forms(0);
    unaligned_forms = store_compact_forms(16);

    std::vector<std::string> strings(kLookupKeyCount);
    for (std::size_t i = 0; i < strings.size(); ++i) strings[i] = std::format("user{:020}", i);
    probes = share_keys(std::vector<TextKey>(strings.begin(), strings.end()));
  }

  // Each starts `offset` bytes into a cache line.
  std::vector<bloomline::Bytes> store_compact_forms(std::size_t offset) {
    // An odd number of lines, so that the filters do not compete for the same cache sets.
    const std::size_t stride = (filters[0].size_bytes() + 64) | 64;
    const auto memory = allocate_huge_pages(stride * filters.size());
    allocations.push_back(memory);
    std::vector<bloomline::Bytes> forms;
    for (const bloomline::Filter& filter : filters) {
      const auto buffer = std::span(*memory).subspan(forms.size() * stride + offset);
      forms.emplace_back(buffer.data(), filter.serialize_compact(buffer));
    }
    return forms;
  }

  std::vector<bloomline::Filter> filters;
  std::vector<bloomline::FilterView> views;
  std::vector<bloomline::Bytes> aligned_forms;
  std::vector<bloomline::Bytes> unaligned_forms;
  std::vector<std::shared_ptr<const void>> allocations;
  SharedKeys<TextKey> probes;
#ifdef BENCH_WITH_BOOST
  std::vector<boost::bloom::filter<IntKey, 1, boost::bloom::fast_multiblock64<8>>> peers;
#endif
};

// Makes a row that calls count_hits(keys) for each kSize probes, each of which meets `probe_count`
// filters.
template <std::size_t kSize>
Row make_lookup_row(const char* name, const std::shared_ptr<const TableFilters>& tables,
                    std::size_t probe_count, auto count_hits) {
  const auto call = [=] {
    const std::span<const TextKey> keys = tables->probes->keys;
    std::size_t hit_count = 0;
    for (std::size_t i = 0; i < keys.size(); i += kSize) {
      hit_count += count_hits(keys.subspan(i).first<kSize>());
    }
    benchmark::DoNotOptimize(hit_count);
  };
  return {name, {{"check", kLookupKeyCount * probe_count, call}}};
}

// Sums check(filter, key) over `filters`, where `key` is the result of prepare(string).
auto make_get(const auto& filters, auto prepare, auto check) {
  return [=, filters = std::span(filters)](std::span<const TextKey, 1> keys) {
    const auto key = prepare(keys[0]);
    std::size_t hit_count = 0;
    for (const auto& filter : filters) hit_count += check(filter, key) ? 1U : 0U;
    return hit_count;
  };
}

// Stands for the search of a level's files by key range.
const auto& find_file(const auto& filters, std::size_t level, std::size_t key_index) {
  return filters[level * kFilesPerLevel + (key_index + level) % kFilesPerLevel];
}

// Checks a level while it prefetches the next, as docs/guide.md describes.
auto make_multi_get(const auto& filters, auto prefetch, auto check) {
  return [=, filters = std::span(filters)](std::span<const TextKey, kMultiGetSize> strings) {
    const std::size_t level_count = filters.size() / kFilesPerLevel;
    std::array<PreparedKey, kMultiGetSize> keys;
    for (std::size_t i = 0; i < keys.size(); ++i) {
      keys[i] = PreparedKey(strings[i]);
      prefetch(find_file(filters, 0, i), keys[i]);
    }
    std::size_t hit_count = 0;
    for (std::size_t level = 0; level < level_count; ++level) {
      for (std::size_t i = 0; i < keys.size(); ++i) {
        if (level + 1 < level_count) prefetch(find_file(filters, level + 1, i), keys[i]);
        hit_count += check(find_file(filters, level, i), keys[i]) ? 1U : 0U;
      }
    }
    return hit_count;
  };
}

constexpr auto kHashString = [](TextKey key) { return bloomline::hash(key); };
constexpr auto kPrepareString = [](TextKey key) { return PreparedKey(key); };
constexpr auto kCheckView = [](const auto& view, const auto& key) { return view.check(key); };
constexpr auto kCheckCompact = [](bloomline::Bytes form, const PreparedKey& key) {
  return check_compact(form, key);
};

}  // namespace

Comparison compare_gets(std::size_t filter_count, std::size_t keys_per_filter) {
  const auto tables = std::make_shared<const TableFilters>(filter_count, keys_per_filter);
  Comparison comparison{kBoostLoop, {}, "ns per key and filter"};
  const auto add_row = [&](const char* name, auto count_hits) {
    comparison.rows.push_back(make_lookup_row<1>(name, tables, filter_count, count_hits));
  };
#ifdef BENCH_WITH_BOOST
  add_row(kBoostLoop, make_get(tables->peers, kHashString,
                               [](const auto& peer, IntKey key) { return peer.may_contain(key); }));
#endif
  add_row("loop of check", make_get(tables->views, kHashString, kCheckView));
  add_row("PreparedKey", make_get(tables->views, kPrepareString, kCheckView));
  add_row("check_compact", make_get(tables->aligned_forms, kPrepareString, kCheckCompact));
  add_row("check_compact, not aligned",
          make_get(tables->unaligned_forms, kPrepareString, kCheckCompact));
  add_row("check_filters", [views = std::span(tables->views)](std::span<const TextKey, 1> keys) {
    std::array<std::uint8_t, 8> bitmap;
    const std::size_t hit_count = check_filters(views, keys[0], bitmap);
    benchmark::DoNotOptimize(bitmap);
    return hit_count;
  });
  return comparison;
}

Comparison compare_multi_gets(std::size_t filter_count, std::size_t keys_per_filter) {
  const auto tables = std::make_shared<const TableFilters>(filter_count, keys_per_filter);
  const std::size_t level_count = filter_count / kFilesPerLevel;
  Comparison comparison{kBoostLoop, {}, "ns per key and filter"};
  const auto add_row = [&](const char* name, auto count_hits) {
    comparison.rows.push_back(
        make_lookup_row<kMultiGetSize>(name, tables, level_count, count_hits));
  };
#ifdef BENCH_WITH_BOOST
  add_row(kBoostLoop, [=, peers = std::span(tables->peers)](std::span<const TextKey> keys) {
    std::size_t hit_count = 0;
    for (std::size_t i = 0; i < keys.size(); ++i) {
      const IntKey hash = bloomline::hash(keys[i]);
      for (std::size_t level = 0; level < level_count; ++level) {
        hit_count += find_file(peers, level, i).may_contain(hash) ? 1U : 0U;
      }
    }
    return hit_count;
  });
#endif
  const auto prefetch_view = [](const auto& view, const PreparedKey& key) { view.prefetch(key); };
  const auto prefetch_form = [](bloomline::Bytes form, const PreparedKey& key) {
    prefetch_compact(form, key);
  };
  add_row("PreparedKey", make_multi_get(tables->views, prefetch_view, kCheckView));
  add_row("check_compact", make_multi_get(tables->aligned_forms, prefetch_form, kCheckCompact));
  add_row("check_compact, not aligned",
          make_multi_get(tables->unaligned_forms, prefetch_form, kCheckCompact));
  return comparison;
}

}  // namespace bench
