#pragma once

#include <bloomline/column.hpp>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace cli {

// Consecutive records of one input, with the hashes of their keys. It owns nothing.
struct KeyBatch {
  std::span<const std::string_view> records;  // Lines or table rows, without their terminators.
  std::span<const std::uint64_t> hashes;

  // Bit i is clear if the key field of record i is empty. The span is empty for a list.
  std::span<const std::uint8_t> validity;

  std::string_view header;  // The header row to print, in one batch of the first table.

  // An empty key field is a null: it is never added, and it checks absent.
  [[nodiscard]] bloomline::Column to_column() const {
    return bloomline::Column(hashes).with_validity(validity);
  }

  [[nodiscard]] bool has_key(std::size_t index) const {
    return validity.empty() || (validity[index / 8] >> (index % 8) & 1) != 0;
  }

  [[nodiscard]] std::size_t count_keys() const {
    if (validity.empty()) return records.size();
    std::size_t key_count = 0;
    for (std::size_t i = 0; i < records.size(); ++i) key_count += has_key(i) ? 1U : 0U;
    return key_count;
  }
};

// One result bit for each record of a batch: bytes for the library, and words for iteration.
class ResultBitmap {
 public:
  std::span<std::uint8_t> resize_for(const KeyBatch& batch) {
    words_.resize(batch.records.size() / 64 + 1);
    return {reinterpret_cast<std::uint8_t*>(words_.data()), sizeof(std::uint64_t) * words_.size()};
  }

  [[nodiscard]] std::uint64_t get_word(std::size_t index) const { return words_[index]; }

 private:
  std::vector<std::uint64_t> words_;
};

}  // namespace cli
