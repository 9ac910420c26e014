#include "random_values.hpp"

#include <format>
#include <optional>
#include <reference.hpp>

namespace test {
namespace {

using bloomline::Bytes;
using bloomline::Column;
using bloomline::TimeUnit;
using bloomline::reference::Int128;
using bloomline::reference::UInt128;
namespace reference = bloomline::reference;

struct Request {
  Generator& generator;
  const std::vector<bool>& is_valid;
  bool for_arrow;

  // Returns one value from `make_value` for each row, or a repeat of an earlier row.
  [[nodiscard]] auto generate(auto make_value) const {
    std::vector<decltype(make_value())> values;
    Random& random = generator.random;
    while (values.size() < is_valid.size()) {
      const bool repeats = !values.empty() && random() % 5 == 0;
      values.push_back(repeats ? values[random() % values.size()] : make_value());
    }
    return values;
  }

  template <class T>
  [[nodiscard]] std::vector<T> generate_keys() const {
    return generate([&] { return make_random_key<T>(generator.random); });
  }
};

template <class T>
std::vector<std::uint64_t> hash_values(const std::vector<T>& values, auto hash_value) {
  std::vector<std::uint64_t> hashes;
  hashes.reserve(values.size());
  for (const T& value : values) hashes.push_back(hash_value(value));
  return hashes;
}

template <class T>
std::vector<std::uint64_t> hash_values(const std::vector<T>& values) {
  return hash_values(values, [](const T& value) { return reference::hash(value); });
}

template <class T>
RandomValues store_numbers(Generator& generator, const std::vector<T>& numbers, char format) {
  const std::span<const T> stored = generator.store(numbers);
  return {Column(stored), std::string(1, format), {stored.data()}, hash_values(numbers)};
}

template <class T, char kFormat>
RandomValues make_numbers(const Request& request) {
  return store_numbers(request.generator, request.generate_keys<T>(), kFormat);
}

template <class T>
RandomValues make_wide_integers(const Request& request) {
  Random& random = request.generator.random;
  const std::vector<T> integers = request.generate([&] {
    const UInt128 high = random();
    const auto value = static_cast<Int128>(high << 64 | random());
    // A value with few significant bits is also a double.
    const Int128 shifted = value >> random() % 128;
    return static_cast<T>(random() % 4 == 0 ? shifted >> 70 << 70 : shifted);
  });
  return store_numbers(request.generator, integers, '?');
}

RandomValues make_booleans(const Request& request) {
  const std::vector<bool> bits =
      request.generate([&] { return request.generator.random() % 2 == 0; });
  const std::size_t bit_offset = request.for_arrow ? 0 : request.generator.choose_index(70);
  const auto stored = request.generator.store_bitmap(bits, bit_offset);
  return {Column::from_booleans(stored, bits.size(), bit_offset),
          "b",
          {stored.data()},
          {bits.begin(), bits.end()}};
}

RandomValues make_half_floats(const Request& request) {
  const auto bits = request.generate_keys<std::uint16_t>();
  const auto stored = request.generator.store(bits);
  return {Column::from_half_floats(stored),
          "e",
          {stored.data()},
          hash_values(bits, [](std::uint16_t value) {
            return reference::hash(reference::widen_half_float(value));
          })};
}

// Returns a little-endian integer, often with the factors of 2 and 5 that a scale can cancel.
// Unless it overflows, it ends in at least `zero_count` decimal zeros.
std::vector<std::uint8_t> make_unscaled_decimal(Random& random, std::size_t width,
                                                std::size_t zero_count) {
  std::vector<std::uint8_t> bytes(width, random() % 2 == 0 ? 0 : 0xff);
  const std::size_t max_significant_count =
      zero_count != 0 ? std::min(width, 7 + zero_count % 2) : width;
  const std::size_t significant_count =
      random() % (random() % 2 == 0 ? 3 : max_significant_count + 1);
  for (std::size_t i = 0; i < significant_count; ++i) {
    bytes[i] = static_cast<std::uint8_t>(random());
  }
  const auto multiply_by_power = [&](unsigned factor, std::size_t count) {
    for (; count > 0; --count) {
      unsigned carry = 0;
      for (std::uint8_t& byte : bytes) {
        carry += byte * factor;
        byte = static_cast<std::uint8_t>(carry);
        carry >>= 8;
      }
    }
  };
  if (zero_count != 0) {
    multiply_by_power(10, zero_count);
  } else {
    const unsigned factor = std::array{2U, 5U, 10U}[random() % 3];
    multiply_by_power(factor, random() % 2 == 0 ? random() % 4 : random() % 24);
  }
  return bytes;
}

RandomValues make_decimals(const Request& request) {
  Generator& generator = request.generator;
  const std::size_t width = std::size_t{32} >> generator.choose_index(request.for_arrow ? 4 : 5);
  const int scale = generator.choose_one_in(2) ? generator.choose_from({0, 1, 2, 4, 9, 18, 22})
                                               : static_cast<int>(generator.choose_index(100)) - 30;
  const std::size_t zero_count = generator.choose_one_in(2) ? generator.choose_index(24) : 0;
  const auto decimals =
      request.generate([&] { return make_unscaled_decimal(generator.random, width, zero_count); });
  std::vector<std::uint8_t> bytes;
  for (const auto& decimal : decimals) bytes.insert(bytes.end(), decimal.begin(), decimal.end());
  const auto stored = generator.store(bytes);
  std::string format = std::format("d:{},{}", width * 12 / 5, scale);
  if (width != 16 || generator.choose_one_in(2)) format += std::format(",{}", 8 * width);
  return {Column::from_decimals(stored, width, scale),
          format,
          {stored.data()},
          hash_values(decimals, [&](const std::vector<std::uint8_t>& decimal) {
            return reference::hash_decimal(decimal, scale);
          })};
}

template <class T>
RandomValues make_times(const Request& request) {
  using enum TimeUnit;
  using Type = std::pair<const char*, TimeUnit>;
  Generator& generator = request.generator;
  Type type =
      sizeof(T) == 4
          ? generator.choose_from<Type>({{"tdD", days}, {"tts", seconds}, {"ttm", milliseconds}})
          : generator.choose_from<Type>({{"tdm", milliseconds},
                                         {"ttu", microseconds},
                                         {"ttn", nanoseconds},
                                         {"tss:", seconds},
                                         {"tsm:UTC", milliseconds},
                                         {"tsu:Europe/Paris", microseconds},
                                         {"tsn:+07:30", nanoseconds},
                                         {"tDs", seconds},
                                         {"tDm", milliseconds},
                                         {"tDu", microseconds},
                                         {"tDn", nanoseconds}});
  if (!request.for_arrow) type.second = static_cast<TimeUnit>(generator.choose_index(5));
  const std::vector<T> counts = request.generate_keys<T>();
  const auto stored = generator.store(counts);
  const std::int64_t unit_nanoseconds =
      reference::kUnitNanoseconds[static_cast<std::size_t>(type.second)];
  return {
      Column::from_times(stored, type.second),
      request.for_arrow ? type.first : std::format("unit of {} ns", unit_nanoseconds),
      {stored.data()},
      hash_values(counts, [&](T count) { return reference::hash_time(count, unit_nanoseconds); })};
}

// Random strings, concatenated after a few other bytes.
struct Strings {
  std::vector<std::string> values;
  std::vector<std::uint32_t> offsets;
  std::span<const char> bytes;

  explicit Strings(const Request& request) : values(request.generate_keys<std::string>()) {
    Generator& generator = request.generator;
    // Kernels treat batches of only short strings differently.
    const auto max_size = generator.choose_from<std::size_t>({12, 16, 32, 150, 150});
    std::string concatenation(generator.choose_from<std::size_t>({0, 0, 5}), '-');
    for (std::string& value : values) {
      value.resize(std::min(value.size(), max_size));
      offsets.push_back(static_cast<std::uint32_t>(concatenation.size()));
      concatenation += value;
    }
    offsets.push_back(static_cast<std::uint32_t>(concatenation.size()));
    bytes = generator.store(concatenation);
  }

  // Returns `convert(row, text)` for each row. The text of a null row is not readable.
  template <class T>
  [[nodiscard]] std::span<const T> store_rows(const Request& request, auto convert) const {
    std::vector<T> rows;
    for (std::size_t row = 0; row < values.size(); ++row) {
      rows.push_back(convert(row, {bytes.data() + offsets[row], values[row].size()}));
      if (!request.is_valid[row]) std::memset(static_cast<void*>(&rows.back()), 0x7b, sizeof(T));
    }
    return request.generator.store(rows);
  }
};

RandomValues make_string_objects(const Request& request) {
  const auto& strings =
      request.generator.string_arrays.emplace_back(request.generate_keys<std::string>());
  return {Column(strings), "std::string", {}, hash_values(strings)};
}

RandomValues make_string_views(const Request& request) {
  const Strings strings(request);
  const auto views = strings.store_rows<std::string_view>(
      request, [](std::size_t, std::string_view text) { return text; });
  return {Column(views), "std::string_view", {}, hash_values(strings.values)};
}

RandomValues make_slices(const Request& request) {
  const Strings strings(request);
  const auto slices =
      strings.store_rows<bloomline::ByteSlice>(request, [](std::size_t, std::string_view text) {
        return bloomline::ByteSlice{text.empty() ? nullptr : text.data(), text.size()};
      });
  return {Column::from_slices(slices), "slices", {}, hash_values(strings.values)};
}

RandomValues make_pointer_views(const Request& request) {
  const Strings strings(request);
  const auto views = strings.store_rows<StringView>(
      request, [](std::size_t, std::string_view text) { return make_pointer_view(text); });
  return {Column::from_pointer_views(views), "pointer views", {}, hash_values(strings.values)};
}

RandomValues make_arrow_views(const Request& request) {
  Generator& generator = request.generator;
  const Strings strings(request);
  // The second data buffer is a copy of the rows from `split_row` on.
  const std::size_t split_row = generator.choose_index(strings.values.size() + 1);
  const std::uint32_t split_offset = strings.offsets[split_row];
  const auto tail = generator.store(strings.bytes.subspan(split_offset));
  const auto views =
      strings.store_rows<StringView>(request, [&](std::size_t row, std::string_view text) {
        return row < split_row ? make_arrow_view(text, 0, strings.offsets[row])
                               : make_arrow_view(text, 1, strings.offsets[row] - split_offset);
      });
  const auto sizes = generator.store(std::vector<std::int64_t>{split_offset, std::ssize(tail)});
  const auto buffers = generator.store(std::vector<Bytes>{strings.bytes.first(split_offset), tail});
  return {Column::from_arrow_views(views, buffers),
          generator.choose_from({"vu", "vz"}),
          {views.data(), strings.bytes.data(), tail.data(), sizes.data()},
          hash_values(strings.values)};
}

template <class Offset>
RandomValues make_offset_strings(const Request& request) {
  const Strings strings(request);
  const auto offsets =
      request.generator.store(std::vector<Offset>(strings.offsets.begin(), strings.offsets.end()));
  return {Column::strings(offsets, strings.bytes),
          sizeof(Offset) == 4 ? request.generator.choose_from({"u", "z"})
                              : request.generator.choose_from({"U", "Z"}),
          {offsets.data(), strings.bytes.data()},
          hash_values(strings.values)};
}

RandomValues make_fixed_width_strings(const Request& request) {
  Generator& generator = request.generator;
  const std::size_t width = generator.choose_one_in(3) ? 16 : 1 + generator.choose_index(70);
  const auto strings = request.generate([&] {
    std::string value(width, 0);
    for (char& character : value) character = static_cast<char>(generator.random());
    return value;
  });
  const auto stored =
      generator.store(std::accumulate(strings.begin(), strings.end(), std::string()));
  return {Column::fixed_width(stored, width),
          std::format("w:{}", width),
          {stored.data()},
          hash_values(strings)};
}

template <class T, char kFormat>
std::optional<RandomValues> try_store_indices(Generator& generator,
                                              const std::vector<std::uint64_t>& integers,
                                              const std::vector<bool>& is_valid) {
  std::vector<T> indices;
  for (std::size_t i = 0; i < integers.size(); ++i) {
    if (is_valid[i] && !std::in_range<T>(integers[i])) return std::nullopt;
    indices.push_back(static_cast<T>(is_valid[i] ? integers[i] : generator.random()));
  }
  return store_numbers(generator, indices, kFormat);
}

}  // namespace

RandomValues make_random_values(Generator& generator, const std::vector<bool>& is_valid,
                                bool for_arrow) {
  static constexpr std::array kFactories = {
      // These have no Arrow type.
      make_string_objects, make_string_views, make_slices, make_pointer_views,
      make_wide_integers<Int128>, make_wide_integers<UInt128>,
      // These have one.
      make_numbers<std::int8_t, 'c'>, make_numbers<std::uint8_t, 'C'>,
      make_numbers<std::int16_t, 's'>, make_numbers<std::uint16_t, 'S'>,
      make_numbers<std::int32_t, 'i'>, make_numbers<std::uint32_t, 'I'>,
      make_numbers<std::int64_t, 'l'>, make_numbers<std::uint64_t, 'L'>, make_half_floats,
      make_numbers<float, 'f'>, make_numbers<double, 'g'>, make_booleans, make_decimals,
      make_decimals, make_times<std::int32_t>, make_times<std::int64_t>,
      make_offset_strings<std::int32_t>, make_offset_strings<std::int64_t>, make_arrow_views,
      make_fixed_width_strings};
  const auto factories = std::span(kFactories).subspan(for_arrow ? 6 : 0);
  RandomValues values =
      factories[generator.choose_index(factories.size())]({generator, is_valid, for_arrow});
  generator.description += std::format("{} values of '{}', ", is_valid.size(), values.arrow_format);
  return values;
}

RandomValues make_index_values(Generator& generator, const std::vector<std::uint64_t>& integers,
                               const std::vector<bool>& is_valid, bool is_run_ends) {
  static constexpr std::array kFactories = {
      try_store_indices<std::int16_t, 's'>,  try_store_indices<std::int32_t, 'i'>,
      try_store_indices<std::int64_t, 'l'>,  try_store_indices<std::int8_t, 'c'>,
      try_store_indices<std::uint8_t, 'C'>,  try_store_indices<std::uint16_t, 'S'>,
      try_store_indices<std::uint32_t, 'I'>, try_store_indices<std::uint64_t, 'L'>};
  std::optional<RandomValues> values;
  while (!values) {
    const std::size_t choice = generator.choose_index(is_run_ends ? 3 : kFactories.size());
    values = kFactories[choice](generator, integers, is_valid);
  }
  generator.description +=
      std::format("{} indices of '{}', ", integers.size(), values->arrow_format);
  return *values;
}

}  // namespace test
