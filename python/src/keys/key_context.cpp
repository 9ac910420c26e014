#include "keys/key_context.hpp"

#include <utility>

#include "arguments.hpp"

namespace bloomline::python {
namespace {

const char* describe_category(KeyCategory category) {
  switch (category) {
    case KeyCategory::null: return "nulls";
    case KeyCategory::text: return "strings";
    case KeyCategory::number: return "numbers";
    case KeyCategory::time: return "dates or times";
    case KeyCategory::row: return "rows of several values";
  }
  std::unreachable();
}

}  // namespace

void KeyContext::require_category_of_kind(KeyCategory category) const {
  if (category == KeyCategory::null) return;
  const auto expected = rules.kind == KeyKind::text ? KeyCategory::text : KeyCategory::number;
  if (category == expected) return;
  raise_error(PyExc_TypeError,
              "{}: key_kind is {!r}, so keys must be {}, got {}; convert them, or wrap results of "
              "hash_batch in bloomline.Hashes",
              call, get_name(rules.kind), describe_category(expected), describe_category(category));
}

void KeyContext::raise_nested_row() const {
  raise_error(PyExc_TypeError,
              "{}: a column of keys has several values in a row; flatten it into columns", call);
}

}  // namespace bloomline::python
