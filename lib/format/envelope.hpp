// The frame of a stored FilterBuilder or RuntimeFilter, as docs/format.md specifies: a 16-byte
// header, a body, and a checksum of both. They are messages, so they omit the 64-byte header.
#pragma once

#include <vector>

#include "base/bits.hpp"
#include "bloomline/detail/builder_data.hpp"
#include "bloomline/filter.hpp"

namespace bloomline::detail {

// How a body holds its keys.
enum class KeyForm : std::uint8_t { list, bitmap, filter, sparse_filter, bounds_only };

class EnvelopeWriter {
 public:
  // `body_size` is a hint. Of `options` it stores the key kind and the key normalization.
  EnvelopeWriter(Kind kind, KeyForm form, const KeySummary& summary, const Options& options,
                 std::size_t body_size);

  void write_bytes(Bytes bytes);
  void write_value(const auto& value) { write_bytes({&value, sizeof value}); }
  // Appends the checksum.
  [[nodiscard]] std::vector<std::byte> finish() &&;

 private:
  std::vector<std::byte> bytes_;
};

// Every member throws `corrupt` for bytes that it cannot read.
class EnvelopeReader {
 public:
  // Verifies the header and the checksum. It has the errors of FilterView::open.
  EnvelopeReader(Bytes bytes, Kind kind, KeyNormalization applied);

  template <class T>
  T read_value() {
    require(body_.size() >= sizeof(T), "the body is truncated");
    return load_unaligned<T>(std::exchange(body_, body_.subspan(sizeof(T))).data());
  }

  // They are not empty.
  HashBounds read_bounds();

  // These take the rest of the body.
  Bytes read_remainder() { return std::exchange(body_, {}); }
  // Returns strictly ascending hashes of 8 bytes each.
  Bytes read_hash_list();

  // Opens the stored Filter of a body.
  [[nodiscard]] FilterView open_filter(Bytes stored) const;

  // Throws `corrupt`, with `cause`, unless `condition` holds.
  void require(bool condition, const char* cause) const {
    if (!condition) throw_corrupt(cause);
  }
  [[noreturn]] void throw_corrupt(const char* cause) const;

  [[nodiscard]] KeyForm get_form() const { return form_; }
  // Its bounds are empty.
  [[nodiscard]] const KeySummary& get_summary() const { return summary_; }
  // It has the key kind and the key normalization.
  [[nodiscard]] const Options& get_options() const { return options_; }

 private:
  Kind kind_;
  KeyForm form_{};
  KeySummary summary_;
  Options options_;
  std::span<const std::byte> body_;
};

}  // namespace bloomline::detail
