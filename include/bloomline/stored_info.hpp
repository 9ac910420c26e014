// The header of a stored filter. docs/format.md specifies it.
#pragma once

#include <optional>

#include "bloomline/bytes.hpp"
#include "bloomline/options.hpp"

namespace bloomline {

/// What the header of a stored filter says.
struct StoredInfo {
  int format_version = 0;     ///< 1, 2 or 3.
  Kind kind = Kind::blocked;  ///< The class that reads it.
  Shape shape;  ///< For a scalable filter or an exact set: the total size, and a `k` of 0.
  std::uint64_t seed = 0;                       ///< `Options::seed`.
  KeyKind key_kind = KeyKind::unspecified;      ///< `Options::key_kind`.
  std::uint64_t serialized_size = 0;            ///< The length, with the header.
  KeyNormalization key_normalization{};         ///< `Options::key_normalization`.
  std::optional<SizingTarget> sizing_target{};  ///< Empty in format version 1.
};

/// The length of the header.
inline constexpr std::size_t kHeaderBytes = 64;

/// Reads and verifies only the first `kHeaderBytes` of `prefix`, so that a host can learn how much
/// more to fetch. Throws `truncated` if `prefix` is shorter, `corrupt` if it is corrupt or is not a
/// filter, and `unsupported` for an unknown version, kind or hash, and for a stored `FilterBuilder`
/// or `RuntimeFilter`, which have no such header.
[[nodiscard]] BLOOMLINE_API StoredInfo inspect(Bytes prefix);

}  // namespace bloomline
