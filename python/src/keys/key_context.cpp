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

void KeyContext::require_category(KeyCategory category) const {
  if (rules.kind == KeyKind::unspecified || category == KeyCategory::null) return;
  const auto expected = rules.kind == KeyKind::text ? KeyCategory::text : KeyCategory::number;
  if (category == expected) return;
  raise_error(PyExc_TypeError,
              "{}: key_kind is {!r}, so keys must be {}, got {}; convert them, or wrap results of "
              "hash_batch in bloomline.Hashes",
              call, get_name(rules.kind), describe_category(expected), describe_category(category));
}

KeyContext KeyContext::get_value_context() const {
  // hash_combine must combine from the left: (a, (b, c)) would have the hash of (b, (a, c)).
  if (is_row_value) {
    raise_error(PyExc_TypeError,
                "{}: a column of keys has several values in a row; flatten it into columns", call);
  }
  require_category(KeyCategory::row);
  return {.call = call, .rules = rules, .is_row_value = true};
}

}  // namespace bloomline::python
