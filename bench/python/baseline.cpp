// The C++ side of compare_filters.py, which loads it with ctypes. It shares that process, so both
// sides read the same keys, and their rounds can be interleaved.
#include <bloomline/filter.hpp>

extern "C" {

bloomline::Filter* make_filter(std::uint64_t key_count, double fpr) {
  return new bloomline::Filter(bloomline::Filter::for_fpr(key_count, fpr));
}

void free_filter(const bloomline::Filter* filter) { delete filter; }

void add_integers(bloomline::Filter* filter, const std::int64_t* keys, std::size_t key_count) {
  filter->add_batch(std::span(keys, key_count));
}

void check_integers(const bloomline::Filter* filter, const std::int64_t* keys,
                    std::size_t key_count, bool* results) {
  filter->check_batch_bools(std::span(keys, key_count), std::span(results, key_count));
}

void add_strings(bloomline::Filter* filter, const std::int32_t* offsets, const char* text,
                 std::size_t key_count) {
  filter->add_batch(bloomline::Column::strings(
      std::span(offsets, key_count + 1), {text, static_cast<std::size_t>(offsets[key_count])}));
}

void check_strings(const bloomline::Filter* filter, const std::int32_t* offsets, const char* text,
                   std::size_t key_count, bool* results) {
  const auto keys = bloomline::Column::strings(
      std::span(offsets, key_count + 1), {text, static_cast<std::size_t>(offsets[key_count])});
  filter->check_batch_bools(keys, std::span(results, key_count));
}
}
