// The frame of a stored FilterBuilder or RuntimeFilter, as docs/format.md specifies: a 16-byte
// header, a body, and a checksum of both. They are messages, so they omit the 64-byte header.
#pragma once

#include <utility>
#include <vector>

#include "base/bits.hpp"
#include "bloomline/bytes.hpp"
#include "bloomline/detail/builder_data.hpp"
#include "bloomline/options.hpp"

namespace bloomline::detail {

// How a body holds its keys.
enum class KeyForm : std::uint8_t { list, bitmap, filter, sparse_filter, bounds_only };

// Returns a whole stored form. Its body is `settings`, the bounds unless `form` is a list, and
// `keys`. Of `options` it stores the key kind and the key normalization.
std::vector<std::byte> write_envelope(Kind kind, KeyForm form, const KeySummary& summary,
                                      const Options& options, Bytes settings, Bytes keys);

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

  // Reads the rest of the body, and returns what follows any bounds. It validates the contents of
  // every form but the two filters.
  Bytes read_keys();

  // Throws `corrupt`, with `cause`, unless `condition` holds.
  void require(bool condition, const char* cause) const {
    if (!condition) throw_corrupt(cause);
  }
  [[noreturn]] void throw_corrupt(const char* cause) const;

  [[nodiscard]] KeyForm get_form() const { return form_; }
  // Its bounds are empty before read_keys(), and for a list.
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
