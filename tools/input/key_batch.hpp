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

  // Bit i is clear if the key field of record i is empty. Only for EmptyKeys::null.
  std::span<const std::uint8_t> validity;

  std::string_view header;  // The header row to print, in one batch of the first table.

  [[nodiscard]] bloomline::Column to_column() const {
    return bloomline::Column(hashes).with_validity(validity);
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
