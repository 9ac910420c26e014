// Borrowed memory.
#pragma once

#include <cstddef>
#include <ranges>
#include <span>

#include "bloomline/detail/concepts.hpp"
#include "bloomline/detail/export.h"

namespace bloomline {

/// A `std::span<const std::byte>` that converts from any contiguous range of bytes or characters.
/// It owns nothing.
class Bytes : public std::span<const std::byte> {
 public:
  /// Makes an empty span.
  Bytes() = default;

  /// Borrows `size` bytes at `data`.
  Bytes(const void* data, std::size_t size) : span(static_cast<const std::byte*>(data), size) {}

  /// Borrows the elements of a span or string view.
  template <detail::RangeOf<std::byte, char, unsigned char> R>
    requires std::ranges::borrowed_range<R>
  Bytes(const R& range) : Bytes(std::ranges::data(range), std::ranges::size(range)) {}

  /// Borrows the elements of a container, which must outlive the span.
  template <detail::RangeOf<std::byte, char, unsigned char> R>
  Bytes(const R& range BLOOMLINE_LIFETIME_BOUND)
      : Bytes(std::ranges::data(range), std::ranges::size(range)) {}
};

/// A borrowed string with a fixed memory layout, for arrays that C code fills.
struct ByteSlice {
  const void* data = nullptr;  ///< The first byte. It may be null only if `size` is 0.
  std::size_t size = 0;        ///< The number of bytes.
};

}  // namespace bloomline

template <>
inline constexpr bool std::ranges::enable_borrowed_range<bloomline::Bytes> = true;
