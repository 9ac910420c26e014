#include "subjects/peers.hpp"

#ifdef BENCH_WITH_BOOST
#include <boost/bloom.hpp>
#include <boost/version.hpp>
#include <stdexcept>

#include "harness/huge_pages.hpp"
#endif

namespace bench {

#ifdef BENCH_WITH_BOOST
namespace {

using boost::bloom::fast_multiblock32;
using Multiblock64 = boost::bloom::fast_multiblock64<8>;
using Block64 = boost::bloom::block<std::uint64_t, 4>;

// Boost's own byte hash at a constant length, with no second mixing.
struct IdHash {
  using is_avalanching = std::true_type;  // NOLINT(readability-identifier-naming)
  std::size_t operator()(const IdKey& id) const { return boost::hash_range(id.begin(), id.end()); }
};

template <class Key, class Layout, class Allocator = std::allocator<unsigned char>>
using BoostFilter =
    boost::bloom::filter<Key, 1, Layout, 0,
                         std::conditional_t<std::same_as<Key, IdKey>, IdHash, boost::hash<Key>>,
                         Allocator>;

template <class Filter>
[[gnu::noinline]] void insert_out_of_line(Filter& filter, IntKey key) {
  filter.insert(key);
}

template <class Filter>
[[gnu::noinline]] bool check_out_of_line(const Filter& filter, IntKey key) {
  return filter.may_contain(key);
}

template <class Filter, class Key>
void check_bulk(const Filter& filter, std::span<const Key> keys, std::uint8_t* __restrict results) {
  filter.may_contain(keys.begin(), keys.end(), [&](const Key& /*key*/, bool is_hit) {
    *results++ = static_cast<std::uint8_t>(is_hit);
  });
}

template <class Filter, class Key = Filter::value_type>
Subject<Key> wrap_filter(const std::string& name, std::shared_ptr<Filter> filter, CallStyle style) {
  const std::size_t size_bytes = filter->capacity() / 8;
  if constexpr (std::same_as<Filter, BoostFilter<IntKey, Multiblock64>>) {
    if (style == CallStyle::out_of_line) {
      return make_loop_subject<Key>(
          name + ", not inlined", size_bytes, filter,
          [](Filter& instance, Key key) { insert_out_of_line(instance, key); },
          [](Filter& instance, Key key) { return check_out_of_line(instance, key); });
    }
  }
  Subject<Key> subject = make_loop_subject<Key>(
      name, size_bytes, filter, [](Filter& instance, const Key& key) { instance.insert(key); },
      [](Filter& instance, const Key& key) { return instance.may_contain(key); });
  if (style != CallStyle::fastest) return subject;
  // The first add call also fills the filter, and the bulk call does that faster.
  subject.add_calls.insert(
      subject.add_calls.begin(),
      make_batch_call<Key>([=](std::span<const Key> keys, std::uint8_t* /*results*/) {
        filter->insert(keys.begin(), keys.end());
      }));
  subject.check_calls.push_back(
      make_batch_call<Key>([=](std::span<const Key> keys, std::uint8_t* results) {
        check_bulk(*filter, keys, results);
      }));
  return subject;
}

// Each instantiation costs compile time, so a key type has only the layouts that the suites use.
template <class Key>
Subject<Key> make_subject(std::size_t size_bytes, BoostLayout layout, CallStyle style) {
  const auto make = [&]<class Layout>(Layout /*tag*/) {
    return wrap_filter(get_boost_name(layout),
                       std::make_shared<BoostFilter<Key, Layout>>(8 * size_bytes), style);
  };
  using enum BoostLayout;
  if (layout == multiblock64_k8) return make(Multiblock64{});
  if constexpr (std::same_as<Key, IntKey> || std::same_as<Key, TextKey>) {
    if (layout == multiblock32_k8) return make(fast_multiblock32<8>{});
    if (layout == block64_k4) return make(Block64{});
  }
  if constexpr (std::same_as<Key, IntKey>) {
    if (layout == multiblock32_k11) return make(fast_multiblock32<11>{});
    if (layout == multiblock32_k13) return make(fast_multiblock32<13>{});
    if (layout == multiblock32_k16) return make(fast_multiblock32<16>{});
  }
  throw std::logic_error(std::string(get_boost_name(layout)) + " is not built for this key type");
}

double measure_fpr(const auto& filter, std::span<const IntKey> absent_keys) {
  std::size_t hit_count = 0;
  for (const IntKey key : absent_keys) hit_count += filter.may_contain(key) ? 1 : 0;
  return compute_ratio(hit_count, absent_keys.size());
}

template <class Layout>
Row make_check_and_add_row(std::size_t size_bytes, const SharedKeys<IntKey>& stream,
                           std::size_t distinct_count) {
  using Filter = BoostFilter<IntKey, Layout>;
  const auto filter = std::make_shared<Filter>(8 * size_bytes);
  filter->insert(stream->keys.begin(), stream->keys.end());
  Row row{.name = "",
          .bits_per_key = compute_ratio(filter->capacity(), distinct_count),
          .fpr = measure_fpr(*filter, generate_keys<IntKey>(distinct_count, kMiB)->keys)};
  const auto add_cell = [&](auto should_insert) {
    const auto call = [=](std::span<const IntKey> keys, std::uint8_t* __restrict results) {
      Filter& instance = *filter;
      for (const IntKey key : keys) {
        const bool was_present = instance.may_contain(key);
        if (should_insert(was_present)) instance.insert(key);
        *results++ = static_cast<std::uint8_t>(was_present);
      }
    };
    row.cells.push_back(make_cell("check and add", make_batch_call<IntKey>(call), stream));
    row.cells.back().prepare = [=] { filter->clear(); };
  };
  add_cell([](bool was_present) { return !was_present; });
  add_cell([](bool /*was_present*/) { return true; });  // No branch to mispredict.
  return row;
}

}  // namespace

PeerInfo get_boost_info() {
  return {"Boost.Bloom", std::to_string(BOOST_VERSION / 100000) + "." +
                             std::to_string(BOOST_VERSION / 100 % 1000)};
}

template <class Key>
void add_boost_subject(SubjectList<Key>& subjects, std::size_t size_bytes, BoostLayout layout,
                       CallStyle style) {
  subjects.push_back(make_subject<Key>(size_bytes, layout, style));
}

void add_boost_huge_page_subject(SubjectList<IntKey>& subjects, std::size_t size_bytes) {
  using Filter = BoostFilter<IntKey, Multiblock64, std::pmr::polymorphic_allocator<unsigned char>>;
  subjects.push_back(wrap_filter(std::string(kBoost) + ", huge pages",
                                 std::make_shared<Filter>(8 * size_bytes, &huge_page_resource),
                                 CallStyle::fastest));
}

void add_boost_check_and_add_row(std::vector<Row>& rows, std::size_t size_bytes, BoostLayout layout,
                                 const SharedKeys<IntKey>& stream, std::size_t distinct_count) {
  rows.push_back(layout == BoostLayout::block64_k4
                     ? make_check_and_add_row<Block64>(size_bytes, stream, distinct_count)
                     : make_check_and_add_row<Multiblock64>(size_bytes, stream, distinct_count));
  rows.back().name = get_boost_name(layout);
}

void add_boost_filter_list_rows(std::vector<Row>& rows, std::size_t filter_bytes,
                                const FilterListWorkload& workload) {
  using Filter = BoostFilter<IntKey, Multiblock64>;
  const auto filters = std::make_shared<std::vector<Filter>>();
  for (std::size_t i = 0; i < workload.filter_count; ++i) {
    const auto keys = generate_keys<IntKey>(i * workload.keys_per_filter, workload.keys_per_filter);
    filters->emplace_back(8 * filter_bytes).insert(keys->keys.begin(), keys->keys.end());
  }
  const auto absent = generate_keys<IntKey>(workload.filter_count * workload.keys_per_filter, kMiB);
  const Row prototype{
      .name = kBoostLoop,
      .bits_per_key = compute_ratio(filters->front().capacity(), workload.keys_per_filter),
      .fpr = measure_fpr(filters->front(), absent->keys)};

  rows.push_back(prototype);
  rows.back().cells.push_back(workload.make_cell(
      make_batch_call<IntKey>([=](std::span<const IntKey> keys, std::uint8_t* __restrict results) {
        for (const IntKey key : keys) {
          for (const Filter& filter : *filters) *results++ = filter.may_contain(key) ? 1 : 0;
        }
      })));
  if (workload.batch_size == 1) return;
  rows.back().cells.push_back(workload.make_cell(
      make_batch_call<IntKey>([=](std::span<const IntKey> keys, std::uint8_t* __restrict results) {
        for (const Filter& filter : *filters) {
          for (const IntKey key : keys) *results++ = filter.may_contain(key) ? 1 : 0;
        }
      })));

  rows.push_back(prototype);
  rows.back().name = "Boost, bulk call";
  rows.back().cells.push_back(workload.make_cell(
      make_batch_call<IntKey>([=](std::span<const IntKey> keys, std::uint8_t* results) {
        for (const Filter& filter : *filters) {
          check_bulk(filter, keys, std::exchange(results, results + keys.size()));
        }
      })));
}

#else

PeerInfo get_boost_info() { return {"Boost.Bloom", ""}; }
template <class Key>
void add_boost_subject(SubjectList<Key>&, std::size_t, BoostLayout, CallStyle) {}
void add_boost_huge_page_subject(SubjectList<IntKey>&, std::size_t) {}
void add_boost_check_and_add_row(std::vector<Row>&, std::size_t, BoostLayout,
                                 const SharedKeys<IntKey>&, std::size_t) {}
void add_boost_filter_list_rows(std::vector<Row>&, std::size_t, const FilterListWorkload&) {}

#endif

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type.
#define BENCH_INSTANTIATE(Key) \
  template void add_boost_subject(SubjectList<Key>&, std::size_t, BoostLayout, CallStyle);
// NOLINTEND(bugprone-macro-parentheses)
BENCH_FOR_EACH_KEY_TYPE(BENCH_INSTANTIATE)
#undef BENCH_INSTANTIATE

}  // namespace bench
