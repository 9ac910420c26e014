// The members that Filter and CountingFilter share, and those that their views share. `Self` is the
// public class. filter_base.hpp shows the hierarchy.
#pragma once

#include "bloomline/detail/filter_base.hpp"

namespace bloomline::detail {

// The checks of one key, and the settings.
template <class Self, class Data>
class NativeFilterBase : public FixedSizeFilterBase<Data> {
 public:
  /// Returns false only if `key` was never added.
  template <Key K>
  [[nodiscard]] BLOOMLINE_HOST_INLINE bool check(const K& key) const noexcept {
    return check_hash(this->data_, hash(key));
  }
  bool check(MutableCharArray auto&&) const = delete;

  /// Returns what `check` does for the key that was prepared.
  [[nodiscard]] BLOOMLINE_HOST_INLINE bool check(const PreparedKey& key) const noexcept {
    return check_prepared(this->data_, Access::get_data(key));
  }

  /// Starts to load the block of `key` into the cache, for a later call with that key.
  template <Key K>
  BLOOMLINE_HOST_INLINE void prefetch(const K& key) const noexcept {
    prefetch_hash(this->data_, hash(key));
  }
  void prefetch(MutableCharArray auto&&) const = delete;

  /// Does the same for a prepared key.
  BLOOMLINE_HOST_INLINE void prefetch(const PreparedKey& key) const noexcept {
    prefetch_prepared(this->data_, Access::get_data(key));
  }

  /// Returns `Options::seed`.
  [[nodiscard]] std::uint64_t seed() const noexcept { return this->data_.seed; }

  /// Returns `Options::key_kind`.
  [[nodiscard]] KeyKind key_kind() const noexcept { return this->data_.key_kind; }

  /// Returns `Options::key_normalization`.
  [[nodiscard]] KeyNormalization get_key_normalization() const noexcept {
    return this->data_.key_normalization;
  }

  /// Returns `Options::layout`.
  [[nodiscard]] Layout get_layout() const noexcept { return detail::get_layout(this->data_); }

  /// Compares the bits or counts, and all settings but the sizing target and the memory resource.
  friend bool operator==(const Self& left, const Self& right) noexcept {
    return is_equal(Access::get_data(left), Access::get_data(right));
  }

 protected:
  using FixedSizeFilterBase<Data>::FixedSizeFilterBase;
};

// The ways to view stored bytes.
template <class Self, Kind kKind>
class NativeViewBase : public NativeFilterBase<Self, FilterData> {
 public:
  /// Views `bytes`, which are exactly what `serialize` wrote, and reads all of them to verify the
  /// checksum. `applied` states the normalization that the caller applies to its keys. Throws
  /// `corrupt` if the bytes are incomplete or corrupt, `unsupported` for another kind of filter or
  /// an unknown version or hash, and `incompatible` if the writer applied another normalization. A
  /// temporary container does not compile.
  [[nodiscard]] static Self open(Bytes bytes, KeyNormalization applied = {}) {
    return Self(open_stored(get_family<kKind>(), bytes, Verification::all, applied));
  }
  static Self open(OwningTemporary auto&&, KeyNormalization = {}) = delete;

  /// Views `bytes` in constant time, for hosts with their own checksums. It verifies only the
  /// header and the length: corrupt blocks are not detected, and can cause false negatives.
  [[nodiscard]] static Self open_unverified(Bytes bytes, KeyNormalization applied = {}) {
    return Self(open_stored(get_family<kKind>(), bytes, Verification::header, applied));
  }
  static Self open_unverified(OwningTemporary auto&&, KeyNormalization = {}) = delete;

  /// Views what `blocks()` returned, for hosts with their own metadata. `options` must hold that
  /// filter's `k`, `seed` and `layout`. Throws if `k` is unset or `blocks` is not whole blocks.
  [[nodiscard]] static Self over_blocks(Bytes blocks, const Options& options) {
    return Self(view_blocks(get_family<kKind>(), blocks, options));
  }
  static Self over_blocks(OwningTemporary auto&&, const Options&) = delete;

  // For the library's own use.
  explicit NativeViewBase(const FilterData& data) noexcept
      : NativeFilterBase<Self, FilterData>(data) {}
};

// Allocates the blocks of an empty filter.
template <Kind kKind>
struct FilterFactory {
  static FilterStorage allocate(Shape shape, const Options& options, SizingTarget target) {
    return {describe_filter(get_family<kKind>(), shape, options, target), options.memory};
  }
};

// The sizing calls, the copies of stored bytes, and the adds.
template <class Self, class SelfView, Kind kKind>
class NativeOwnerBase : public NativeFilterBase<Self, FilterStorage> {
 public:
  /// The class that probes this filter's bytes in place.
  using View = SelfView;

  /// Makes an empty filter whose FPR is at most `fpr` once it holds `key_count` distinct keys. That
  /// is the mean over all such key sets: one filter's FPR varies around it, noticeably below about
  /// 100,000 keys. Throws unless `fpr` is in (0, 1) and reachable within `kMaxBytes`, and for
  /// invalid `options`. A `key_count` of 0 gives the smallest filter.
  [[nodiscard]] static Self for_fpr(std::uint64_t key_count, double fpr,
                                    const Options& options = {}) {
    const Shape shape = shape_for_fpr(key_count, fpr, options);
    return Self(FilterFactory<kKind>::allocate(shape, options, {key_count, fpr}));
  }

  /// Makes an empty filter of about `key_count * bits_per_key` bits, with the `k` that gives the
  /// lowest FPR. Throws unless `bits_per_key` is finite and positive, and past `kMaxBytes`.
  [[nodiscard]] static Self for_bits_per_key(std::uint64_t key_count, double bits_per_key,
                                             const Options& options = {}) {
    const Shape shape = shape_for_bits_per_key(key_count, bits_per_key, options);
    const SizingTarget target{key_count, model_fpr(shape, key_count)};
    return Self(FilterFactory<kKind>::allocate(shape, options, target));
  }

  /// Makes an empty filter of `size_bytes`, rounded up to whole blocks, with no sizing target. `k`
  /// defaults to 8 in the default layout. Throws past `kMaxBytes`.
  [[nodiscard]] static Self with_bytes(std::uint64_t size_bytes, const Options& options = {}) {
    const Shape shape = choose_shape_for_bytes(kKind, size_bytes, options);
    return Self(FilterFactory<kKind>::allocate(shape, options, {}));
  }

  /// Returns the shape that `for_fpr` would choose. It allocates nothing.
  [[nodiscard]] static Shape shape_for_fpr(std::uint64_t key_count, double fpr,
                                           const Options& options = {}) {
    return choose_shape_for_fpr(kKind, key_count, fpr, options);
  }

  /// Returns the shape that `for_bits_per_key` would choose. It allocates nothing.
  [[nodiscard]] static Shape shape_for_bits_per_key(std::uint64_t key_count, double bits_per_key,
                                                    const Options& options = {}) {
    return choose_shape_for_bits(kKind, key_count, bits_per_key, options);
  }

  /// Returns the FPR of `shape` with `key_count` distinct keys, as a mean over all such key sets.
  /// Throws if no filter has that shape.
  [[nodiscard]] static double model_fpr(Shape shape, std::uint64_t key_count) {
    return compute_model_fpr(kKind, shape, key_count);
  }

  /// Copies the stored filter in `bytes` into `memory` (see `Options::memory`). `applied`
  /// and the errors are those of `View::open`. It throws before anything is allocated.
  [[nodiscard]] static Self deserialize(Bytes bytes, std::pmr::memory_resource* memory = nullptr,
                                        KeyNormalization applied = {}) {
    return Self(View::open(bytes, applied), memory);
  }

  /// Adds `key`.
  template <Key K>
  BLOOMLINE_HOST_INLINE void add(const K& key) noexcept {
    add_hash(this->data_, hash(key));
  }
  void add(MutableCharArray auto&&) = delete;

  /// Adds each row of `keys` that is not null, repeats included. `scratch` is described at
  /// `check_batch`.
  template <Batch Keys>
  void add_batch(const Keys& keys, std::span<std::byte> scratch = {}) {
    this->add_keys(keys, scratch);
  }

  /// Removes every key, and keeps the size and the sizing target. After a merge with
  /// `Filter::pass_all()`, it restores the size that the filter had before.
  void clear() noexcept { this->data_.clear(); }

 protected:
  explicit NativeOwnerBase(FilterStorage storage) noexcept
      : NativeFilterBase<Self, FilterStorage>(std::move(storage)) {}
};

}  // namespace bloomline::detail
