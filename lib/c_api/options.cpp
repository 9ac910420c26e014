#include "options.hpp"

#include <algorithm>
#include <array>
#include <cassert>

namespace bloomline::c_api {
namespace {

// The C constants are cast to the C++ enumerations.
static_assert(BLOOMLINE_LAYOUT_REGISTER_BLOCKED == static_cast<int>(Layout::register_blocked));
static_assert(BLOOMLINE_KEYS_NUMBERS == static_cast<int>(KeyKind::numbers));
static_assert(BLOOMLINE_NANOSECONDS - BLOOMLINE_DAYS == static_cast<int>(TimeUnit::nanoseconds));
static_assert(BLOOMLINE_PHYSICAL_FIXED_LEN_BYTE_ARRAY ==
              static_cast<int>(ParquetPhysicalType::fixed_len_byte_array));
static_assert(BLOOMLINE_LOGICAL_UNSPECIFIED == static_cast<int>(ParquetLogicalType::unspecified));

struct KindTraits {
  const char* name;
  Kind kind;
  std::optional<ParquetPhysicalType> physical_type{};
};

// Indexed by the C constant.
constexpr auto kKindTraits = std::to_array<KindTraits>({
    {"BLOOMLINE_BLOCKED", Kind::blocked},
    {"BLOOMLINE_COUNTING", Kind::counting},
    {"BLOOMLINE_PARQUET_INT32", Kind::parquet, ParquetPhysicalType::int32},
    {"BLOOMLINE_PARQUET_INT64", Kind::parquet, ParquetPhysicalType::int64},
    {"BLOOMLINE_PARQUET_FLOAT", Kind::parquet, ParquetPhysicalType::float32},
    {"BLOOMLINE_PARQUET_DOUBLE", Kind::parquet, ParquetPhysicalType::float64},
    {"BLOOMLINE_PARQUET_BYTES", Kind::parquet, ParquetPhysicalType::byte_array},
    {"BLOOMLINE_PARQUET_COLUMN", Kind::parquet},
    {"BLOOMLINE_SCALABLE", Kind::scalable},
    {"BLOOMLINE_EXACT_SET", Kind::exact_set},
    {"BLOOMLINE_INDEX", Kind::filter_index},
});
static_assert(kKindTraits.size() == BLOOMLINE_INDEX + 1);

const KindTraits& get_kind_traits(std::int32_t c_kind) {
  return kKindTraits[static_cast<std::size_t>(
      require_in_range(c_kind, BLOOMLINE_BLOCKED, BLOOMLINE_INDEX, "kind"))];
}

class CallbackResource final : public std::pmr::memory_resource {
 public:
  explicit CallbackResource(const bloomline_allocator& allocator) : allocator_(allocator) {}

 private:
  void* do_allocate(std::size_t size, std::size_t alignment) override {
    void* const memory = allocator_.allocate(allocator_.context, size, alignment);
    if (memory == nullptr) throw std::bad_alloc();
    return memory;
  }

  void do_deallocate(void* memory, std::size_t size, std::size_t alignment) override {
    allocator_.deallocate(allocator_.context, memory, size, alignment);
  }

  [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override {
    return this == &other;
  }

  bloomline_allocator allocator_;
};

// Parquet's format cannot store these settings, so ignoring one would mislead the caller.
void require_parquet_defaults(const Options& options) {
  const char* const field = options.seed != 0                                 ? "seed"
                            : options.k != 0 && options.k != 8                ? "k"
                            : options.key_kind != KeyKind::unspecified        ? "key_kind"
                            : options.key_normalization != KeyNormalization{} ? "key_normalization"
                            : options.layout != Layout::cache_line            ? "layout"
                                                                              : nullptr;
  if (field != nullptr) {
    throw_error(Code::invalid_argument, "options.{} is set, but must be 0 for a Parquet filter",
                field);
  }
}

}  // namespace

SharedMemory make_memory_resource(const bloomline_allocator& allocator) {
  if (allocator.allocate == nullptr && allocator.deallocate == nullptr) return nullptr;
  require_non_null(allocator.allocate, "allocator.allocate");
  require_non_null(allocator.deallocate, "allocator.deallocate");
  return std::make_shared<CallbackResource>(allocator);
}

Kind to_kind(std::int32_t c_kind) { return get_kind_traits(c_kind).kind; }

std::int32_t to_c_kind(Kind kind) {
  const auto* const row = std::ranges::find(kKindTraits, kind, &KindTraits::kind);
  assert(row != kKindTraits.end());
  return static_cast<std::int32_t>(row - kKindTraits.begin());
}

const char* get_kind_name(std::int32_t c_kind) { return get_kind_traits(c_kind).name; }

void throw_unsupported_kind(std::int32_t c_kind) {
  throw_error(Code::unsupported, "not supported for kind {}", get_kind_name(c_kind));
}

Layout to_layout(std::int32_t layout, const char* name) {
  return static_cast<Layout>(require_in_range(layout, 0, BLOOMLINE_LAYOUT_REGISTER_BLOCKED, name));
}

TimeUnit to_time_unit(std::int32_t unit, const char* name) {
  return static_cast<TimeUnit>(require_in_range(unit, BLOOMLINE_DAYS, BLOOMLINE_NANOSECONDS, name) -
                               BLOOMLINE_DAYS);
}

ParquetColumnType to_column_type(const bloomline_parquet_type& type) {
  ParquetColumnType result{
      .physical_type = static_cast<ParquetPhysicalType>(
          require_in_range(type.physical_type, 0, BLOOMLINE_PHYSICAL_FIXED_LEN_BYTE_ARRAY,
                           "parquet_type.physical_type")),
      .type_length = type.type_length,
      .logical_type = static_cast<ParquetLogicalType>(require_in_range(
          type.logical_type, 0, BLOOMLINE_LOGICAL_UNSPECIFIED, "parquet_type.logical_type")),
      .scale = type.scale};
  if (type.logical_type == BLOOMLINE_LOGICAL_TIME ||
      type.logical_type == BLOOMLINE_LOGICAL_TIMESTAMP) {
    result.unit = to_time_unit(type.unit, "parquet_type.unit");
  }
  return result;
}

ParquetColumnType get_physical_column_type(std::int32_t c_kind) {
  const std::optional<ParquetPhysicalType> physical_type = get_kind_traits(c_kind).physical_type;
  if (!physical_type) throw_unsupported_kind(c_kind);
  return {.physical_type = *physical_type, .logical_type = ParquetLogicalType::unspecified};
}

ValidatedOptions::ValidatedOptions(const bloomline_options* c_options) {
  static constexpr bloomline_options kDefaults{};
  const bloomline_options& source = c_options != nullptr ? *c_options : kDefaults;
  c_kind = source.kind;
  kind = to_kind(c_kind);
  options = {
      .seed = source.seed,
      .k = source.k,
      .mergeable = source.mergeable,
      .key_kind = static_cast<KeyKind>(
          require_in_range(source.key_kind, 0, BLOOMLINE_KEYS_NUMBERS, "options.key_kind")),
      .key_normalization = {source.key_normalization.ignore_case, source.key_normalization.trim},
      .layout = to_layout(source.layout, "options.layout")};
  allocator = source.allocator;
  max_bytes = source.max_bytes != 0 ? source.max_bytes : kNoByteLimit;
  any_size = source.any_size;
  if (kind != Kind::parquet) return;

  require_parquet_defaults(options);
  column_type = c_kind == BLOOMLINE_PARQUET_COLUMN ? to_column_type(source.parquet_type)
                                                   : get_physical_column_type(c_kind);
  if (source.parquet_stored_size != 0) parquet_stored_size = source.parquet_stored_size;
}

}  // namespace bloomline::c_api
