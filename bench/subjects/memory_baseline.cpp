// Reads one byte of each key's cache line, on huge pages. The keys are already random, so they are
// not hashed. The fastest of three prefetch distances is reported.
#include "harness/huge_pages.hpp"
#include "subjects/peers.hpp"

namespace bench {
namespace {

template <std::size_t kPrefetchDistance>
BatchCall<IntKey> make_load_call(std::shared_ptr<const std::pmr::vector<std::byte>> memory) {
  return make_batch_call<IntKey>([memory](std::span<const IntKey> keys, std::uint8_t* /*results*/) {
    const std::byte* const data = memory->data();
    const std::uint64_t line_count = memory->size() / 64;
    const auto find_line = [&](std::size_t i) {
      return data + 64 * ((keys[i] >> 32) * line_count >> 32);
    };
    const auto load_line = [&](std::size_t i) {
      [[maybe_unused]] const std::byte value =
          *static_cast<const volatile std::byte*>(find_line(i));
    };
    const std::size_t prologue_count = std::min(kPrefetchDistance, keys.size());
    for (std::size_t i = 0; i < prologue_count; ++i) __builtin_prefetch(find_line(i));
#pragma GCC unroll 8
    for (std::size_t i = 0; i < keys.size() - prologue_count; ++i) {
      if constexpr (kPrefetchDistance != 0) __builtin_prefetch(find_line(i + kPrefetchDistance));
      load_line(i);
    }
    for (std::size_t i = keys.size() - prologue_count; i < keys.size(); ++i) load_line(i);
  });
}

}  // namespace

void add_memory_baseline(SubjectList<IntKey>& subjects, std::size_t size_bytes) {
  const auto memory = allocate_huge_pages(size_bytes);
  subjects.push_back({.name = "memory baseline",
                      .size_bytes = size_bytes,
                      .check_calls = {make_load_call<0>(memory), make_load_call<32>(memory),
                                      make_load_call<96>(memory)}});
}

}  // namespace bench
