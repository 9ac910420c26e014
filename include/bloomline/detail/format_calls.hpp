// Not public: the entry points of lib/format.
#pragma once

#include <iosfwd>
#include <vector>

#include "bloomline/bytes.hpp"
#include "bloomline/detail/filter_data.hpp"
#include "bloomline/detail/function_ref.hpp"

namespace bloomline::detail {

using ByteSink = FunctionRef<void(Bytes)>;
// Gives the stored form of a filter to a sink, in pieces.
using ByteSource = FunctionRef<void(ByteSink)>;

BLOOMLINE_API std::vector<std::byte> copy_to_vector(ByteSource source, std::size_t size);
BLOOMLINE_API void copy_to_buffer(ByteSource source, std::size_t size, std::span<std::byte> buffer);
BLOOMLINE_API void copy_to_stream(ByteSource source, std::size_t size, std::ostream& stream);

enum class Verification : std::uint8_t { header, all };

BLOOMLINE_API FilterData open_stored(FilterFamily family, Bytes bytes, Verification verification,
                                     KeyNormalization applied);

// Writes the next bytes of an input to its argument, and returns how many. That is fewer than its
// size only at the end of the input.
using InputReader = FunctionRef<std::size_t(std::span<std::byte>)>;

// Reads a stored filter directly into its own storage, so that it is never in memory twice.
// `header_bytes` are the first kHeaderBytes of the input, and `read` gives the rest. It throws as
// open_stored does, but accepts any key normalization, which the caller must then apply.
BLOOMLINE_API FilterStorage read_stored(FilterFamily family, Bytes header_bytes, InputReader read);

BLOOMLINE_API std::size_t get_serialized_size(const FilterData& filter) noexcept;
BLOOMLINE_API void write_serialized(const FilterData& filter, ByteSink sink);

}  // namespace bloomline::detail
