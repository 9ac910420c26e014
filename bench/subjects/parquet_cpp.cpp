#include "subjects/peers.hpp"

#ifdef BENCH_WITH_ARROW
#include <parquet/bloom_filter.h>
#endif

namespace bench {

#ifdef BENCH_WITH_ARROW
namespace {

using SplitBlockFilter = parquet::BlockSplitBloomFilter;

template <class Key>
auto to_physical_value(const Key& key) {
  if constexpr (std::integral<Key>) {
    return static_cast<std::make_signed_t<Key>>(key);
  } else {
    return key;
  }
}

// Calls `process(hashes)` for each chunk of `keys`.
template <class Key>
void hash_in_chunks(const SplitBlockFilter& filter, std::span<const Key> keys, auto process) {
  constexpr std::size_t kChunkSize = 256;
  for_each_batch(keys, kChunkSize, [&](std::span<const Key> chunk) {
    std::array<std::uint64_t, kChunkSize> hashes;
    const auto key_count = static_cast<int>(chunk.size());
    if constexpr (std::integral<Key>) {
      filter.Hashes(reinterpret_cast<const std::make_signed_t<Key>*>(chunk.data()), key_count,
                    hashes.data());
    } else {
      std::array<parquet::ByteArray, kChunkSize> values;
      std::copy_n(chunk.data(), key_count, values.begin());
      filter.Hashes(values.data(), key_count, hashes.data());
    }
    process(std::span(hashes).first(chunk.size()));
  });
}

}  // namespace

template <class Key>
void add_parquet_cpp_subject(SubjectList<Key>& subjects, std::size_t size_bytes, CallStyle style) {
  if (size_bytes > SplitBlockFilter::kMaximumBloomFilterBytes) return;
  const auto filter = std::make_shared<SplitBlockFilter>();
  filter->Init(static_cast<std::uint32_t>(size_bytes));
  // The qualified calls avoid virtual dispatch.
  Subject<Key>& subject = subjects.emplace_back(make_loop_subject<Key>(
      kParquetCpp, filter->GetBitsetSize(), filter,
      [](SplitBlockFilter& instance, const Key& key) {
        instance.SplitBlockFilter::InsertHash(
            instance.SplitBlockFilter::Hash(to_physical_value(key)));
      },
      [](SplitBlockFilter& instance, const Key& key) {
        return instance.SplitBlockFilter::FindHash(
            instance.SplitBlockFilter::Hash(to_physical_value(key)));
      }));
  if (style != CallStyle::fastest) return;
  const auto add = [=](std::span<const Key> keys, std::uint8_t* /*results*/) {
    hash_in_chunks(*filter, keys, [&](std::span<const std::uint64_t> hashes) {
      filter->InsertHashes(hashes.data(), static_cast<int>(hashes.size()));
    });
  };
  const auto check = [=](std::span<const Key> keys, std::uint8_t* results) {
    hash_in_chunks(*filter, keys, [&](std::span<const std::uint64_t> hashes) {
      for (const std::uint64_t hash : hashes) {
        *results++ = static_cast<std::uint8_t>(filter->SplitBlockFilter::FindHash(hash));
      }
    });
  };
  subject.add_calls.push_back(make_batch_call<Key>(add));
  subject.check_calls.push_back(make_batch_call<Key>(check));
}

#else

template <class Key>
void add_parquet_cpp_subject(SubjectList<Key>&, std::size_t, CallStyle) {}

#endif

template void add_parquet_cpp_subject(SubjectList<IntKey>&, std::size_t, CallStyle);
template void add_parquet_cpp_subject(SubjectList<std::uint32_t>&, std::size_t, CallStyle);
template void add_parquet_cpp_subject(SubjectList<TextKey>&, std::size_t, CallStyle);

}  // namespace bench
