// Not public: the blocks behind every filter and view.
#pragma once

#include <array>
#include <cstring>
#include <optional>

#include "bloomline/detail/export.h"
#include "bloomline/options.hpp"

namespace bloomline::detail {

// The layout of a block and the type of its cells. lib/base/block_traits.hpp describes each.
enum class BlockFormat : std::uint8_t { cache_line, register_blocked, counting, split_block };

struct FilterData;
class FilterStorage;
class CounterOverflow;

// 64-bit hashes at any alignment.
struct HashSpan {
  const void* data = nullptr;
  std::size_t count = 0;
  // The size of the part of the filter that they address, if the caller knows it.
  std::size_t working_set_bytes = SIZE_MAX;

  std::uint64_t operator[](std::size_t index) const noexcept {
    std::uint64_t hash = 0;
    std::memcpy(&hash, static_cast<const std::byte*>(data) + index * sizeof hash, sizeof hash);
    return hash;
  }
};

// The kernels that inline code calls directly. lib/kernels/kernel_table.hpp extends the table.
struct KeyKernels {
  // Writes (hashes.count + 7) / 8 bytes of results to `bitmap`, and returns the number of hits.
  using CheckKernel = std::size_t (*)(const FilterData&, const HashSpan& hashes, void* bitmap);

  bool (*check_one)(const FilterData&, std::uint64_t hash) noexcept = nullptr;
  void (*add_one)(const FilterData&, std::uint64_t hash) noexcept = nullptr;
  CheckKernel check = nullptr;
  // Adds fewer than 16 hashes. Its arguments are in registers, because loads of a HashSpan would
  // wait for the stores of the previous add.
  void (*add_short)(const FilterData&, const void* hashes, std::size_t count) noexcept = nullptr;
};

// These return the kernels of the active target.
BLOOMLINE_API const KeyKernels& find_filter_kernels(BlockFormat format, int k);
BLOOMLINE_API const KeyKernels& find_counting_kernels(BlockFormat format, int k);

// A class of filter. Only the class itself names its kernels, so the linker drops unused classes.
struct FilterFamily {
  Kind kind;
  const KeyKernels& (*find_kernels)(BlockFormat format, int k);
};

// Borrows its blocks. The fields that a probe reads come first.
struct FilterData {
  std::byte* blocks = nullptr;
  std::uint64_t mixed_seed = 0;
  const KeyKernels* kernels = nullptr;  // Chosen once, by describe_filter.
  std::uint32_t block_count = 0;
  BlockFormat format = BlockFormat::cache_line;
  std::uint8_t k = 0;
  std::uint8_t block_bytes = kBlockBytes;
  KeyKind key_kind = KeyKind::unspecified;

  std::uint64_t seed = 0;
  SizingTarget sizing_target{};  // An FPR of 0 means that there is none.
  // Overflowed counts are in the table of `owner`, or else stored directly after the blocks.
  const FilterStorage* owner = nullptr;
  std::uint32_t stored_overflow_count = 0;
  KeyNormalization key_normalization{};

  [[nodiscard]] std::size_t get_size_bytes() const noexcept {
    return std::size_t{block_count} * block_bytes;
  }

  [[nodiscard]] std::optional<SizingTarget> get_sizing_target() const noexcept {
    return sizing_target.fpr > 0 ? std::optional(sizing_target) : std::nullopt;
  }
};

// The FilterData of each element of an array of filters or views.
struct FilterList {
  const FilterData* first;
  std::size_t stride;  // In bytes.
  std::size_t count;

  const FilterData& operator[](std::size_t index) const noexcept {
    return *reinterpret_cast<const FilterData*>(reinterpret_cast<const std::byte*>(first) +
                                                index * stride);
  }

  // It represents the list: if most filters are one run with equal settings, it is in that run.
  [[nodiscard]] const FilterData& get_middle() const noexcept { return (*this)[count / 2]; }
};

// Owns its blocks, as a value. One that was moved from passes every key.
class BLOOMLINE_API FilterStorage : public FilterData {
 public:
  // Copies `source`. If its `blocks` is null, the copy is empty.
  FilterStorage(const FilterData& source, std::pmr::memory_resource* memory);
  FilterStorage(const FilterStorage& other);
  FilterStorage(FilterStorage&& other) noexcept;
  FilterStorage& operator=(const FilterStorage& other);
  FilterStorage& operator=(FilterStorage&& other) noexcept;
  ~FilterStorage();

  // Returns one full block with the settings of `prototype`. It allocates nothing.
  static FilterStorage make_pass_all(const FilterData& prototype,
                                     std::pmr::memory_resource* memory) noexcept;

  // Presents one full block, and keeps the allocation for clear().
  void set_pass_all() noexcept;
  void clear() noexcept;

  [[nodiscard]] std::pmr::memory_resource* get_memory() const noexcept { return memory_; }

  // Null until a counter of a CountingFilter reaches 15. Kernels update it through FilterData.
  mutable CounterOverflow* overflow = nullptr;

 private:
  FilterStorage() = default;
  FilterStorage(const FilterData& source, std::pmr::memory_resource* memory,
                std::uint32_t capacity);
  void adopt_settings(const FilterData& source, std::pmr::memory_resource* memory) noexcept;
  void release() noexcept;
  void move_from(FilterStorage& other) noexcept;

  std::pmr::memory_resource* memory_ = nullptr;
  std::uint32_t allocated_block_count_ = 0;  // 0 while `blocks` is inline_block_.
  alignas(8) std::array<std::byte, kBlockBytes> inline_block_{};
};

// Lets the library reach the data of a public class.
struct Access {
  template <class Filter>
  static const auto& get_data(const Filter& filter) noexcept {
    return filter.data_;
  }
  static std::uint64_t get_descriptor(const auto& key) noexcept { return key.descriptor_; }
};

}  // namespace bloomline::detail
