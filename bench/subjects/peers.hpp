// The other libraries. A function appends nothing if its library was not found at build time, or
// cannot make a filter of that size.
#pragma once

#include <utility>

#include "harness/report.hpp"
#include "harness/workload.hpp"

namespace bench {

// Which of a peer's calls are timed.
enum class CallStyle : std::uint8_t {
  fastest,      // Its loop and its bulk call.
  loop,         // One key at a time, inlined.
  out_of_line,  // One key at a time, through a function call.
};

// Boost.Bloom.

enum class BoostLayout : std::uint8_t {
  multiblock64_k8,  // As accurate as Bloomline's default layout.
  multiblock32_k8,  // Faster and less accurate. Only for IntKey and TextKey.
  block64_k4,       // The counterpart of Layout::register_blocked. Only for IntKey and TextKey.
  // For lower FPRs, and only for IntKey.
  multiblock32_k11,
  multiblock32_k13,
  multiblock32_k16,
};

constexpr const char* get_boost_name(BoostLayout layout) {
  constexpr std::array kNames = {"Boost fast_multiblock64<8>",  "Boost fast_multiblock32<8>",
                                 "Boost block<uint64_t, 4>",    "Boost fast_multiblock32<11>",
                                 "Boost fast_multiblock32<13>", "Boost fast_multiblock32<16>"};
  return kNames.at(std::to_underlying(layout));
}

inline constexpr const char* kBoost = get_boost_name(BoostLayout::multiblock64_k8);
inline constexpr const char* kBoostBlock = get_boost_name(BoostLayout::block64_k4);

PeerInfo get_boost_info();

template <class Key>
void add_boost_subject(SubjectList<Key>& subjects, std::size_t size_bytes,
                       BoostLayout layout = BoostLayout::multiblock64_k8,
                       CallStyle style = CallStyle::fastest);

// Appends multiblock64_k8 with an allocator that requests huge pages, as Bloomline's default does.
void add_boost_huge_page_subject(SubjectList<IntKey>& subjects, std::size_t size_bytes);

// Appends a row that passes `stream` to may_contain and insert, starting from an empty filter.
// `layout` is multiblock64_k8 or block64_k4.
void add_boost_check_and_add_row(std::vector<Row>& rows, std::size_t size_bytes, BoostLayout layout,
                                 const SharedKeys<IntKey>& stream, std::size_t distinct_count);

// Appends a row that checks each batch against every filter by a loop of may_contain, and for
// batches of several keys a row of its bulk call.
inline constexpr const char* kBoostLoop = "Boost, loop";
void add_boost_filter_list_rows(std::vector<Row>& rows, std::size_t filter_bytes,
                                const FilterListWorkload& workload);

// Point lookups of string keys, with Boost's loop as the baseline.

// Checks each key against all the filters, which are at most 64.
Comparison compare_gets(std::size_t filter_count, std::size_t keys_per_filter);

// Checks 32 keys at a time, each against one filter of every level.
inline constexpr std::size_t kFilesPerLevel = 4;
Comparison compare_multi_gets(std::size_t filter_count, std::size_t keys_per_filter);

// Arrow Acero. It takes the keys as finished hashes, and its size is a power of two.

inline constexpr const char* kAcero = "Arrow Acero, given hashes";
PeerInfo get_arrow_info();
void add_acero_subject(SubjectList<IntKey>& subjects, std::size_t size_bytes);

// Parquet C++. It rounds the size up to a power of two.

inline constexpr const char* kParquetCpp = "Parquet C++";
template <class Key>
void add_parquet_cpp_subject(SubjectList<Key>& subjects, std::size_t size_bytes,
                             CallStyle style = CallStyle::fastest);

// LevelDB and libbloom, which are classic filters over bytes. Key is IntKey or TextKey.

PeerInfo get_leveldb_info();
template <class Key>
void add_leveldb_subject(SubjectList<Key>& subjects, std::size_t key_count, int bits_per_key);

PeerInfo get_libbloom_info();
template <class Key>
void add_libbloom_subject(SubjectList<Key>& subjects, std::size_t key_count, double bits_per_key);

inline std::string_view get_key_bytes(TextKey key) { return key; }
inline std::string_view get_key_bytes(const IntKey& key) {
  return {reinterpret_cast<const char*>(&key), sizeof key};
}

// Not a filter: the lower bound on the time of any check that reads one cache line for each key.
void add_memory_baseline(SubjectList<IntKey>& subjects, std::size_t size_bytes);

}  // namespace bench
