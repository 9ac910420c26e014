// The stored form of Filter and CountingFilter: a header, the blocks and the overflow entries.
#include <algorithm>
#include <memory>

#include "base/errors.hpp"
#include "base/memory.hpp"
#include "bloomline/detail/filter_calls.hpp"
#include "bloomline/detail/format_calls.hpp"
#include "format/header.hpp"
#include "hash/mix.hpp"
#include "kernels/kernel_table.hpp"
#include "overflow/overflow_entries.hpp"

namespace bloomline::detail {
namespace {

std::uint64_t compute_blocks_checksum(const FilterData& filter) {
  return get_kernels(filter).columns->compute_checksum(filter.blocks, filter.get_size_bytes());
}

std::uint64_t extend_checksum(std::uint64_t checksum, const OverflowEntry& entry) {
  return combine_hashes(combine_hashes(checksum, entry.counter_index), entry.count);
}

std::pmr::vector<OverflowEntry> copy_sorted_entries(const FilterData& filter) {
  std::pmr::vector<OverflowEntry> entries(
      get_resource_or_default(filter.owner != nullptr ? filter.owner->get_memory() : nullptr));
  entries.reserve(get_overflow_entry_count(filter));
  for_each_overflow_entry(filter, [&](const OverflowEntry& entry) { entries.push_back(entry); });
  std::ranges::sort(entries, {}, &OverflowEntry::counter_index);
  return entries;
}

Options get_stored_options(const StoredInfo& info) {
  return {.seed = info.seed,
          .k = info.shape.k,
          .key_kind = info.key_kind,
          .key_normalization = info.key_normalization,
          .layout = info.shape.layout};
}

void require_checksum(const FileHeader& header, std::uint64_t checksum) {
  if (checksum != header.content_checksum) {
    throw_error(Code::corrupt, "corrupt filter: the blocks do not match their checksum");
  }
}

}  // namespace

FilterData open_stored(FilterFamily family, Bytes bytes, Verification verification,
                       KeyNormalization applied) {
  const FileHeader header = read_header(bytes, family.kind, bytes.size());
  const StoredInfo info = to_stored_info(header);
  FilterData filter = view_blocks(family, bytes.subspan(kHeaderBytes, info.shape.size_bytes),
                                  get_stored_options(info));
  filter.sizing_target = header.sizing_target;
  filter.stored_overflow_count = header.entry_count;
  // No normalization can change the results of a filter that passes every key.
  if (applied != filter.key_normalization && !is_pass_all(filter)) {
    require_normalization(filter.key_normalization, applied);
  }
  if (verification == Verification::header) return filter;

  std::uint64_t checksum = compute_blocks_checksum(filter);
  for_each_overflow_entry(
      filter, [&](const OverflowEntry& entry) { checksum = extend_checksum(checksum, entry); });
  require_checksum(header, checksum);
  validate_stored_entries(filter);
  return filter;
}

FilterStorage read_stored(FilterFamily family, Bytes header_bytes, InputReader read) {
  validate_identity(header_bytes, family.kind);
  const StoredInfo info = inspect(header_bytes);
  const FileHeader header = read_header(header_bytes, family.kind, info.serialized_size);
  FilterStorage filter(
      describe_filter(family, info.shape, get_stored_options(info), header.sizing_target), nullptr);
  std::uint64_t byte_count = kHeaderBytes + read({filter.blocks, filter.get_size_bytes()});

  // Reading one more entry reveals trailing bytes, for which read_header throws.
  const auto entry_buffer =
      std::make_unique_for_overwrite<OverflowEntry[]>(std::size_t{header.entry_count} + 1);
  const std::span entries(entry_buffer.get(), header.entry_count);
  byte_count += read(std::as_writable_bytes(std::span(entries.data(), entries.size() + 1)));
  read_header(header_bytes, family.kind, byte_count);
  require_checksum(
      header, std::ranges::fold_left(entries, compute_blocks_checksum(filter), extend_checksum));

  std::uint64_t min_index = 0;
  for (const OverflowEntry& entry : entries) {
    validate_entry(filter, entry, min_index);
    set_exact_count_or_throw(filter, entry.counter_index, static_cast<std::uint32_t>(entry.count));
    min_index = entry.counter_index + 1;
  }
  return filter;
}

std::size_t get_serialized_size(const FilterData& filter) noexcept {
  return kHeaderBytes + filter.get_size_bytes() +
         get_overflow_entry_count(filter) * sizeof(OverflowEntry);
}

void write_serialized(const FilterData& filter, ByteSink sink) {
  const std::pmr::vector<OverflowEntry> entries = copy_sorted_entries(filter);
  FileHeader header = make_header(filter);
  header.entry_count = static_cast<std::uint32_t>(entries.size());
  header.content_checksum =
      std::ranges::fold_left(entries, compute_blocks_checksum(filter), extend_checksum);
  sink(seal_header(header));
  sink(Bytes(filter.blocks, filter.get_size_bytes()));
  if (!entries.empty()) sink(std::as_bytes(std::span(entries)));
}

}  // namespace bloomline::detail
