// The stored form of a FilterIndex: a header, and the rows as they lie in memory.
#include "base/errors.hpp"
#include "bloomline/filter_index.hpp"
#include "format/header.hpp"
#include "index/bit_matrix.hpp"
#include "kernels/kernel_table.hpp"

namespace bloomline {

FilterIndex FilterIndex::open_stored(Bytes bytes, detail::Verification verification,
                                     KeyNormalization applied) {
  const detail::FileHeader header = detail::read_header(bytes, Kind::filter_index, bytes.size());
  const StoredInfo info = detail::to_stored_info(header);
  // An index of no filters has no normalization of its own.
  if (header.entry_count != 0) detail::require_normalization(info.key_normalization, applied);
  FilterIndex index(detail::describe_filter(
                        detail::get_family<Kind::blocked>(),
                        {std::uint64_t{header.block_count} * kBlockBytes, header.k, header.layout},
                        {.seed = info.seed,
                         .key_kind = info.key_kind,
                         .key_normalization = info.key_normalization}),
                    header.entry_count);
  // The aliasing constructor makes a pointer that owns nothing.
  index.rows_ = {std::shared_ptr<void>(), bytes.data() + kHeaderBytes};
  if (verification == detail::Verification::all &&
      index.compute_checksum() != header.content_checksum) {
    detail::throw_error(Error::Code::corrupt,
                        "corrupt FilterIndex: the rows do not match their checksum");
  }
  return index;
}

FilterIndex FilterIndex::deserialize(Bytes bytes, std::pmr::memory_resource* memory,
                                     KeyNormalization applied) {
  FilterIndex index = open(bytes, applied);
  std::copy_n(bytes.data() + kHeaderBytes, index.size_bytes(), index.allocate_rows(memory));
  return index;
}

void FilterIndex::serialize_to(detail::ByteSink write) const {
  detail::FileHeader header = detail::make_header(prototype_);
  header.version = 3;
  header.kind = Kind::filter_index;
  header.entry_count = static_cast<std::uint32_t>(filter_count_);
  header.sizing_target = {};
  header.content_checksum = compute_checksum();
  write(detail::seal_header(header));
  if (filter_count_ != 0) write(Bytes(rows_.get(), size_bytes()));
}

std::uint64_t FilterIndex::compute_checksum() const noexcept {
  return detail::get_kernels(prototype_).columns->compute_checksum(rows_.get(), size_bytes());
}

}  // namespace bloomline
