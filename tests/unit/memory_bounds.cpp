// No call reads or writes outside its spans, and none requires an alignment.
#include "support.hpp"

namespace test {
namespace {

template <class F>
void check_guard_page_bounds(const F& empty) {
  GuardPageBuffer input;
  GuardPageBuffer output;
  GuardPageBuffer metadata;
  GuardPageBuffer stored;
  for (std::size_t key_count = 0; key_count <= 130; ++key_count) {
    CAPTURE(key_count);
    const auto bitmap = output.get_tail<std::uint8_t>((key_count + 7) / 8);
    const auto check_calls = [&](const auto& keys) {
      F filter = empty;
      filter.add_batch(keys);
      const auto view = F::View::open(stored.copy_to_tail(filter.serialize()));
      CHECK(view.check_batch(keys, bitmap) == key_count);
      CHECK(view.check_batch_bools(keys, output.get_tail<bool>(key_count)) == key_count);
      CHECK(filter.select(keys, output.get_tail<std::uint32_t>(key_count)) == key_count);
      if constexpr (std::same_as<F, Filter>) {
        CHECK(filter.check_and_add_batch(keys, bitmap) == key_count);
        CHECK(filter.check_and_add_batch_concurrent(keys, bitmap) == key_count);
        CHECK(filter.check_batch_concurrent(keys, bitmap) == key_count);
      }
    };
    const auto integers = input.copy_to_tail(make_sequence(key_count, key_count));
    check_calls(integers);
    check_calls(Column(integers));
    check_calls(
        Column(integers).with_validity(metadata.copy_to_tail(make_bitmap(key_count + 3, 0xff)), 3));
    check_calls(Column(integers).with_selection(
        metadata.copy_to_tail(std::vector(key_count, static_cast<std::uint32_t>(key_count - 1)))));
    check_calls(Column(input.get_tail<std::int32_t>(key_count)));
    check_calls(Column(input.get_tail<std::uint8_t>(key_count)));
    if constexpr (!std::same_as<F, ParquetFilter<std::int64_t>>) {
      const std::size_t width = 1 + key_count % 19;
      check_calls(Column(input.get_tail<float>(key_count)));
      check_calls(Column::fixed_width(input.get_tail<std::byte>(key_count * width), width));
      check_calls(Column::fixed_width(input.get_head<std::byte>(key_count * width), width));
    }
  }
}

}  // namespace

TEST_SUITE_BEGIN("kernels");

TEST_CASE("no batch of 0 to 130 keys touches a guard page") {
  for_each_target([] {
    check_guard_page_bounds(Filter::with_bytes(128));
    check_guard_page_bounds(Filter::with_bytes(128, {.layout = Layout::register_blocked}));
    check_guard_page_bounds(CountingFilter::with_bytes(128, {.k = 12}));
    check_guard_page_bounds(ParquetFilter<std::int64_t>::with_bytes(64));
  });
}

TEST_CASE("no string of 0 to 70 bytes is read past either end") {
  for_each_target([] {
    GuardPageBuffer memory;
    std::ranges::iota(memory.get_head<char>(70), 'a');
    std::ranges::iota(memory.get_tail<char>(70), '0');
    for (std::size_t size = 0; size <= 70; ++size) {
      CAPTURE(size);
      std::vector<std::string_view> keys;
      std::vector<StringView> views;
      std::vector<std::uint64_t> expected;
      for (int row = 0; row < 40; ++row) {
        keys.emplace_back(row % 2 == 0 ? memory.get_head<char>(size) : memory.get_tail<char>(size));
        views.push_back(make_pointer_view(keys.back()));
        expected.push_back(reference::hash(keys.back()));
      }
      for (const Column& column : {Column(keys), Column::from_pointer_views(views)}) {
        CHECK(make_filter_with_keys(column, 640) == make_filter_with_keys(expected, 640));
      }
    }
  });
}

TEST_CASE("keys and views work at any alignment") {
  for_each_target([] {
    const std::vector<std::uint64_t> keys = make_sequence(7, 70);
    std::vector<std::byte> memory(64 + 8 * keys.size());
    for (const Layout layout : kLayouts) {
      const Filter expected = make_filter_with_keys(keys, 256, {.layout = layout});
      for (std::size_t offset = 0; offset < 64; ++offset) {
        CAPTURE(offset);
        const auto stored = std::span(memory).subspan(offset, expected.serialized_size());
        expected.serialize(stored);
        const FilterView view = FilterView::open(stored);
        CHECK(count_hits(view, keys) == keys.size());
        CHECK(count_hits(view, std::span(keys).first(9)) == 9);
        CHECK(view.check(7));
        CHECK(view.estimate_fpr() == expected.estimate_fpr());
        CHECK(view.estimate_count() == expected.estimate_count());
        auto filter = Filter::with_bytes(256, {.layout = layout});
        filter.merge(view);
        CHECK(filter == expected);

        std::memcpy(&memory[offset], keys.data(), 8 * keys.size());
        const std::span unaligned(reinterpret_cast<const std::uint64_t*>(&memory[offset]),
                                  keys.size());
        filter.clear();
        filter.add_batch(unaligned.first(2));
        filter.add_batch(unaligned.subspan(2, 9));
        filter.add_batch(unaligned.subspan(11));
        CHECK(filter == expected);
      }
    }
  });
}

TEST_SUITE_END();

}  // namespace test
