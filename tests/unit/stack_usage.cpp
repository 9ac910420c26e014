// Calls stay within the stack limits of docs/limits.md. This file is not optimized, so it measures
// the headers' inline code as a host's Debug build has it.
#include <bloomline/bloomline.h>
#include <pthread.h>

#include <numeric>

#include "random_column.hpp"
#include "support.hpp"

namespace test {
namespace {

// Runs `body` on a thread whose stack holds a pattern, and returns how much of it was overwritten.
std::size_t measure_stack_bytes(detail::FunctionRef<void()> body) {
  constexpr std::size_t kStackBytes = 64 << 10;
  static const std::vector<std::uint8_t> kPattern(kStackBytes, 0xa5);
  static GuardPageBuffer memory;
  const auto stack = memory.get_head<std::uint8_t>(kStackBytes);
  std::memcpy(stack.data(), kPattern.data(), kStackBytes);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstack(&attributes, stack.data(), stack.size());
  const auto run = [](void* function) {
    (*static_cast<detail::FunctionRef<void()>*>(function))();
    return __builtin_frame_address(0);
  };
  pthread_t thread{};
  REQUIRE(pthread_create(&thread, &attributes, run, &body) == 0);
  void* stack_top = nullptr;
  pthread_join(thread, &stack_top);
  pthread_attr_destroy(&attributes);
  std::size_t unused_bytes = 0;
  while (std::memcmp(&stack[unused_bytes], kPattern.data(), 256) == 0) unused_bytes += 256;
  return static_cast<std::size_t>(static_cast<std::uint8_t*>(stack_top) - &stack[unused_bytes]);
}

// For a call that takes no keys, and so has the larger limit.
constexpr std::size_t kAnyKeyCount = SIZE_MAX;

// The first run may include the dynamic linker's lazy binding, which the limits exclude. A second
// run is made only if it is needed, because emulators run this suite.
void check_stack_usage(const std::string& name, std::size_t key_count,
                       detail::FunctionRef<void()> body) {
  INFO(name, " with ", key_count, " keys");
  const std::size_t max_bytes = key_count <= 64 ? 8 << 10 : 32 << 10;
  std::size_t stack_bytes = measure_stack_bytes(body);
  if (stack_bytes > max_bytes) stack_bytes = measure_stack_bytes(body);
  CHECK(stack_bytes <= max_bytes);
}

// Outputs for any call on `keys`.
struct Outputs {
  explicit Outputs(const Column& keys)
      : bytes(8 * keys.size()), rows(keys.size() + 1000), hashes(keys.size()) {}

  std::vector<std::uint8_t> bytes;
  std::vector<std::uint32_t> rows;
  std::vector<std::uint64_t> hashes;
};

// Filters of every class, in the states that take the most stack.
class Subjects {
 public:
  Subjects() {
    for (CountingFilter& filter : counting_filters_) filter.add_batch(std::vector<int>(20, 1));
    scalable_.add_batch(make_sequence(0, 200'000));
    for (const std::uint64_t step : {1ULL, 1ULL << 40}) {  // A bitmap, and a Bloom filter.
      FilterBuilder builder(0.01);
      for (std::uint64_t i = 0; i < 5000; ++i) builder.add(i * step);
      runtime_filters_.push_back(builder.build_runtime_filter());
    }
  }

  // Checks each call that takes a column.
  void check_calls(const Column& keys) {
    Outputs outputs(keys);
    for (Filter& filter : filters_) {
      check_common_calls("Filter", filter, keys, outputs);
      check_stack_usage("check-and-add and concurrent calls", keys.size(), [&] {
        filter.check_and_add_batch(keys, outputs.bytes);
        filter.check_and_add_batch_concurrent(keys, outputs.bytes);
        filter.add_batch_concurrent(keys);
        std::ignore = filter.select_concurrent(keys, outputs.rows);
        FilterView(filter).check_batch(keys, outputs.bytes);
      });
    }
    for (CountingFilter& filter : counting_filters_) {
      check_common_calls("CountingFilter", filter, keys, outputs);
      check_stack_usage("remove_batch", keys.size(), [&] { filter.remove_batch(keys); });
    }
    check_common_calls("ScalableFilter", scalable_, keys, outputs);
    check_stack_usage("a ScalableFilter that grows", keys.size(), [&] {
      ScalableFilter::for_fpr(1, 0.01).check_and_add_batch(keys, outputs.bytes);
    });
    check_stack_usage("check_filters_batch", keys.size(),
                      [&] { check_filters_batch(filters_, keys, outputs.bytes); });
    check_stack_usage("hash_batch", keys.size(), [&] { hash_batch({keys, keys}, outputs.hashes); });
    check_stack_usage("FilterIndex", keys.size(),
                      [&] { std::ignore = index_.select_filters_any(keys, outputs.rows); });
    check_join_calls(keys, outputs);
    check_parquet_calls(keys, outputs);
  }

 private:
  static void check_common_calls(const std::string& name, auto& filter, const Column& keys,
                                 Outputs& outputs) {
    check_stack_usage(name + "::add_batch", keys.size(), [&] { filter.add_batch(keys); });
    check_stack_usage(name + " checks", keys.size(), [&] {
      filter.check_batch(keys, outputs.bytes);
      filter.check_batch_bools(keys, outputs.bytes);
      std::ignore = filter.select(keys, outputs.rows);
    });
  }

  void check_join_calls(const Column& keys, Outputs& outputs) const {
    check_stack_usage("FilterBuilder", keys.size(), [&] {
      FilterBuilder builder(0.01);
      for (int i = 0; i < 3; ++i) builder.add_batch(keys);
      builder.add_rows({keys, keys});
    });
    for (const RuntimeFilter& filter : runtime_filters_) {
      check_stack_usage("check_ranges", keys.size(),
                        [&] { filter.check_ranges(keys, keys, outputs.bytes); });
      RuntimeFilterProbe probe(filter);
      check_stack_usage("RuntimeFilter and its probe", keys.size(), [&] {
        std::ignore = filter.select(keys, outputs.rows);
        std::ignore = probe.select_rows({keys, keys}, outputs.rows);
        probe.set_dictionary(keys);
      });
    }
  }

  // Most keys do not suit a given column type, so this measures the errors too.
  static void check_parquet_calls(const Column& keys, Outputs& outputs) {
    using enum ParquetPhysicalType;
    for (const ParquetColumnType& type :
         {ParquetColumnType{int32}, ParquetColumnType{float32}, ParquetColumnType{byte_array},
          ParquetColumnType{fixed_len_byte_array, 16},
          ParquetColumnType{fixed_len_byte_array, 16, ParquetLogicalType::decimal, 2}}) {
      auto filter = ParquetColumnFilter::with_bytes(type, 1024);
      check_stack_usage("ParquetColumnFilter", keys.size(), [&] {
        catch_error([&] { filter.add_batch(keys); });
        catch_error([&] { std::ignore = filter.select(keys, outputs.rows); });
        catch_error([&] { std::ignore = filter.check_any(ParquetColumnProbe(type, keys)); });
      });
    }
  }

  std::array<Filter, 3> filters_ = {
      Filter::with_bytes(1 << 20), Filter::with_bytes(1 << 20, {.k = 16}),
      Filter::with_bytes(1 << 20, {.layout = Layout::register_blocked})};
  std::array<CountingFilter, 2> counting_filters_ = {
      CountingFilter::with_bytes(1 << 20, {.k = 8}),
      CountingFilter::with_bytes(1 << 20, {.k = 16})};
  ScalableFilter scalable_ = ScalableFilter::for_fpr(100, 1e-6);
  FilterIndex index_ = FilterIndex::from_filters(std::vector(600, Filter::with_bytes(64)));
  std::vector<RuntimeFilter> runtime_filters_;
};

}  // namespace

// Sanitizers enlarge stack frames, and they do not run this suite.
TEST_SUITE_BEGIN("stack");

TEST_CASE("batch calls stay within the stack limits, for any column") {
  for_each_target([] {
    Subjects subjects;
    for (std::uint64_t seed = 0; seed < 50 * settings.scale; ++seed) {
      Generator generator(seed);
      const Column keys = make_random_column(generator).column;
      CAPTURE(generator.description);
      subjects.check_calls(keys);
    }
  });
}

TEST_CASE("batch calls stay within the stack limits at the sizes that need the largest buffers") {
  for_each_target([] {
    Subjects subjects;
    for (const std::size_t value_count : {32U, 16'384U, 32'768U, 98'304U, 131'072U}) {
      CAPTURE(value_count);
      std::vector<std::string> strings(value_count);
      std::vector<std::int64_t> indices(2 * value_count);
      for (std::size_t i = 0; i < value_count; ++i) {
        strings[i] = std::to_string(i);
        indices[i] = indices[value_count + i] = static_cast<std::int64_t>(i);
      }
      const std::vector<std::uint8_t> validity = make_bitmap(indices.size(), 0xfe);
      const Column values = Column(strings).with_validity(validity);
      subjects.check_calls(Column::from_dictionary(indices, values).with_validity(validity));
    }
  });
}

TEST_CASE("a partitioned batch stays within the stack limit") {
  auto filter = CountingFilter::with_bytes(64 << 20);
  std::vector<std::int64_t> indices(1 << 20);
  std::ranges::iota(indices, 0);
  const Column keys = Column::from_dictionary(indices, indices);
  std::vector<std::byte> scratch(10 * indices.size());
  std::vector<std::uint8_t> bitmap = make_bitmap(indices.size());
  filter.add_batch(std::vector<int>(20, 1));
  check_stack_usage("a batch with scratch", keys.size(), [&] {
    filter.add_batch(keys, scratch);
    filter.check_batch(keys, bitmap, scratch);
  });
}

TEST_CASE("a FilterBuilder grows, and reaches max_bytes, within the stack limit of a short batch") {
  for_each_target([] {
    for (const std::uint64_t distinct_count : {3000U, 100'000U}) {
      check_stack_usage("FilterBuilder::add", 64, [&] {
        FilterBuilder builder(1e-5, {}, 1 << 17);
        std::vector<std::uint32_t> batch(64);
        for (std::uint64_t first = 0; first < 100'000; first += batch.size()) {
          std::ranges::iota(batch, static_cast<std::uint32_t>(first % distinct_count));
          builder.add(batch[0]);
          builder.add_batch(batch);
        }
      });
    }
  });
}

TEST_CASE("sizing, storage, single keys and errors stay within the limit of a short batch") {
  const std::vector<std::uint64_t> keys = make_sequence(0, 64);
  auto scalable = ScalableFilter::for_fpr(1, 1e-6);
  scalable.add_batch(make_sequence(0, 100'000));
  const std::vector<std::byte> stored_scalable = scalable.serialize();
  check_stack_usage("sizing", 0, [] {
    std::ignore = Filter::for_fpr(1'000'000, 1e-7);
    std::ignore = CountingFilter::for_bits_per_key(1000, 40);
    std::ignore = ParquetFilter<std::int64_t>::for_fpr(1000, 0.01);
  });
  check_stack_usage("ScalableFilter::deserialize", 0,
                    [&] { std::ignore = ScalableFilter::deserialize(stored_scalable); });
  auto filter = Filter::for_fpr(1000, 1e-5);
  check_stack_usage("single keys and storage", 1, [&] {
    filter.add("key");
    filter.add_concurrent(1.5);
    scalable.add("key");
    const std::vector<std::byte> stored = filter.serialize();
    std::ignore = FilterView::open(stored).check("key");
    filter.merge(Filter::deserialize(stored));
  });
  const std::array<std::uint32_t, 1> selection = {64};
  std::size_t error_count = 0;
  check_stack_usage("errors", keys.size(), [&] {
    error_count = 0;
    error_count += catch_error([] { std::ignore = Filter::for_fpr(1000, 1e-300); }).has_value();
    error_count += catch_error([&] { filter.check_batch(keys, {}); }).has_value();
    error_count +=
        catch_error([&] { filter.add_batch(Column(keys).with_selection(selection)); }).has_value();
    error_count += catch_error([&] {
                     filter.add_batch(Column::from_dictionary(keys, selection));
                   }).has_value();
    error_count +=
        catch_error([&] { std::ignore = Filter::deserialize(stored_scalable); }).has_value();
  });
  CHECK(error_count == 5);
}

TEST_CASE("building a filter or an index stays within the stack limit") {
  FilterBuilder builder(0.01);
  builder.add_batch(make_sequence(0, 50'000));
  const std::vector filters(600, Filter::with_bytes(640));
  check_stack_usage("FilterBuilder", kAnyKeyCount, [&] {
    FilterBuilder total = FilterBuilder::deserialize(builder.serialize());
    total.merge(builder);
    std::ignore = total.build_filter();
    std::ignore =
        RuntimeFilter::deserialize(total.build_runtime_filter().serialize()).copy_keys(50'000);
  });
  check_stack_usage("FilterIndex", kAnyKeyCount, [&] {
    std::ignore = FilterIndex::deserialize(FilterIndex::from_filters(filters).serialize());
  });
}

TEST_CASE("the C API stays within the stack limits") {
  bloomline_filter* filter = nullptr;
  REQUIRE(bloomline_for_fpr(1000, 1e-5, nullptr, &filter) == BLOOMLINE_OK);
  for (const std::size_t key_count : {64U, 5000U}) {
    const std::vector<std::uint64_t> values = make_sequence(0, key_count);
    bloomline_column flat{};
    flat.values = values.data();
    flat.rows = key_count;
    bloomline_column keys{};
    keys.type = BLOOMLINE_DICTIONARY;
    keys.indices = keys.encoded_values = &flat;
    const std::array columns = {keys, keys};
    std::vector<std::uint32_t> rows(key_count);
    std::vector<std::uint64_t> hashes(key_count);
    const std::vector<const bloomline_filter*> filters(200, filter);
    std::vector<std::uint8_t> bitmaps(filters.size() * (rows.size() / 8 + 1));
    std::array<bloomline_status, 6> statuses{};
    check_stack_usage("the C API", key_count, [&] {
      std::size_t hit_count = 0;
      statuses = {bloomline_add_batch(filter, &keys),
                  bloomline_select(filter, &keys, rows.data(), rows.size(), &hit_count),
                  bloomline_hash_batch(columns.data(), 2, hashes.data(), hashes.size()),
                  bloomline_check_filters(filters.data(), filters.size(), 1, bitmaps.data(),
                                          bitmaps.size(), nullptr),
                  bloomline_check_filters_batch(filters.data(), filters.size(), &keys,
                                                bitmaps.data(), bitmaps.size(), nullptr),
                  bloomline_select(filter, &keys, rows.data(), 1, &hit_count)};
    });
    CHECK(std::ranges::count(statuses, BLOOMLINE_OK) == 5);
  }
  bloomline_free(filter);
}

TEST_SUITE_END();

}  // namespace test
