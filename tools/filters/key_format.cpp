#include "filters/key_format.hpp"

#include <utility>

#include "system/error.hpp"

namespace cli {

using bloomline::KeyKind;

std::string_view get_key_kind_name(KeyKind kind) {
  switch (kind) {
    case KeyKind::unspecified: return "unspecified";
    case KeyKind::text: return "text";
    case KeyKind::numbers: return "numbers";
  }
  std::unreachable();
}

KeyFormat apply_default_key_kind(KeyFormat requested) {
  if (requested.kind == KeyKind::unspecified) requested.kind = KeyKind::text;
  return requested;
}

KeyFormat resolve_key_format(const KeyFormat& requested, const bloomline::StoredInfo& info,
                             std::string_view filter_path) {
  const KeyFormat format{
      .kind = info.key_kind == KeyKind::unspecified ? requested.kind : info.key_kind,
      .ignores_case = info.key_normalization.ignore_case,
      .trims = info.key_normalization.trim,
      .tags_numbers = info.kind == bloomline::Kind::exact_set};
  if (format.kind == KeyKind::unspecified) {
    throw_error("{} does not store its key kind; use --keys text or --keys numbers", filter_path);
  }
  if (requested.kind != KeyKind::unspecified && requested.kind != format.kind) {
    throw_error("{} holds {}, but --keys is {}", filter_path, get_key_kind_name(format.kind),
                get_key_kind_name(requested.kind));
  }
  const auto require_stored = [&](bool is_requested, bool is_stored, std::string_view option) {
    if (is_requested && !is_stored && !format.is_numeric()) {
      throw_error("{0} was created without {1}; omit {1}, or rebuild the filter with it",
                  filter_path, option);
    }
  };
  require_stored(requested.ignores_case, format.ignores_case, "--ignore-case");
  require_stored(requested.trims, format.trims, "--trim");
  return format;
}

bloomline::Options store_key_format(const KeyFormat& format, bloomline::Options options) {
  options.key_kind = format.kind;
  // Normalization does not apply to numbers, and storing it would prevent merges.
  if (!format.is_numeric()) {
    options.key_normalization = {.ignore_case = format.ignores_case, .trim = format.trims};
  }
  return options;
}

}  // namespace cli
