// The stored form of a ScalableFilter: a header, and then each stage as a stored Filter.
#include "base/errors.hpp"
#include "base/stack_array.hpp"
#include "bloomline/detail/filter_calls.hpp"
#include "format/header.hpp"
#include "scalable/stages.hpp"

namespace bloomline::detail {
namespace {

// Returns the outer header of a stored form of `size_bytes`.
FileHeader read_outer_header(Bytes bytes, std::uint64_t size_bytes) {
  const FileHeader header = read_header(bytes, Kind::scalable, size_bytes);
  if (!to_stored_info(header).sizing_target) {
    throw_error(Code::corrupt, "corrupt ScalableFilter: the header has no sizing target");
  }
  return header;
}

// Validates the header of a stage, which starts `bytes`. It returns the stage's length, and
// subtracts that from `remaining_size`.
std::size_t validate_stage(const StoredInfo& outer, std::size_t index, Bytes bytes,
                           std::size_t& remaining_size) {
  if (const std::size_t size = std::min(bytes.size(), remaining_size); size < kHeaderBytes) {
    throw_error(Code::corrupt, "corrupt ScalableFilter: {} bytes remain for stage {}, expected {}",
                size, index, kHeaderBytes);
  }
  const StoredInfo info = inspect(bytes);
  const auto require_field = [index](bool is_valid, const char* field, const char* expected) {
    if (is_valid) return;
    throw_error(Code::corrupt, "corrupt ScalableFilter: the {} of stage {} must be {}", field,
                index, expected);
  };
  const char* const outer_value = "that of the outer header";
  require_field(info.kind == Kind::blocked, "kind", "Filter");
  require_field(info.format_version == outer.format_version, "format version", outer_value);
  require_field(info.seed == outer.seed, "seed", outer_value);
  require_field(info.key_kind == outer.key_kind, "key kind", outer_value);
  require_field(info.key_normalization == outer.key_normalization, "key normalization",
                outer_value);
  require_field(index != 0 || info.shape.layout == outer.shape.layout, "layout", outer_value);
  require_field(info.serialized_size <= remaining_size, "length", "at most the remaining bytes");
  // A key is counted only if it sets a bit.
  require_field(info.sizing_target && info.sizing_target->key_count <= 8 * info.shape.size_bytes,
                "capacity", "stated, and at most its number of bits");
  remaining_size -= info.serialized_size;
  return info.serialized_size;
}

void validate_end(const FileHeader& header, const FilterData& last_stage,
                  std::size_t remaining_size) {
  if (remaining_size != 0) {
    throw_error(Code::corrupt, "corrupt ScalableFilter: {} bytes follow the last stage, expected 0",
                remaining_size);
  }
  if (header.content_checksum > last_stage.sizing_target.key_count) {
    throw_error(Code::corrupt,
                "corrupt ScalableFilter: the last stage has {} keys, but its capacity is {}",
                header.content_checksum, last_stage.sizing_target.key_count);
  }
}

void require_byte_limit(const StoredInfo& info, std::uint64_t max_bytes) {
  if (info.shape.size_bytes <= max_bytes) return;
  throw_error(Code::limit_exceeded,
              "ScalableFilter::deserialize: max_bytes is {}, but the stages require {} bytes",
              max_bytes, info.shape.size_bytes);
}

// Calls make_stage(index) for each stage in order.
ScalableData assemble_stages(const FileHeader& header, std::uint64_t max_bytes, auto make_stage) {
  ScalableData data(make_stage(0), header.sizing_target, max_bytes);
  data.later_stages.reserve(header.entry_count - 1);
  for (std::size_t i = 1; i < header.entry_count; ++i) data.later_stages.push_back(make_stage(i));
  data.last_stage_key_count = header.content_checksum;
  return data;
}

}  // namespace

// It verifies every stage before it allocates one.
ScalableData read_scalable(Bytes bytes, std::pmr::memory_resource* memory, std::uint64_t max_bytes,
                           KeyNormalization applied) {
  const FileHeader header = read_outer_header(bytes, bytes.size());
  const StoredInfo info = to_stored_info(header);
  require_normalization(info.key_normalization, applied);

  // read_header has limited the count to kMaxStageCount.
  const std::span stages(BLOOMLINE_STACK_ARRAY(FilterData, header.entry_count), header.entry_count);
  std::size_t remaining_size = bytes.size() - kHeaderBytes;
  for (std::size_t i = 0; i < stages.size(); ++i) {
    const std::byte* const start = bytes.data() + (bytes.size() - remaining_size);
    const std::size_t size = validate_stage(info, i, {start, remaining_size}, remaining_size);
    stages[i] = open_stored(get_family<Kind::blocked>(), {start, size}, Verification::all, applied);
  }
  validate_end(header, stages.back(), remaining_size);
  require_byte_limit(info, max_bytes);
  return assemble_stages(header, max_bytes,
                         [&](std::size_t index) { return FilterStorage(stages[index], memory); });
}

ScalableData read_scalable(Bytes header_bytes, InputReader read, std::uint64_t max_bytes) {
  validate_identity(header_bytes, Kind::scalable);
  const FileHeader header = read_outer_header(header_bytes, inspect(header_bytes).serialized_size);
  const StoredInfo info = to_stored_info(header);
  require_byte_limit(info, max_bytes);
  std::size_t remaining_size = info.serialized_size - kHeaderBytes;
  std::array<std::byte, kHeaderBytes> buffer{};
  ScalableData data = assemble_stages(header, max_bytes, [&](std::size_t index) {
    const Bytes stage_header(buffer.data(), read(buffer));
    std::size_t unread_size =
        validate_stage(info, index, stage_header, remaining_size) - kHeaderBytes;
    return read_stored(get_family<Kind::blocked>(), stage_header, [&](std::span<std::byte> bytes) {
      const std::size_t size = read(bytes.first(std::min(bytes.size(), unread_size)));
      unread_size -= size;
      return size;
    });
  });
  const FilterData& last_stage =
      data.later_stages.empty() ? data.first_stage : data.later_stages.back();
  validate_end(header, last_stage, remaining_size + read(buffer));
  return data;
}

std::size_t get_serialized_size(const ScalableData& data) noexcept {
  return (1 + get_stage_count(data)) * kHeaderBytes + get_size_bytes(data);
}

void write_serialized(const ScalableData& data, ByteSink sink) {
  FileHeader header = make_header(data.first_stage);
  header.kind = Kind::scalable;
  header.k = 0;
  header.block_count = static_cast<std::uint32_t>(get_size_bytes(data) / kBlockBytes);
  header.entry_count = static_cast<std::uint32_t>(get_stage_count(data));
  header.sizing_target = data.target;
  header.content_checksum = data.last_stage_key_count;
  sink(seal_header(header));
  for (const FilterData& stage : view_stages(data)) write_serialized(stage, sink);
}

}  // namespace bloomline::detail
