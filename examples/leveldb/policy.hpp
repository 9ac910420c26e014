// A leveldb::FilterPolicy. LevelDB makes one filter for each data block, and stores a checksum of
// its own. So a filter is stored as its blocks and one byte: the format version, and k / 4.
#pragma once

#include <leveldb/filter_policy.h>
#include <leveldb/options.h>
#include <leveldb/slice.h>

#include <algorithm>
#include <bloomline/filter.hpp>

class BloomlinePolicy final : public leveldb::FilterPolicy {
 public:
  explicit BloomlinePolicy(double bits_per_key) : bits_per_key_(bits_per_key) {}

  // Makes `options` use this policy, which must outlive the database. LevelDB verifies a filter's
  // checksum only under paranoid_checks. Without that option, a damaged filter hides stored keys.
  void configure_options(leveldb::Options& options) const {
    options.filter_policy = this;
    options.paranoid_checks = true;
  }

  [[nodiscard]] const char* Name() const override { return "bloomline.Filter"; }

  void CreateFilter(const leveldb::Slice* keys, int key_count, std::string* out) const override {
    using bloomline::Filter;
    std::vector<std::string_view> key_views(static_cast<std::size_t>(key_count));
    std::transform(keys, keys + key_count, key_views.begin(), to_string_view);

    // With so few keys, whole blocks can be far from bits_per_key_. So k follows the actual size.
    const auto block_count =
        static_cast<std::uint64_t>(std::max(1.0, key_count * bits_per_key_ / 512 + 0.5));
    const std::uint64_t size_bytes = block_count * bloomline::kBlockBytes;
    const int k = std::ranges::min({4, 8, 12, 16}, {}, [&](int probe_count) {
      return Filter::model_fpr({.size_bytes = size_bytes, .k = probe_count}, key_views.size());
    });
    auto filter = Filter::with_bytes(size_bytes, {.k = k});
    filter.add_batch(key_views);
    out->append(reinterpret_cast<const char*>(filter.blocks().data()), filter.size_bytes());
    out->push_back(static_cast<char>(kFormatVersion << 4 | k / 4));
  }

  [[nodiscard]] bool KeyMayMatch(const leveldb::Slice& key,
                                 const leveldb::Slice& filter) const override {
    // A filter in an unknown format matches every key, which costs a read and loses no key.
    if (filter.size() % bloomline::kBlockBytes != 1 || filter.size() == 1) return true;
    const bloomline::Bytes blocks(filter.data(), filter.size() - 1);
    const int k = 4 * (static_cast<unsigned char>(filter[blocks.size()]) - (kFormatVersion << 4));
    if (k < 4 || k > 16) return true;
    return bloomline::FilterView::over_blocks(blocks, {.k = k}).check(to_string_view(key));
  }

 private:
  static constexpr int kFormatVersion = 1;

  static std::string_view to_string_view(const leveldb::Slice& key) {
    return {key.data(), key.size()};
  }

  double bits_per_key_;
};
