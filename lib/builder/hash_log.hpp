// An append-only list of hashes, in segments, so that growth copies nothing.
#pragma once

#include "set/hash_set.hpp"

namespace bloomline::detail {

class HashLog {
 public:
  explicit HashLog(std::pmr::memory_resource* memory) noexcept : memory_(memory) {}
  HashLog(const HashLog&) = delete;
  HashLog& operator=(const HashLog&) = delete;
  ~HashLog() { clear(); }

  // Appends `hashes`. A new segment makes room for about `expected_entry_count` entries in all,
  // which must include them.
  void append(const HashSpan& hashes, std::size_t expected_entry_count);
  // Frees every segment.
  void clear() noexcept;

  void for_each_span(HashVisitor visit) const;
  [[nodiscard]] std::size_t get_entry_count() const noexcept { return entry_count_; }
  [[nodiscard]] std::size_t get_memory_bytes() const noexcept;

 private:
  struct Segment;

  void add_segment(std::size_t expected_entry_count);

  std::pmr::memory_resource* memory_;
  Segment* last_segment_ = nullptr;
  std::size_t entry_count_ = 0;
};

}  // namespace bloomline::detail
