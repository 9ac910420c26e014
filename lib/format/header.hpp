// The 64-byte header of a stored filter, as docs/format.md specifies.
#pragma once

#include <array>

#include "bloomline/detail/filter_data.hpp"
#include "bloomline/stored_info.hpp"

namespace bloomline::detail {

inline constexpr std::uint16_t kFormatVersion = 2;
inline constexpr std::uint32_t kMaxStageCount = 64;

struct FileHeader {
  std::array<char, 8> magic = {'\x89', 'B', 'L', 'O', 'O', 'M', '\r', '\n'};
  std::uint16_t version = kFormatVersion;
  Kind kind = Kind::blocked;
  std::uint8_t hash = 1;
  std::uint8_t k = 0;
  KeyKind key_kind = KeyKind::unspecified;
  Layout layout = Layout::cache_line;
  std::uint8_t normalization_flags = 0;
  std::uint64_t seed = 0;
  std::uint32_t block_count = 0;
  std::uint32_t entry_count = 0;  // Overflow entries, or the stages of a ScalableFilter.
  SizingTarget sizing_target{};
  std::uint64_t content_checksum = 0;  // For a ScalableFilter, the keys in its last stage.
  std::uint64_t header_checksum = 0;
};
static_assert(sizeof(FileHeader) == kHeaderBytes);

// Returns the header of `filter`, without entry_count and the checksums.
FileHeader make_header(const FilterData& filter) noexcept;

// Sets header.header_checksum, and returns the bytes of `header`.
Bytes seal_header(FileHeader& header) noexcept;

// Verifies every field of the header at the start of `bytes`, that it is of kind `expected_kind`,
// and that `bytes` has exactly the length that it states. Throws `corrupt` or `unsupported`.
FileHeader read_header(Bytes bytes, Kind expected_kind);

StoredInfo to_stored_info(const FileHeader& header) noexcept;

}  // namespace bloomline::detail
