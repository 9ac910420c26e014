#include "filters/stored_filter.hpp"

#include <array>
#include <bloomline/error.hpp>
#include <utility>

#include "system/error.hpp"
#include "system/signature.hpp"

namespace cli {
namespace {

using bloomline::Kind;

std::string read_prefix(const File& file, std::size_t byte_count) {
  std::string prefix(byte_count, '\0');
  prefix.resize(file.read_fully(prefix));
  return prefix;
}

// Calls `parse` with the file, positioned after its header, and with that header.
auto parse_file(const std::string& path, const auto& parse) {
  const File file = File::open_for_reading(path);
  const std::string header = read_prefix(file, bloomline::kHeaderBytes);
  if (header.empty()) throw_error("{}: not a Bloomline filter: the file is empty", file.get_name());
  try {
    return parse(file, header);
  } catch (const bloomline::Error& error) {
    throw_error("{}: {}", file.get_name(), error.what());
  }
}

// A set is read in pieces, so that its stored form is never in memory beside it.
ExactSet load_exact_set(const File& file, std::string_view header,
                        const bloomline::StoredInfo& info) {
  const auto read_bytes = [&](std::span<std::byte> bytes) {
    std::span buffer(reinterpret_cast<char*>(bytes.data()), bytes.size());
    const std::size_t header_count = header.copy(buffer.data(), buffer.size());
    header.remove_prefix(header_count);
    buffer = buffer.subspan(header_count);
    if (file.read_fully(buffer) != buffer.size()) {
      throw_error("{}: truncated dedup state: expected {} bytes", file.get_name(),
                  info.serialized_size);
    }
  };
  ExactSet set(
      ExactSet::deserialize_from(read_bytes, info.serialized_size, info.key_normalization));
  if (!read_prefix(file, 1).empty()) {
    throw_error("{}: corrupt dedup state: data follows its {} bytes", file.get_name(),
                info.serialized_size);
  }
  return set;
}

StoredFilter read_filter(const File& file, const std::string& header) {
  namespace detail = bloomline::detail;
  const auto read_bytes = [&](std::span<std::byte> bytes) {
    return file.read_fully({reinterpret_cast<char*>(bytes.data()), bytes.size()});
  };
  const bloomline::StoredInfo info = bloomline::inspect(header);
  if (info.kind == Kind::exact_set) return {info, load_exact_set(file, header, info)};
  if (info.kind == Kind::scalable) {
    return {info, bloomline::ScalableFilter(
                      detail::read_scalable(header, read_bytes, bloomline::kNoByteLimit))};
  }
  if (info.kind == Kind::counting) {
    return {info, bloomline::CountingFilter(detail::read_stored(
                      detail::get_family<Kind::counting>(), header, read_bytes))};
  }
  return {info, bloomline::Filter(
                    detail::read_stored(detail::get_family<Kind::blocked>(), header, read_bytes))};
}

}  // namespace

bool StoredFilter::passes_all() const {
  const auto* const blocked = std::get_if<bloomline::Filter>(&filter);
  return blocked != nullptr && blocked->passes_all();
}

bloomline::StoredInfo load_filter_info(const std::string& path) {
  return parse_file(
      path, [](const File&, const std::string& header) { return bloomline::inspect(header); });
}

StoredFilter load_filter(const std::string& path) { return parse_file(path, read_filter); }

void require_filter_or_empty(const OutputFile& output) {
  if (!output.has_contents()) return;
  const File file = File::open_for_reading(output.get_name());
  if (read_prefix(file, kFilterSignature.size()) != kFilterSignature) {
    throw_error("--output {} exists and is not a filter; use --force to replace it",
                output.get_name());
  }
}

std::string_view get_kind_name(Kind kind) {
  switch (kind) {
    case Kind::blocked: return "blocked";
    case Kind::counting: return "counting";
    case Kind::exact_set: return "exact_set";
    case Kind::filter_index: return "filter_index";
    case Kind::parquet: return "parquet";
    case Kind::scalable: return "scalable";
  }
  std::unreachable();
}

}  // namespace cli
