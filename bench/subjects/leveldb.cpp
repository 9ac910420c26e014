#include "subjects/peers.hpp"

#ifdef BENCH_WITH_LEVELDB
#include <leveldb/db.h>
#include <leveldb/filter_policy.h>
#endif

namespace bench {

#ifdef BENCH_WITH_LEVELDB

PeerInfo get_leveldb_info() {
  return {"LevelDB",
          std::to_string(leveldb::kMajorVersion) + "." + std::to_string(leveldb::kMinorVersion)};
}

template <class Key>
void add_leveldb_subject(SubjectList<Key>& subjects, std::size_t key_count, int bits_per_key) {
  const std::shared_ptr<const leveldb::FilterPolicy> policy(
      leveldb::NewBloomFilterPolicy(bits_per_key));
  const auto filter = std::make_shared<std::string>();
  const auto slices = std::make_shared<std::vector<leveldb::Slice>>();
  const auto to_slice = [](const Key& key) {
    return leveldb::Slice(get_key_bytes(key).data(), get_key_bytes(key).size());
  };
  const auto build = [=](std::span<const Key> keys, std::uint8_t* /*results*/) {
    slices->resize(keys.size());
    std::ranges::transform(keys, slices->begin(), to_slice);
    filter->clear();
    policy->CreateFilter(slices->data(), static_cast<int>(keys.size()), filter.get());
  };
  const auto check = [=](std::span<const Key> keys, std::uint8_t* results) {
    for (const Key& key : keys) {
      *results++ = static_cast<std::uint8_t>(policy->KeyMayMatch(to_slice(key), *filter));
    }
  };
  subjects.push_back({.name = "LevelDB",
                      .size_bytes = key_count * static_cast<std::size_t>(bits_per_key) / 8,
                      .add_calls = {make_batch_call<Key>(build)},
                      .check_calls = {make_batch_call<Key>(check)},
                      .is_immutable = true});
}

#else

PeerInfo get_leveldb_info() { return {"LevelDB", ""}; }
template <class Key>
void add_leveldb_subject(SubjectList<Key>&, std::size_t, int) {}

#endif

template void add_leveldb_subject(SubjectList<IntKey>&, std::size_t, int);
template void add_leveldb_subject(SubjectList<TextKey>&, std::size_t, int);

}  // namespace bench
