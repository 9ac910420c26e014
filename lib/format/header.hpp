// The 64-byte header of a stored filter, as docs/format.md specifies.
#pragma once

#include <array>

#include "bloomline/detail/filter_data.hpp"
#include "bloomline/stored_info.hpp"

namespace bloomline::detail {

inline constexpr std::uint16_t kLatestFormatVersion = 3;
inline constexpr std::uint32_t kMaxStageCount = 64;

// The stored kinds that have no FileHeader, and so no StoredInfo. See envelope.hpp.
inline constexpr Kind kBuilderKind{6};
inline constexpr Kind kRuntimeFilterKind{7};

// Every stored kind starts with this part of FileHeader: the magic, version, kind and hash.
inline constexpr std::size_t kIdentityBytes = 12;

struct FileHeader {
  std::array<char, 8> magic = {'\x89', 'B', 'L', 'O', 'O', 'M', '\r', '\n'};
  // Each kind is written in the oldest version that holds all its fields.
  std::uint16_t version = 2;
  Kind kind = Kind::blocked;
  std::uint8_t hash = 1;
  std::uint8_t k = 0;
  KeyKind key_kind = KeyKind::unspecified;
  Layout layout = Layout::cache_line;
  std::uint8_t normalization_flags = 0;
  std::uint64_t seed = 0;
  std::uint32_t block_count = 0;
  std::uint32_t entry_count = 0;  // Overflow entries, stages, or the filters of an index.
  SizingTarget sizing_target{};
  std::uint64_t content_checksum = 0;  // For a ScalableFilter, the keys in its last stage.
  std::uint64_t header_checksum = 0;

  // Both counts as one number: the blocks in version 1, and the entries of an exact set.
  [[nodiscard]] std::uint64_t get_wide_count() const noexcept {
    return block_count | std::uint64_t{entry_count} << 32;
  }
  void set_wide_count(std::uint64_t count) noexcept {
    block_count = static_cast<std::uint32_t>(count);
    entry_count = static_cast<std::uint32_t>(count >> 32);
  }
};
static_assert(sizeof(FileHeader) == kHeaderBytes);

const char* get_class_name(Kind kind);

// Throws `corrupt` or `unsupported` unless `bytes` start as a stored `expected_kind` does. It
// accepts a prefix that is too short to tell.
void validate_identity(Bytes bytes, Kind expected_kind);

// Throws `unsupported` for an unknown value.
void validate_key_fields(KeyKind key_kind, std::uint8_t normalization_flags);

std::uint8_t to_normalization_flags(KeyNormalization normalization) noexcept;
KeyNormalization from_normalization_flags(std::uint8_t flags) noexcept;

// Returns the header of `filter`, without entry_count and the checksums.
FileHeader make_header(const FilterData& filter) noexcept;

// Sets header.header_checksum, and returns the bytes of `header`.
Bytes seal_header(FileHeader& header) noexcept;

// Verifies every field of the header at the start of `bytes`, that it is of kind `expected_kind`,
// and that it states the length `serialized_size`. Throws `corrupt` or `unsupported`.
FileHeader read_header(Bytes bytes, Kind expected_kind, std::uint64_t serialized_size);

// Throws `incompatible` unless the reader applies the normalization that the writer applied.
void require_normalization(KeyNormalization stored, KeyNormalization applied);

StoredInfo to_stored_info(const FileHeader& header) noexcept;

}  // namespace bloomline::detail
