// An append-only list of hashes, in segments, so that growth copies nothing.
#pragma once

#include "bloomline/detail/builder_data.hpp"
#include "set/hash_set.hpp"

namespace bloomline::detail {

// Every segment but the last is full. Hashes arrive by append(), or through the cursor, which
// spans a *window* of the last segment's free entries.
class HashLog {
 public:
  explicit HashLog(std::pmr::memory_resource* memory) noexcept : memory_(memory) {}
  HashLog(const HashLog&) = delete;
  HashLog& operator=(const HashLog&) = delete;
  ~HashLog() { clear(); }

  // Raises the capacity of a full log, to at most `max_capacity`.
  void grow(std::size_t max_capacity);
  // Copies the first of `hashes` that fit, starts a new window, and returns how many it copied.
  std::size_t append(const HashSpan& hashes) noexcept;
  void clear() noexcept;

  [[nodiscard]] HashCursor& get_cursor() noexcept { return cursor_; }
  // Returns the hashes that arrived through the cursor since the last append().
  [[nodiscard]] HashSpan get_window() const noexcept {
    return {window_start_, static_cast<std::size_t>(cursor_.next - window_start_)};
  }

  void for_each_span(HashVisitor visit) const;
  [[nodiscard]] std::size_t get_entry_count() const noexcept {
    return capacity_ - get_free_count();
  }
  [[nodiscard]] std::size_t get_memory_bytes() const noexcept;

 private:
  struct Segment;

  [[nodiscard]] std::size_t get_free_count() const noexcept {
    return static_cast<std::size_t>(segment_end_ - cursor_.next);
  }

  HashCursor cursor_;
  std::uint64_t* window_start_ = nullptr;
  std::uint64_t* segment_end_ = nullptr;
  Segment* last_segment_ = nullptr;
  std::size_t capacity_ = 0;
  std::pmr::memory_resource* memory_;
};

}  // namespace bloomline::detail
