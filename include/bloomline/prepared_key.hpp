// Point lookups in a storage engine: one key against a few filters, which may be raw bytes.
#pragma once

#include "bloomline/detail/compact_form.hpp"
#include "bloomline/detail/key_mask.hpp"
#include "bloomline/key.hpp"

namespace bloomline {

/// A key that is hashed and mixed once, for any number of filters. Their `check` and `prefetch`
/// take it, as do `check_compact` and `prefetch_compact`. Those calls are inline, and use the
/// vectors that the caller is compiled for. The files of one program may differ in that.
///
/// It is a trivially copyable value of 96 bytes, which does not refer to the key. Any number of
/// threads may use it at once.
class PreparedKey {
 public:
  /// Prepares the integer 0, so that an array can be declared first and assigned later.
  BLOOMLINE_HOST_INLINE PreparedKey() noexcept : PreparedKey(0) {}

  /// Prepares `key` for filters with the `seed`, `k` and `layout` of `options`, where an unset `k`
  /// means 8. Any other filter gives the right result too, through a slower call.
  /// `options.key_normalization` states what the caller has applied to `key`.
  template <Key K>
  BLOOMLINE_HOST_INLINE explicit PreparedKey(const K& key, const Options& options = {}) noexcept
      : data_(options.layout == Layout::cache_line &&
                      (options.k == 0 || options.k == int{detail::kCommonK})
                  ? detail::make_common_mask(hash(key), detail::mix64(options.seed))
                  : detail::make_layout_mask(hash(key), detail::mix64(options.seed), options.layout,
                                             options.k)),
        descriptor_(
            detail::CompactDescriptor::make(data_.id, options.seed, options.key_normalization)
                .encode()) {}
  explicit PreparedKey(detail::MutableCharArray auto&&, const Options& = {}) = delete;

 private:
  friend struct detail::Access;

  detail::KeyMask data_;
  std::uint64_t descriptor_;  // That of a matching compact form, with a block count of 0.
};

/// Returns false only if `key` was never added to the filter whose `serialize_compact` wrote
/// `compact`, which may have any alignment. It returns true for bytes that are truncated, that have
/// an unknown version, or that have another key normalization than `key` states. It verifies no
/// checksum, so corrupt blocks or a corrupt trailer can cause false negatives.
[[nodiscard]] BLOOMLINE_HOST_INLINE bool check_compact(Bytes compact,
                                                       const PreparedKey& key) noexcept {
  using detail::CompactDescriptor;
  const detail::KeyMask& mask = detail::Access::get_data(key);
  const std::uint64_t expected = detail::Access::get_descriptor(key);
  const CompactDescriptor settings = CompactDescriptor::decode(expected);
  const std::size_t trailer_size = settings.get_trailer_size();
  const std::size_t blocks_size = compact.size() - trailer_size;
  // The rotation makes this too large for a partial block, as the subtraction does for no block.
  const std::uint64_t last_index = std::rotr(std::uint64_t{blocks_size} - kBlockBytes, 6);
  if (BLOOMLINE_EXPECT(last_index < kMaxBytes / kBlockBytes)) {
    const std::uint64_t block_count = last_index + 1;
    const std::byte* const trailer = compact.data() + blocks_size;
    const std::uint64_t differences = detail::load_word(trailer) ^ expected ^ block_count;
    if (BLOOMLINE_EXPECT((differences & ~CompactDescriptor::kIgnoredBits) == 0) &&
        BLOOMLINE_EXPECT(trailer_size == 8 ||
                         detail::mix64(detail::load_word(trailer + 8)) == mask.mixed_seed)) {
      return detail::check_mask(compact.data(), static_cast<std::uint32_t>(block_count), mask);
    }
  }
  return detail::check_compact_hash(compact.data(), compact.size(), mask.hash, settings.flags);
}

/// Starts to load what `check_compact(compact, key)` reads into the cache. It reads nothing itself,
/// so it assumes that the filter has the seed of `key`.
BLOOMLINE_HOST_INLINE void prefetch_compact(Bytes compact, const PreparedKey& key) noexcept {
  const auto block_count = static_cast<std::uint32_t>(compact.size() / kBlockBytes);
  if (block_count == 0) return;
  detail::prefetch_block(compact.data(), block_count, detail::Access::get_data(key).block_hash);
  detail::prefetch_line(&compact.back());
}

}  // namespace bloomline
