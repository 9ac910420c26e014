// A leveldb::FilterPolicy. LevelDB makes one filter for each data block, and stores a checksum of
// its own. So a filter is stored in the compact form.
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
  // checksum only under paranoid_checks. Without that option, a corrupt filter hides stored keys.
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
    const std::vector<std::byte> compact = filter.serialize_compact();
    out->append(reinterpret_cast<const char*>(compact.data()), compact.size());
  }

  [[nodiscard]] bool KeyMayMatch(const leveldb::Slice& key,
                                 const leveldb::Slice& filter) const override {
    if (filter.size() % bloomline::kBlockBytes == 1) return check_short_trailer(key, filter);
    // A filter in an unknown format matches every key, which costs a read and loses no key.
    return bloomline::check_compact(to_string_view(filter),
                                    bloomline::PreparedKey(to_string_view(key)));
  }

 private:
  // Reads what this policy wrote in release 0.2.0: the blocks, and one byte of 16 + k / 4.
  static bool check_short_trailer(const leveldb::Slice& key, const leveldb::Slice& filter) {
    const bloomline::Bytes blocks(filter.data(), filter.size() - 1);
    const int k = 4 * (static_cast<unsigned char>(filter[blocks.size()]) - 16);
    if (blocks.empty() || k < 4 || k > 16) return true;
    return bloomline::FilterView::over_blocks(blocks, {.k = k}).check(to_string_view(key));
  }

  static std::string_view to_string_view(const leveldb::Slice& key) {
    return {key.data(), key.size()};
  }

  double bits_per_key_;
};
