// Reconciles the key options of the command line with those that a filter stores.
#pragma once

#include <bloomline/stored_info.hpp>
#include <string_view>

#include "input/input_options.hpp"

namespace cli {

// The value of --keys, or "unspecified".
std::string_view get_key_kind_name(bloomline::KeyKind kind);

// The format of a new filter: `requested`, with text as the default kind.
KeyFormat apply_default_key_kind(KeyFormat requested);

// The format that `info` stores. Keys in any other format would check absent, so this throws if
// `requested` contradicts it, or if neither has a key kind.
KeyFormat resolve_key_format(const KeyFormat& requested, const bloomline::StoredInfo& info,
                             std::string_view filter_path);

// Returns `options` with the fields that store `format`.
bloomline::Options store_key_format(const KeyFormat& format, bloomline::Options options);

}  // namespace cli
