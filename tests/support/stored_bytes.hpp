// Edits stored filters as another writer would, with the offsets of docs/format.md.
#pragma once

#include <bloomline/detail/exact_set.hpp>
#include <bloomline/scalable.hpp>
#include <cstring>
#include <reference.hpp>
#include <span>
#include <vector>

namespace test {

template <class T>
T read_field(std::span<const std::byte> stored, std::size_t offset) {
  T value;
  std::memcpy(&value, stored.subspan(offset).data(), sizeof value);
  return value;
}

template <class T>
void write_field(std::span<std::byte> stored, std::size_t offset, T value) {
  std::memcpy(stored.subspan(offset).data(), &value, sizeof value);
}

inline void repair_header_checksum(std::span<std::byte> stored) {
  write_field<std::uint64_t>(stored, 56, XXH3_64bits(stored.data(), 56));
}

// Recomputes both checksums of the Filter or CountingFilter at the start of `stored`, as far as its
// contents are there. Returns their length, with the header.
inline std::size_t repair_checksums(std::span<std::byte> stored) {
  std::size_t end =
      std::min(stored.size(), 64 + 64 * std::size_t{read_field<std::uint32_t>(stored, 24)});
  std::uint64_t checksum = XXH3_64bits(stored.data() + 64, end - 64);
  for (std::size_t word_count = 2 * std::size_t{read_field<std::uint32_t>(stored, 28)};
       word_count > 0 && end + 8 <= stored.size(); --word_count, end += 8) {
    checksum = bloomline::reference::combine(checksum, read_field<std::uint64_t>(stored, end));
  }
  write_field(stored, 48, checksum);
  repair_header_checksum(stored);
  return end;
}

// For a stored FilterBuilder or RuntimeFilter.
inline void repair_envelope_checksum(std::span<std::byte> stored) {
  write_field<std::uint64_t>(stored, stored.size() - 8,
                             XXH3_64bits(stored.data(), stored.size() - 8));
}

// Returns `stored` with one field changed, and with valid checksums.
template <class T>
std::vector<std::byte> replace_field(std::vector<std::byte> stored, std::size_t offset, T value) {
  write_field(stored, offset, value);
  repair_checksums(stored);
  return stored;
}

// Returns what release 0.1.0 stored for the same blocks.
inline std::vector<std::byte> convert_to_version_1(std::vector<std::byte> stored) {
  stored.resize(64 + 64 * std::size_t{read_field<std::uint32_t>(stored, 24)});
  std::memset(&stored[28], 0, 20);
  return replace_field<std::uint16_t>(std::move(stored), 8, 1);
}

// Deserializes as a reader does that applies whatever normalization is stored.
template <class F>
F deserialize_with_stored_normalization(bloomline::Bytes stored,
                                        std::uint64_t max_bytes = bloomline::kNoByteLimit) {
  const bloomline::KeyNormalization applied = bloomline::inspect(stored).key_normalization;
  if constexpr (std::same_as<F, bloomline::ScalableFilter>) {
    return F::deserialize(stored, nullptr, max_bytes, applied);
  } else {
    return F::deserialize(stored, nullptr, applied);
  }
}

inline std::vector<std::byte> serialize_exact_set(const bloomline::detail::ExactSet& set) {
  return bloomline::detail::copy_to_vector(
      [&](bloomline::detail::ByteSink sink) { set.serialize_to(sink); }, set.serialized_size());
}

inline bloomline::detail::ExactSet deserialize_exact_set(std::span<const std::byte> stored,
                                                         bloomline::KeyNormalization applied = {}) {
  const auto read_piece = [&](std::span<std::byte> piece) {
    std::ranges::copy(stored.first(piece.size()), piece.begin());
    stored = stored.subspan(piece.size());
  };
  return bloomline::detail::ExactSet::deserialize_from(read_piece, stored.size(), applied);
}

}  // namespace test
