// Not public: output parameters that take each element type that engines use.
#pragma once

#include <cstdint>
#include <span>

#include "bloomline/detail/concepts.hpp"

namespace bloomline::detail {

// A writable contiguous range of uint32_t or int32_t.
struct RowSpan {
  RowSpan(std::span<std::uint32_t> rows) noexcept : data(rows.data()), size(rows.size()) {}
  RowSpan(std::span<std::int32_t> rows) noexcept
      : data(rows.data()), size(rows.size()), is_signed(true) {}

  template <RangeOf<std::uint32_t, std::int32_t> R>
  RowSpan(R& rows) noexcept : RowSpan(std::span<std::ranges::range_value_t<R>>(rows)) {}

  void* data;
  std::size_t size;
  bool is_signed = false;
};

// A writable contiguous range of uint8_t or uint64_t.
struct BitmapSpan {
  BitmapSpan(std::span<std::uint8_t> bytes) noexcept
      : data(bytes.data()), size_bytes(bytes.size()), element_bytes(1) {}
  BitmapSpan(std::span<std::uint64_t> words) noexcept
      : data(words.data()), size_bytes(words.size_bytes()), element_bytes(8) {}

  template <RangeOf<std::uint8_t, std::uint64_t> R>
  BitmapSpan(R& bitmap) noexcept : BitmapSpan(std::span<std::ranges::range_value_t<R>>(bitmap)) {}

  void* data;
  std::size_t size_bytes;
  std::size_t element_bytes;
};

}  // namespace bloomline::detail
