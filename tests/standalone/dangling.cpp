// Clang's -verify checks that exactly the marked lines get a diagnostic.
#include <bloomline/bloomline.hpp>
#include <bloomline/parquet.hpp>

namespace bloomline {

template <class T>
T make_temporary();

// clang-format off
void borrow_temporaries() {
  const FilterView view = make_temporary<Filter>();  // expected-warning {{will be destroyed}}
  const CountingFilterView counting = make_temporary<CountingFilter>();  // expected-warning {{will be destroyed}}
  const ParquetFilterView<float> parquet = make_temporary<ParquetFilter<float>>();  // expected-warning {{will be destroyed}}
  const ParquetColumnFilterView typed = make_temporary<ParquetColumnFilter>();  // expected-warning {{will be destroyed}}
  const Bytes bytes = make_temporary<std::string>();  // expected-warning {{will be destroyed}}

  using Integers = std::vector<int>;
  const Column integers(make_temporary<Integers>());  // expected-warning {{will be destroyed}}
  const Column strings(make_temporary<std::vector<std::string>>());  // expected-warning {{will be destroyed}}
}
// clang-format on

void borrow_live_objects(Filter& filter, const std::vector<int>& keys, const std::string& text) {
  const FilterView view = filter;
  const Column column = std::span(keys);
  const Bytes bytes = std::string_view(text);
  const Column nullable = Column(keys).with_validity(text).with_nulls(Nulls::pass);
  const Column dictionary = Column::from_dictionary(keys, Column::fixed_width(text, 1));
  filter.add_batch(make_temporary<std::vector<int>>());
  filter.merge(make_temporary<Filter>());
}

}  // namespace bloomline
