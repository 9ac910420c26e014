// The cost of validity, selections, string layouts, views and the C API, beside a plain batch of
// the same keys.
#include <cstring>

#include "harness/huge_pages.hpp"
#include "suites/suites.hpp"

namespace bench {
namespace {

using bloomline::Column;

// For one batch: 10% of the rows are null, and half are selected.
struct RowMasks {
  std::vector<std::uint8_t> validity = std::vector<std::uint8_t>(kBatchSize / 8 + 1);
  std::vector<std::uint32_t> selection;

  RowMasks() {
    const auto random_values = generate_keys<std::uint32_t>(7, kBatchSize + 8);
    for (std::uint32_t i = 0; i < random_values->keys.size(); ++i) {
      const std::uint32_t value = random_values->keys[i];
      if (value % 10 != 0) validity[i / 8] |= static_cast<std::uint8_t>(1U << i % 8);
      if (value >> 31 != 0 && i < kBatchSize) selection.push_back(i);
    }
  }
};

struct IntegerColumnData {
  SharedKeys<IntKey> keys;
  RowMasks masks{};
};

Row make_view_row(std::string name, const bloomline::Filter& filter, std::size_t key_count,
                  const SharedKeys<IntKey>& probes, std::size_t byte_offset) {
  const auto memory = allocate_huge_pages(byte_offset + filter.serialized_size());
  const std::span stored_bytes = std::span(*memory).subspan(byte_offset);
  filter.serialize(stored_bytes);
  const auto check = [memory, view = bloomline::FilterView::open(stored_bytes)](
                         std::span<const IntKey> keys, std::uint8_t* results) {
    view.check_batch(keys, {results, keys.size()});
  };
  Row row{std::move(name), {make_cell("check", make_batch_call<IntKey>(check), probes)}};
  set_accuracy(row, filter, key_count);
  return row;
}

Comparison compare_integer_columns(std::size_t size_bytes) {
  const Workload<IntKey> workload{.inserted_count = get_capacity(size_bytes), .hit_rate = 0.5};
  const auto filter = make_filled_filter(workload);
  const auto data = std::make_shared<IntegerColumnData>(workload.make_probes(0.5));
  const std::span keys = data->keys->keys;
  const auto make_row = [&](const char* name, auto transform) {
    return make_column_row(name, filter, workload.inserted_count, data,
                           make_batches(keys.size(), [&](std::size_t first_row) {
                             return transform(Column(keys.subspan(first_row, kBatchSize)));
                           }));
  };
  Comparison comparison{
      "plain",
      {make_row("plain", [](const Column& batch) { return batch; }),
       make_row("validity, 10% null",
                [&](const Column& batch) { return batch.with_validity(data->masks.validity, 3); }),
       make_row("selection of half",
                [&](const Column& batch) { return batch.with_selection(data->masks.selection); }),
       make_view_row("view, aligned", *filter, workload.inserted_count, data->keys, 0),
       make_view_row("view, not aligned", *filter, workload.inserted_count, data->keys, 19),
       workload.prepare_rows({make_c_api_subject<IntKey>(size_bytes)})[0]}};
  return comparison;
}

// The 16-byte view of Arrow, DuckDB and Velox. Up to 12 bytes are inline after `size`.
struct StringView16 {
  std::uint32_t size;
  std::array<char, 4> prefix;
  std::uint64_t location;
};

// `location` is used for longer keys: a pointer, or Arrow's buffer index and offset.
StringView16 make_string_view16(TextKey key, std::uint64_t location) {
  std::array<char, 12> inline_bytes{};
  key.copy(inline_bytes.data(), inline_bytes.size());
  StringView16 view{static_cast<std::uint32_t>(key.size()), {}, location};
  std::memcpy(view.prefix.data(), inline_bytes.data(), 4);
  if (key.size() <= inline_bytes.size()) std::memcpy(&view.location, &inline_bytes[4], 8);
  return view;
}

struct StringColumnData {
  SharedKeys<TextKey> keys;
  std::array<bloomline::Bytes, 1> data_buffers{keys->text};
  std::vector<std::int32_t> offsets32{0};
  std::vector<std::int64_t> offsets64{0};
  std::vector<std::string> strings{};
  std::vector<StringView16> arrow_views{};
  std::vector<StringView16> pointer_views{};
  RowMasks masks{};
};

Comparison compare_string_columns(const Workload<TextKey>& workload) {
  const auto filter = make_filled_filter(workload);
  const auto data = std::make_shared<StringColumnData>(workload.make_probes(0.5));
  for (const TextKey key : data->keys->keys) {
    const auto offset = static_cast<std::uint64_t>(data->offsets64.back());
    data->arrow_views.push_back(make_string_view16(key, offset << 32));
    data->pointer_views.push_back(
        make_string_view16(key, reinterpret_cast<std::uintptr_t>(key.data())));
    data->offsets64.push_back(data->offsets64.back() + std::ssize(key));
    data->offsets32.push_back(static_cast<std::int32_t>(data->offsets64.back()));
    data->strings.emplace_back(key);
  }

  // A batch has kBatchSize + `extra_count` entries of `values`.
  const auto make_row = [&](const char* name, const auto& values, auto make_column,
                            std::size_t extra_count = 0) {
    return make_column_row(
        name, filter, workload.inserted_count, data,
        make_batches(data->strings.size(), [&](std::size_t first_row) {
          return make_column(std::span(values).subspan(first_row, kBatchSize + extra_count));
        }));
  };
  const auto from_strings = [](auto strings) { return Column(strings); };
  const auto from_offsets = [&](auto offsets) {
    return Column::strings(offsets, data->keys->text);
  };
  const auto from_selected_offsets = [&](auto offsets) {
    return from_offsets(offsets).with_selection(data->masks.selection);
  };
  const auto from_views = [&](auto views) {
    return Column::from_arrow_views(views, data->data_buffers);
  };
  const auto from_nullable_views = [&](auto views) {
    return from_views(views).with_validity(data->masks.validity);
  };
  Comparison comparison{
      "string_view",
      {make_row("string_view", data->keys->keys, from_strings),
       make_row("std::string", data->strings, from_strings),
       make_row("32-bit offsets", data->offsets32, from_offsets, 1),
       make_row("64-bit offsets", data->offsets64, from_offsets, 1),
       make_row("32-bit offsets, selection of half", data->offsets32, from_selected_offsets, 1),
       make_row("Arrow views", data->arrow_views, from_views),
       make_row("Arrow views, 10% null", data->arrow_views, from_nullable_views),
       make_row("pointer views", data->pointer_views,
                [](auto views) { return Column::from_pointer_views(views); })}};
  return comparison;
}

Comparison compare_composite_keys() {
  const auto wide_keys = generate_keys<IntKey>(0, kBatchSize);
  const auto narrow_keys = generate_keys<std::uint32_t>(0, kBatchSize);
  const auto validity = std::make_shared<std::vector<std::uint8_t>>(kBatchSize / 8, 0xf7);
  const auto make_row = [&](const char* name, const Column& second_column) {
    const auto call = [wide_keys, narrow_keys, validity,
                       columns = std::array{Column(wide_keys->keys), second_column}] {
      std::array<std::uint64_t, kBatchSize> hashes;
      bloomline::hash_batch(columns, hashes);
    };
    return Row{name, {{"hash_batch", kBatchSize, call}}};
  };
  return {"",
          {make_row("two columns", narrow_keys->keys),
           make_row("two columns with nulls", Column(narrow_keys->keys).with_validity(*validity))}};
}

}  // namespace

void run_features_suite(Session& session, WordLists word_lists) {
  session.compare_sizes("Columns of 64-bit keys", {16 * kKiB, 256 * kKiB, 8 * kMiB},
                        compare_integer_columns);
  if (!word_lists.empty()) {
    word_lists[0].compare(session, "Columns of strings", compare_string_columns);
  }
  session.compare("Keys of several columns", 32 * kKiB, compare_composite_keys);
}

}  // namespace bench
