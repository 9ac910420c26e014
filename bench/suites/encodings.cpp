// Dictionaries, run-end encoding, timestamps and decimals, beside plain columns.
#include <cstring>

#include "suites/suites.hpp"

namespace bench {
namespace {

using bloomline::Column;

constexpr std::size_t kEncodedRowCount = 16 * kBatchSize;

// Strings with 32-bit offsets.
struct OffsetStrings {
  std::vector<std::int32_t> offsets{0};
  std::string bytes{};

  void append_key(TextKey key) {
    offsets.push_back(static_cast<std::int32_t>(bytes.append(key).size()));
  }

  [[nodiscard]] Column get_slice(std::size_t first_row, std::size_t row_count) const {
    return Column::strings(std::span(offsets).subspan(first_row, row_count + 1), bytes);
  }
};

struct DictionaryData {
  OffsetStrings values;
  OffsetStrings decoded;
  std::vector<std::int32_t> indices;
};

// Each batch has its own dictionary of `value_count` values, unless that is larger than the batch.
Comparison compare_dictionary(const Workload<TextKey>& workload, std::size_t value_count) {
  const auto get_first_value = [&](std::size_t row) {
    return value_count > kBatchSize ? 0 : row / kBatchSize * value_count;
  };
  Workload<TextKey> value_workload = workload;
  value_workload.batch_size = get_first_value(kEncodedRowCount) + value_count;
  const auto values = value_workload.make_probes(0.5);
  const auto random_values = generate_keys<std::uint32_t>(0, kEncodedRowCount);
  const auto data = std::make_shared<DictionaryData>();
  for (const TextKey value : values->keys) data->values.append_key(value);
  for (std::size_t row = 0; row < kEncodedRowCount; ++row) {
    const std::size_t index = random_values->keys[row] % value_count;
    data->indices.push_back(static_cast<std::int32_t>(index));
    data->decoded.append_key(values->keys[get_first_value(row) + index]);
  }

  const auto decoded_batches = make_batches(kEncodedRowCount, [&](std::size_t first_row) {
    return data->decoded.get_slice(first_row, kBatchSize);
  });
  const auto encoded_batches = make_batches(kEncodedRowCount, [&](std::size_t first_row) {
    return Column::from_dictionary(std::span(data->indices).subspan(first_row, kBatchSize),
                                   data->values.get_slice(get_first_value(first_row), value_count));
  });
  const auto filter = make_filled_filter(workload);
  return {"decoded",
          {make_column_row("decoded", filter, workload.inserted_count, data, decoded_batches),
           make_column_row("dictionary", filter, workload.inserted_count, data, encoded_batches)},
          "ns per row"};
}

struct RunEndData {
  SharedKeys<IntKey> values;
  std::vector<std::int32_t> run_ends{};
};

Comparison compare_run_ends(std::size_t size_bytes) {
  const Workload<IntKey> workload{get_capacity(size_bytes)};
  const auto filter = make_filled_filter(workload);
  const auto values = workload.make_probes(0.5);
  const std::span keys = values->keys;
  const auto plain_batches = make_batches(keys.size(), [&](std::size_t first_row) {
    return Column(keys.subspan(first_row, kBatchSize));
  });
  Comparison comparison{
      "plain",
      {make_column_row("plain", filter, workload.inserted_count, values, plain_batches)},
      "ns per row"};
  for (const std::size_t run_length : {2UZ, 8UZ, 64UZ, 512UZ}) {
    const auto data = std::make_shared<RunEndData>(values);
    for (std::size_t end = run_length; end <= kBatchSize; end += run_length) {
      data->run_ends.push_back(static_cast<std::int32_t>(end));
    }
    const auto batches = make_batches(keys.size(), [&](std::size_t first_row) {
      return Column::from_run_ends(data->run_ends, keys.subspan(first_row, data->run_ends.size()),
                                   kBatchSize);
    });
    comparison.rows.push_back(make_column_row(std::format("runs of {}", run_length), filter,
                                              workload.inserted_count, data, batches));
  }
  return comparison;
}

Comparison compare_logical_types(std::size_t size_bytes) {
  using bloomline::TimeUnit;
  const Workload<IntKey> workload{get_capacity(size_bytes)};
  const auto filter = make_filled_filter(workload);
  const auto random_values = workload.make_probes(0);
  Comparison comparison{"64-bit integers"};

  // Adds a row of random values in [0, `limit`). A value of `Value` has `part_count` parts, of
  // which the high ones are zero.
  const auto add_row = [&]<class Value>(const char* name, Value limit, auto make_column,
                                        std::size_t part_count = 1) {
    const std::size_t row_count = random_values->keys.size();
    const auto values = std::make_shared<std::vector<Value>>(row_count * part_count);
    for (std::size_t i = 0; i < row_count; ++i) {
      (*values)[i * part_count] =
          static_cast<Value>(random_values->keys[i] % static_cast<std::uint64_t>(limit));
    }
    const auto batches = make_batches(row_count, [&](std::size_t first_row) {
      return make_column(
          std::span(*values).subspan(first_row * part_count, kBatchSize * part_count));
    });
    comparison.rows.push_back(
        make_column_row(name, filter, workload.inserted_count, values, batches));
  };
  const auto from_times = [](TimeUnit unit) {
    return [unit](auto counts) { return Column::from_times(counts, unit); };
  };
  const auto from_decimals = [](std::size_t width) {
    return [width](auto parts) { return Column::from_decimals(std::as_bytes(parts), width, 2); };
  };
  constexpr std::int64_t kSecondsTo2033 = 2'000'000'000;
  constexpr std::int64_t kUnscaledLimit = 1'000'000'000'000;
  add_row("64-bit integers", kUnscaledLimit, [](auto values) { return Column(values); });
  add_row("timestamps in seconds", kSecondsTo2033, from_times(TimeUnit::seconds));
  add_row("timestamps in microseconds", kSecondsTo2033 * 1'000'000,
          from_times(TimeUnit::microseconds));
  add_row("32-bit decimals, scale 2", std::int32_t{1'000'000'000}, from_decimals(4));
  add_row("64-bit decimals, scale 2", kUnscaledLimit, from_decimals(8));
  add_row("128-bit decimals, scale 2", kUnscaledLimit, from_decimals(16), 2);
  add_row(
      "128-bit decimals, scale 18", kUnscaledLimit,
      [](auto parts) {
        constexpr std::int64_t kPadding = 10'000'000'000'000'000;
        for (std::size_t i = 0; i < parts.size(); i += 2) {
          const auto padded = bloomline::detail::Int128{parts[i]} * kPadding;
          std::memcpy(&parts[i], &padded, sizeof padded);
        }
        return Column::from_decimals(std::as_bytes(parts), 16, 18);
      },
      2);
  return comparison;
}

}  // namespace

void run_encodings_suite(Session& session, WordLists word_lists) {
  for (const std::size_t value_count : {kBatchSize / 100, kBatchSize / 10, 32 * kBatchSize}) {
    if (word_lists.empty()) break;
    word_lists[0].compare(session, std::format("Dictionary of {} values", value_count),
                          [&](const Workload<TextKey>& workload) {
                            return compare_dictionary(workload, value_count);
                          });
  }
  session.compare_sizes("Run-end encoding", {16 * kKiB, 256 * kKiB}, compare_run_ends);
  session.compare_sizes("Timestamps and decimals", {16 * kKiB, 256 * kKiB}, compare_logical_types);
}

}  // namespace bench
