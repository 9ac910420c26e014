// The stored form of a ScalableFilter: a header, and then each stage as a stored Filter.
#include "base/errors.hpp"
#include "base/stack_array.hpp"
#include "bloomline/detail/filter_calls.hpp"
#include "format/header.hpp"
#include "scalable/stages.hpp"

namespace bloomline::detail {
namespace {

// Verifies the stage at the start of `bytes`, and removes it from them.
FilterData open_stage(const StoredInfo& outer, std::size_t index, Bytes& bytes) {
  if (bytes.size() < kHeaderBytes) {
    throw_error(Code::corrupt, "corrupt ScalableFilter: {} bytes remain for stage {}, expected {}",
                bytes.size(), index, kHeaderBytes);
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
  require_field(info.serialized_size <= bytes.size(), "length", "at most the remaining bytes");
  // A key is counted only if it sets a bit.
  require_field(info.sizing_target && info.sizing_target->key_count <= 8 * info.shape.size_bytes,
                "capacity", "stated, and at most its number of bits");

  const Bytes stage_bytes(bytes.data(), info.serialized_size);
  bytes = Bytes(bytes.data() + stage_bytes.size(), bytes.size() - stage_bytes.size());
  return open_stored(get_family<Kind::blocked>(), stage_bytes, Verification::all,
                     outer.key_normalization);
}

}  // namespace

ScalableData read_scalable(Bytes bytes, std::pmr::memory_resource* memory, std::uint64_t max_bytes,
                           KeyNormalization applied) {
  const FileHeader header = read_header(bytes, Kind::scalable, bytes.size());
  const StoredInfo info = to_stored_info(header);
  require_normalization(info.key_normalization, applied);
  if (!info.sizing_target) {
    throw_error(Code::corrupt, "corrupt ScalableFilter: the header has no sizing target");
  }

  // read_header has limited the count to kMaxStageCount.
  const std::span stages(BLOOMLINE_STACK_ARRAY(FilterData, header.entry_count), header.entry_count);
  Bytes remaining(bytes.data() + kHeaderBytes, bytes.size() - kHeaderBytes);
  for (std::size_t i = 0; i < stages.size(); ++i) stages[i] = open_stage(info, i, remaining);
  if (!remaining.empty()) {
    throw_error(Code::corrupt, "corrupt ScalableFilter: {} bytes follow the last stage, expected 0",
                remaining.size());
  }
  const std::uint64_t last_stage_key_count = header.content_checksum;
  if (last_stage_key_count > stages.back().sizing_target.key_count) {
    throw_error(Code::corrupt,
                "corrupt ScalableFilter: the last stage has {} keys, but its capacity is {}",
                last_stage_key_count, stages.back().sizing_target.key_count);
  }
  if (info.shape.size_bytes > max_bytes) {
    throw_error(Code::limit_exceeded,
                "ScalableFilter::deserialize: max_bytes is {}, but the stages require {} bytes",
                max_bytes, info.shape.size_bytes);
  }

  ScalableData data(FilterStorage(stages.front(), memory), header.sizing_target, max_bytes);
  data.later_stages.reserve(stages.size() - 1);
  for (const FilterData& stage : stages.subspan(1)) data.later_stages.emplace_back(stage, memory);
  data.last_stage_key_count = last_stage_key_count;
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
