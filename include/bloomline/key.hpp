// What a key is, and its hash. Keys are values: int8_t{-1} and int64_t{-1} are one key, as are 42
// and 42.0, the two zeros, all NaNs, and a float and the double that it widens to. A string is its
// bytes, with no collation, padding or Unicode normalization.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "bloomline/bytes.hpp"
#include "bloomline/detail/hash_calls.hpp"

namespace bloomline {

/// An integer of up to 64 bits. Plain `char` is excluded, because its sign depends on the CPU.
template <class T>
concept IntegerKey = detail::OneOf<T, signed char, short, int, long, long long, unsigned char,
                                   unsigned short, unsigned, unsigned long, unsigned long long>;

/// `__int128` or `unsigned __int128`, where the compiler has them.
template <class T>
concept WideIntegerKey = detail::OneOf<T, detail::Int128, detail::UInt128>;

/// `float` or `double`.
template <class T>
concept FloatKey = detail::OneOf<T, float, double>;

/// Anything that converts to `std::string_view`. A constant array of `char` ends at its first zero
/// byte. A writable one does not compile: pass a `std::string_view`, which states its length.
template <class T>
concept TextKey = std::convertible_to<const T&, std::string_view> && !std::is_null_pointer_v<T>;

/// One key: an integer, a float, a string, or all the bytes of a contiguous range of `std::byte`
/// or `uint8_t`.
template <class T>
concept Key = IntegerKey<T> || WideIntegerKey<T> || FloatKey<T> || TextKey<T> ||
              detail::RangeOf<T, std::byte, unsigned char>;

/// Many keys: a contiguous range of integers, floats, `std::string` or `std::string_view`.
template <class R>
concept KeyRange =
    detail::ContiguousRange<R> &&
    (IntegerKey<std::ranges::range_value_t<R>> || WideIntegerKey<std::ranges::range_value_t<R>> ||
     FloatKey<std::ranges::range_value_t<R>> || detail::RangeOf<R, std::string, std::string_view>);

/// The unit of a date, time of day, timestamp or duration.
enum class TimeUnit : std::uint8_t {
  days,          ///< 86,400 seconds.
  seconds,       ///< Seconds.
  milliseconds,  ///< Thousandths of a second.
  microseconds,  ///< Millionths of a second.
  nanoseconds,   ///< Billionths of a second.
};

/// Returns the 64-bit hash of `key`, which serves every filter but Parquet's, of any size and
/// seed: `check(hash(key))` equals `check(key)`. So a long key is read once, however many filters
/// it meets. The value is the same on every CPU and in every release. It is unsuitable for hash
/// tables: an integer is its own hash, and the filters do the mixing.
template <Key K>
[[nodiscard]] std::uint64_t hash(const K& key) noexcept {
  if constexpr (IntegerKey<K>) {
    return static_cast<std::uint64_t>(key);
  } else if constexpr (WideIntegerKey<K>) {
    return detail::hash_int128(static_cast<std::uint64_t>(key),
                               static_cast<std::uint64_t>(key >> 64),
                               std::same_as<K, detail::Int128>);
  } else if constexpr (FloatKey<K>) {
    return detail::hash_floating_point(key);
  } else {
    const std::string_view bytes = detail::get_key_bytes(key);
    return detail::hash_bytes(bytes.data(), bytes.size());
  }
}
std::uint64_t hash(detail::MutableCharArray auto&&) = delete;

/// Returns the hash of the number `unscaled / 10^scale`, where `unscaled` is a little-endian two's
/// complement integer of any length. Equal numbers have one hash at any length and scale, and it is
/// the hash of the equal integer or float, if there is one. It allocates, and may throw
/// `std::bad_alloc`, only if `unscaled` has more than 64 bytes.
[[nodiscard]] BLOOMLINE_API std::uint64_t hash_decimal(Bytes unscaled, std::int32_t scale = 0);

/// Returns the hash of a date, time of day, timestamp or duration of `count` units, which is the
/// same in every unit. Dates and timestamps count from 1970-01-01 00:00 UTC.
[[nodiscard]] BLOOMLINE_API std::uint64_t hash_time(std::int64_t count, TimeUnit unit) noexcept;

/// The hash of a null in a key of several columns.
inline constexpr std::uint64_t kNullHash = 0xb7e151628aed2a6b;

/// Returns the hash of a key of several columns. Combine from the left: `accumulated_hash` is that
/// of the columns so far, and `column_hash` that of one more column, as in
/// `hash_combine(hash_combine(hash(a), hash(b)), hash(c))`. `column_hash` must not be a combined
/// hash itself, because (a, (b, c)) would then equal (b, (a, c)).
[[nodiscard]] BLOOMLINE_API std::uint64_t hash_combine(std::uint64_t accumulated_hash,
                                                       std::uint64_t column_hash) noexcept;

}  // namespace bloomline
