// The settings with which one call reads its keys.
#pragma once

#include "bloomline/options.hpp"

namespace bloomline::python {

// The stored rules of a filter. The library only stores them, and the package applies them.
struct KeyRules {
  KeyKind kind = KeyKind::unspecified;
  KeyNormalization normalization{};

  [[nodiscard]] bool normalizes_text() const noexcept {
    return normalization.ignore_case || normalization.trim;
  }
};

// What a key is, as far as `KeyKind` distinguishes. A `row` has several values.
enum class KeyCategory : std::uint8_t { null, text, number, time, row };

class IncompleteRows;

struct KeyContext {
  const char* call;  // The function's name, for error messages.
  KeyRules rules{};
  IncompleteRows* incomplete_rows = nullptr;  // If set, it receives the rows with missing values.
  bool is_row_value = false;                  // The keys are one column of rows that have several.
  bool has_sql_rows = false;                  // A row with a null value is a null, and not a key.

  // Raises TypeError unless `rules.kind` allows keys of `category`.
  void require_category(KeyCategory category) const {
    if (rules.kind != KeyKind::unspecified) require_category_of_kind(category);
  }

  // Returns whether text that trimming leaves empty is a null, as docs/format.md requires of a key.
  [[nodiscard]] bool is_empty_text_null() const noexcept {
    return rules.normalization.trim && !is_row_value;
  }

  // Returns the context of the values of a row. Raises TypeError if the keys must not be rows.
  [[nodiscard]] KeyContext get_value_context() const {
    // hash_combine must combine from the left: (a, (b, c)) would have the hash of (b, (a, c)).
    if (is_row_value) raise_nested_row();
    require_category(KeyCategory::row);
    return {.call = call, .rules = rules, .is_row_value = true};
  }

 private:
  void require_category_of_kind(KeyCategory category) const;
  [[noreturn]] void raise_nested_row() const;
};

}  // namespace bloomline::python
