// Not public: the data of a ScalableFilter, and the entry points of lib/scalable.
#pragma once

#include "bloomline/detail/batch_calls.hpp"
#include "bloomline/detail/format_calls.hpp"

namespace bloomline::detail {

struct BLOOMLINE_API ScalableData {
  ScalableData(FilterStorage first, SizingTarget sizing_target, std::uint64_t byte_limit) noexcept;
  ScalableData(const ScalableData& other);
  ScalableData(ScalableData&& other) noexcept;
  ScalableData& operator=(const ScalableData& other);
  ScalableData& operator=(ScalableData&& other) noexcept;
  ~ScalableData();

  void clear() noexcept;

  // Each stage's sizing target holds its capacity and its share of the FPR.
  FilterStorage first_stage;
  std::pmr::vector<FilterStorage> later_stages;
  SizingTarget target;
  std::uint64_t last_stage_key_count = 0;
  std::uint64_t max_bytes;
};

BLOOMLINE_API ScalableData make_scalable(std::uint64_t initial_key_count, double fpr,
                                         const Options& options, std::uint64_t max_bytes);
BLOOMLINE_API ScalableData read_scalable(Bytes bytes, std::pmr::memory_resource* memory,
                                         std::uint64_t max_bytes, KeyNormalization applied);
// Does for each stage what read_stored does.
BLOOMLINE_API ScalableData read_scalable(Bytes header_bytes, InputReader read,
                                         std::uint64_t max_bytes);

BLOOMLINE_API bool check_hash(const ScalableData& data, std::uint64_t hash) noexcept;
BLOOMLINE_API bool check_and_add_hash(ScalableData& data, std::uint64_t hash);

BLOOMLINE_API std::size_t check_column(const ScalableData& data, const ColumnData& column,
                                       const ResultSpan& results, std::span<std::byte> scratch);
BLOOMLINE_API void add_column(ScalableData& data, const ColumnData& column);
BLOOMLINE_API std::size_t check_and_add_column(ScalableData& data, const ColumnData& column,
                                               std::span<std::uint8_t> bitmap);

BLOOMLINE_API std::size_t get_size_bytes(const ScalableData& data) noexcept;
BLOOMLINE_API std::uint64_t estimate_key_count(const ScalableData& data) noexcept;
BLOOMLINE_API double estimate_filter_fpr(const ScalableData& data) noexcept;
BLOOMLINE_API bool is_equal(const ScalableData& left, const ScalableData& right) noexcept;

BLOOMLINE_API std::size_t get_serialized_size(const ScalableData& data) noexcept;
BLOOMLINE_API void write_serialized(const ScalableData& data, ByteSink sink);

}  // namespace bloomline::detail
