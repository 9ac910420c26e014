#include "filters/stored_filter.hpp"

#include <sys/mman.h>

#include <array>
#include <bloomline/error.hpp>
#include <cstdlib>
#include <utility>

#include "system/error.hpp"
#include "system/signature.hpp"

namespace cli {
namespace {

using bloomline::Kind;

// Huge pages avoid a TLB miss for each key that is checked against a large filter.
std::shared_ptr<char> allocate_buffer(std::size_t byte_count) {
  constexpr std::size_t kHugePageBytes = std::size_t{2} << 20;
  const std::size_t alignment =
      byte_count >= kHugePageBytes ? kHugePageBytes : bloomline::kBlockBytes;
  const std::size_t rounded_count = (byte_count + alignment - 1) / alignment * alignment;
  void* const memory = std::aligned_alloc(alignment, rounded_count);
  if (memory == nullptr) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
  if (alignment == kHugePageBytes) madvise(memory, rounded_count, MADV_HUGEPAGE);
#endif
  return {static_cast<char*>(memory), std::free};
}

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
  const bloomline::StoredInfo info = bloomline::inspect(header);
  if (info.kind == Kind::exact_set) return {info, nullptr, load_exact_set(file, header, info)};

  // The library compares the length with the header. One extra byte reveals trailing data.
  std::size_t capacity = info.serialized_size + 1;
  if (file.is_regular()) {
    const auto file_size = static_cast<std::size_t>(file.get_initial_status().st_size);
    capacity = std::max(header.size(), std::min(capacity, file_size));
  }
  const std::shared_ptr buffer = allocate_buffer(capacity);
  std::size_t byte_count = header.copy(buffer.get(), header.size());
  byte_count += file.read_fully(std::span(buffer.get(), capacity).subspan(byte_count));

  const bloomline::Bytes bytes(buffer.get(), byte_count);
  if (info.kind == Kind::scalable) {
    return {info, nullptr,
            bloomline::ScalableFilter::deserialize(bytes, nullptr, bloomline::kNoByteLimit,
                                                   info.key_normalization)};
  }
  if (info.kind == Kind::counting) {
    return {info, buffer, bloomline::CountingFilterView::open(bytes, info.key_normalization)};
  }
  return {info, buffer, bloomline::FilterView::open(bytes, info.key_normalization)};
}

}  // namespace

bool StoredFilter::passes_all() const {
  const auto* const view = std::get_if<bloomline::FilterView>(&filter);
  return view != nullptr && view->passes_all();
}

bloomline::StoredInfo load_filter_info(const std::string& path) {
  return parse_file(
      path, [](const File&, const std::string& header) { return bloomline::inspect(header); });
}

StoredFilter load_filter(const std::string& path) { return parse_file(path, read_filter); }

MutableFilter load_mutable_filter(const std::string& path) {
  return parse_file(path, [](const File& file, const std::string& header) -> MutableFilter {
    using bloomline::detail::get_family;
    using bloomline::detail::read_stored;
    const auto read_bytes = [&](std::span<std::byte> bytes) {
      return file.read_fully({reinterpret_cast<char*>(bytes.data()), bytes.size()});
    };
    const bloomline::StoredInfo info = bloomline::inspect(header);
    if (info.kind == Kind::exact_set) return {info, load_exact_set(file, header, info)};
    if (info.kind == Kind::scalable) {
      return {info, std::get<bloomline::ScalableFilter>(read_filter(file, header).filter)};
    }
    if (info.kind == Kind::counting) {
      return {info, bloomline::CountingFilter(
                        read_stored(get_family<Kind::counting>(), header, read_bytes))};
    }
    return {info, bloomline::Filter(read_stored(get_family<Kind::blocked>(), header, read_bytes))};
  });
}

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
