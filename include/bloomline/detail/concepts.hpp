// Not public: the building blocks of the public concepts.
#pragma once

#include <concepts>
#include <ranges>
#include <type_traits>

#include "bloomline/detail/cpp_standard.hpp"

namespace bloomline::detail {

template <class T, class... Choices>
concept OneOf = (std::same_as<T, Choices> || ...);

template <class R>
concept ContiguousRange =
    std::ranges::contiguous_range<const R> && std::ranges::sized_range<const R>;

template <class R, class... Elements>
concept RangeOf = ContiguousRange<R> && OneOf<std::ranges::range_value_t<R>, Elements...>;

template <class R>
concept RangeOf32Or64BitIntegers =
    RangeOf<R, int, unsigned, long, unsigned long, long long, unsigned long long>;

// Matches a forwarding reference that is bound to a temporary container.
template <class R>
concept OwningTemporary = std::ranges::range<R> && !std::ranges::borrowed_range<R> &&
                          !std::ranges::borrowed_range<std::remove_cv_t<R>>;

// Matches a forwarding reference that is bound to a writable array of char. Such an array may be a
// C string or a fixed-width value, and the two are different keys.
template <class T>
concept MutableCharArray = std::is_array_v<std::remove_reference_t<T>> &&
                           std::same_as<std::remove_extent_t<std::remove_reference_t<T>>, char>;

#ifdef __SIZEOF_INT128__
__extension__ using Int128 = __int128;
__extension__ using UInt128 = unsigned __int128;
#else
struct Int128;
struct UInt128;
#endif

}  // namespace bloomline::detail
