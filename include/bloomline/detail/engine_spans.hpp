// Not public: output parameters that take each element type that engines use.
#pragma once

#include <cstdint>
#include <span>

#include "bloomline/detail/concepts.hpp"

namespace bloomline::detail {

// A writable contiguous range of either of two element types.
template <class Element, class OtherElement>
struct EitherSpan {
  template <OneOf<Element, OtherElement> T>
  EitherSpan(T* first, std::size_t count) noexcept
      : data(first), size(count), has_other_element(std::same_as<T, OtherElement>) {}

  template <class R>
    requires std::convertible_to<R, std::span<Element>> ||
             std::convertible_to<R, std::span<OtherElement>>
  // NOLINTNEXTLINE(bugprone-forwarding-reference-overload): the constraint excludes EitherSpan.
  EitherSpan(R&& range) noexcept : EitherSpan(std::ranges::data(range), std::ranges::size(range)) {}

  void* data;
  std::size_t size;  // In elements.
  bool has_other_element;
};

using RowSpan = EitherSpan<std::uint32_t, std::int32_t>;
using BitmapSpan = EitherSpan<std::uint8_t, std::uint64_t>;

}  // namespace bloomline::detail
