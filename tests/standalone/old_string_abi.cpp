// A host that is compiled with -D_GLIBCXX_USE_CXX11_ABI=0, so its std::string is not the library's.
#include <bloomline/bloomline.hpp>
#include <bloomline/parquet.hpp>
#include <cstdio>

namespace {

bool check_string_calls(auto filter) {
  std::vector<std::string> keys(40);
  for (std::size_t size = 0; size < keys.size(); ++size) keys[size].assign(size, 'x');
  const std::array<std::uint32_t, 2> selection = {39, 3};
  std::array<std::uint32_t, 40> rows{};
  filter.add_batch(keys);
  return filter.select(std::vector<std::string_view>(keys.begin(), keys.end()), rows) == 40 &&
         filter.select(bloomline::Column(keys).with_selection(selection), rows) == 2 &&
         filter.select(bloomline::Column::from_dictionary(selection, keys), rows) == 2;
}

bool check_error_message() {
  try {
    static_cast<void>(bloomline::Filter::for_fpr(1, 2));
  } catch (const bloomline::Error& error) {
    return std::string(error.what()).contains("fpr") &&
           error.code() == bloomline::Error::Code::invalid_argument;
  }
  return false;
}

}  // namespace

int main() {  // NOLINT(bugprone-exception-escape)
  using bloomline::ParquetFilter;
  const std::array<std::pair<const char*, bool>, 5> results = {{
      {"Filter", check_string_calls(bloomline::Filter::for_fpr(40, 1e-4))},
      {"CountingFilter", check_string_calls(bloomline::CountingFilter::for_fpr(40, 1e-4))},
      {"ScalableFilter", check_string_calls(bloomline::ScalableFilter::for_fpr(40, 1e-4))},
      {"ParquetFilter", check_string_calls(ParquetFilter<std::string_view>::for_fpr(40, 1e-4))},
      {"Error", check_error_message()},
  }};
  int failure_count = 0;
  for (const auto& [name, passed] : results) {
    if (!passed) std::puts(name);
    failure_count += !passed;
  }
  return failure_count;
}
