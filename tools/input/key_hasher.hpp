#pragma once

#include <optional>
#include <string>
#include <vector>

#include "input/input_options.hpp"
#include "input/key_batch.hpp"
#include "input/line_error.hpp"

namespace cli {

struct HashedKeys {
  KeyBatch batch;  // It ends before the record of `error`.
  std::optional<LineError> warning;
  std::optional<LineError> error;
};

// Normalizes and hashes keys as a KeyFormat specifies.
class KeyHasher {
 public:
  KeyHasher(const KeyFormat& format, EmptyKeys empty_keys)
      : format_(format), empty_keys_(empty_keys) {}

  // keys[i] is the key of records[i]. The spans may be the same, and are compacted in place. The
  // result is valid until the next call. Only the first key with outer whitespace gets a warning.
  HashedKeys hash_keys(std::span<std::string_view> records, std::span<std::string_view> keys);

 private:
  std::size_t compute_hashes(std::span<const std::string_view> keys);

  KeyFormat format_;
  EmptyKeys empty_keys_;
  bool has_warned_ = false;
  std::vector<std::string_view> trimmed_keys_;
  std::string folded_key_;
  std::vector<std::uint64_t> hashes_;
  std::vector<std::uint8_t> validity_;
};

}  // namespace cli
