// The blocked Bloom filter, and its view.
#pragma once

#include "bloomline/detail/filter_base.hpp"
#include "bloomline/stored_info.hpp"

namespace bloomline {

class Filter;

/// Probes the bytes of a `Filter` in place, at any alignment, and fastest when they start on a
/// multiple of 64. The bytes must outlive the view, and must not change during a call. Any number
/// of threads may use a view at once.
class FilterView : private detail::FilterReaderBase<detail::FilterData> {
  using Base = detail::FilterReaderBase<detail::FilterData>;
  using Factory = detail::FilterFactory<Kind::blocked>;

 public:
  /// Views `filter`, until it is next resized, assigned, moved or destroyed.
  FilterView(const Filter& filter BLOOMLINE_LIFETIME_BOUND) noexcept;

  /// Views `bytes`, which are exactly what `serialize` wrote, and reads all of them to verify the
  /// checksum. `applied` states the normalization that the caller applies to its keys. Throws
  /// `corrupt` if the bytes are incomplete or corrupt, `unsupported` for another kind of filter or
  /// an unknown version or hash, and `incompatible` if the writer applied another normalization. A
  /// temporary container does not compile.
  [[nodiscard]] static FilterView open(Bytes bytes, KeyNormalization applied = {}) {
    return FilterView(Factory::open(bytes, detail::Verification::all, applied));
  }
  static FilterView open(detail::OwningTemporary auto&&, KeyNormalization = {}) = delete;

  /// Views `bytes` in constant time, for hosts with their own checksums. It verifies only the
  /// header and the length: corrupt blocks are not detected, and can cause false negatives.
  [[nodiscard]] static FilterView open_unverified(Bytes bytes, KeyNormalization applied = {}) {
    return FilterView(Factory::open(bytes, detail::Verification::header, applied));
  }
  static FilterView open_unverified(detail::OwningTemporary auto&&, KeyNormalization = {}) = delete;

  /// Views what `blocks()` returned, for hosts with their own metadata. `options` must hold that
  /// filter's `k`, `seed` and `layout`. Throws if `k` is unset or `blocks` is not whole blocks.
  [[nodiscard]] static FilterView over_blocks(Bytes blocks, const Options& options) {
    return FilterView(detail::view_blocks(detail::get_family<Kind::blocked>(), blocks, options));
  }
  static FilterView over_blocks(detail::OwningTemporary auto&&, const Options&) = delete;

  /// Returns false only if `key`, which may be a `PreparedKey`, was never added.
  using Base::check;

  /// Starts to load the block of `key`, which may be a `PreparedKey`, into the cache.
  using Base::prefetch;

  /// Sets bit i of `bitmap` if key i of `keys` may be present, and returns the number of hits.
  using Base::check_batch;

  /// Writes 1 to `results[i]` if key i of `keys` may be present, else 0, and returns the hit count.
  using Base::check_batch_bools;

  /// Writes the indices of the rows of `keys` that may be present to `rows`, and returns how many.
  using Base::select;

  /// Estimates the number of distinct keys, from all the blocks.
  using Base::estimate_count;

  /// Returns the probability that an absent key checks present, from all the blocks.
  using Base::estimate_fpr;

  /// Returns the key count and FPR that the filter was sized for, if they are known.
  using Base::get_sizing_target;

  /// Returns whether the FPR is above twice that of the sizing target, from a sample of the blocks.
  using Base::is_over_capacity;

  /// Returns the blocks, without a header.
  using Base::blocks;

  /// Returns the size of the blocks.
  using Base::size_bytes;

  /// Returns the number of probes per key.
  using Base::k;

  /// Returns the length of the stored form, in constant time.
  using Base::serialized_size;

  /// Writes the stored form to a new vector, a buffer or a stream.
  using Base::serialize;

  /// Passes the stored form to `write` in pieces, without a copy.
  using Base::serialize_to;

  /// Writes the compact form to a new vector or a buffer.
  using Base::serialize_compact;

  /// Returns whether this is one full block, which passes every key.
  using Base::passes_all;

  /// Returns `Options::seed`.
  using Base::seed;

  /// Returns `Options::key_kind`.
  using Base::key_kind;

  /// Returns `Options::key_normalization`.
  using Base::get_key_normalization;

  /// Returns `Options::layout`.
  using Base::get_layout;

  /// Compares the viewed filters.
  friend bool operator==(const FilterView& left, const FilterView& right) noexcept {
    return detail::is_equal(left.data_, right.data_);
  }

 private:
  friend struct detail::Access;
  explicit FilterView(const detail::FilterData& data) noexcept : Base(data) {}
};

/// A Bloom filter in which one 64-byte block holds all k bits of a key.
///
/// A filter is a value: it copies, moves and compares. One that was moved from passes every key.
///
/// Any number of threads may make const calls at once, and a non-const call needs exclusive access.
/// The calls that end in `_concurrent` are the exception: they may run beside one another, and
/// beside no other call that reads or writes the blocks.
///
/// A batch has any length and alignment. Batch calls allocate nothing. A call with up to 64 keys
/// uses at most 8 KiB of stack, and any call at most 32 KiB.
class Filter : private detail::FilterWriterBase<detail::FilterStorage> {
  using Base = detail::FilterWriterBase<detail::FilterStorage>;
  using Factory = detail::FilterFactory<Kind::blocked>;

 public:
  /// The class that probes this filter's bytes in place.
  using View = FilterView;

  /// Makes an empty filter whose FPR is at most `fpr` once it holds `key_count` distinct keys. That
  /// is the mean over all such key sets: one filter's FPR varies around it, noticeably below about
  /// 100,000 keys. Throws unless `fpr` is in (0, 1) and reachable within `kMaxBytes`, and for
  /// invalid `options`. A `key_count` of 0 gives the smallest filter.
  [[nodiscard]] static Filter for_fpr(std::uint64_t key_count, double fpr,
                                      const Options& options = {}) {
    return Filter(Factory::make_for_fpr(key_count, fpr, options));
  }

  /// Makes an empty filter of about `key_count * bits_per_key` bits, with the `k` that gives the
  /// lowest FPR. Throws unless `bits_per_key` is finite and positive, and past `kMaxBytes`.
  [[nodiscard]] static Filter for_bits_per_key(std::uint64_t key_count, double bits_per_key,
                                               const Options& options = {}) {
    return Filter(Factory::make_for_bits(key_count, bits_per_key, options));
  }

  /// Makes an empty filter of `size_bytes`, rounded up to whole blocks, with no sizing target. `k`
  /// defaults to 8 in the default layout. Throws past `kMaxBytes`.
  [[nodiscard]] static Filter with_bytes(std::uint64_t size_bytes, const Options& options = {}) {
    return Filter(Factory::make_with_bytes(size_bytes, options));
  }

  /// Returns the shape that `for_fpr` would choose. It allocates nothing.
  [[nodiscard]] static Shape shape_for_fpr(std::uint64_t key_count, double fpr,
                                           const Options& options = {}) {
    return detail::choose_shape_for_fpr(Kind::blocked, key_count, fpr, options);
  }

  /// Returns the shape that `for_bits_per_key` would choose. It allocates nothing.
  [[nodiscard]] static Shape shape_for_bits_per_key(std::uint64_t key_count, double bits_per_key,
                                                    const Options& options = {}) {
    return detail::choose_shape_for_bits(Kind::blocked, key_count, bits_per_key, options);
  }

  /// Returns the FPR of `shape` with `key_count` distinct keys, as a mean over all such key sets.
  /// Throws if no filter has that shape.
  [[nodiscard]] static double model_fpr(Shape shape, std::uint64_t key_count) {
    return detail::compute_model_fpr(Kind::blocked, shape, key_count);
  }

  /// Copies the stored filter in `bytes` into `memory` (see `Options::memory`). `applied`
  /// and the errors are those of `View::open`. It throws before anything is allocated.
  [[nodiscard]] static Filter deserialize(Bytes bytes, std::pmr::memory_resource* memory = nullptr,
                                          KeyNormalization applied = {}) {
    return Filter(View::open(bytes, applied), memory);
  }

  /// Copies the filter that `serialize_compact` wrote, as `deserialize` does. It has no sizing
  /// target. Truncated bytes throw `corrupt`, but corrupt blocks are not detected.
  [[nodiscard]] static Filter deserialize_compact(Bytes bytes,
                                                  std::pmr::memory_resource* memory = nullptr,
                                                  KeyNormalization applied = {}) {
    return Filter(detail::FilterStorage(
        detail::open_compact(detail::get_family<Kind::blocked>(), bytes, applied), memory));
  }

  /// Copies the filter that `view` shows into `memory` (see `Options::memory`).
  explicit Filter(const View& view, std::pmr::memory_resource* memory = nullptr)
      : Base(detail::FilterStorage(detail::Access::get_data(view), memory)) {}

  /// Makes a filter that passes every key, and allocates nothing. It stands for a part of a build
  /// that gave up: merged with any filter, of any seed, shape or layout, the result passes every
  /// key.
  [[nodiscard]] static Filter pass_all() {
    return Filter(detail::FilterStorage::make_pass_all(
        detail::describe_filter(detail::get_family<Kind::blocked>(), {kBlockBytes, 8}, {}),
        nullptr));
  }

  // Adding keys.

  /// Adds `key`.
  template <Key K>
  BLOOMLINE_HOST_INLINE void add(const K& key) noexcept {
    Base::add(key);
  }

  /// Adds the rows of `keys` that are not null. `scratch` is described at `check_batch`.
  template <Batch Keys>
  void add_batch(const Keys& keys, std::span<std::byte> scratch = {}) {
    Base::add_batch(keys, scratch);
  }

  /// Adds `key`, and returns whether it checked present before.
  template <Key K>
  bool check_and_add(const K& key) noexcept {
    return Base::check_and_add(key);
  }

  /// Calls `check_and_add` on each row of `keys` in order, so a repeat within the batch is present.
  /// Writes the results to `bitmap` as `check_batch` does, and returns the number of set bits. A
  /// null row is not added, and its bit follows the column's null policy.
  std::size_t check_and_add_batch(const Column& keys, std::span<std::uint8_t> bitmap) {
    return Base::check_and_add_batch(keys, bitmap);
  }

  /// Removes every key, and keeps the size and the sizing target. After a merge with `pass_all()`,
  /// it restores the size that the filter had before.
  void clear() noexcept { Base::clear(); }

  // Checking keys.

  /// Returns false only if `key` was never added.
  template <Key K>
  [[nodiscard]] BLOOMLINE_HOST_INLINE bool check(const K& key) const noexcept {
    return Base::check(key);
  }

  /// Returns what `check` does for the key that was prepared.
  [[nodiscard]] BLOOMLINE_HOST_INLINE bool check(const PreparedKey& key) const noexcept {
    return Base::check(key);
  }

  /// Sets bit i of `bitmap`, low bit first, if key i of `keys` may be present, and returns the
  /// number of hits. For n keys it writes exactly (n + 7) / 8 bytes, with the unused bits zero.
  /// Throws if `bitmap` is shorter.
  ///
  /// `scratch` is optional working memory. It helps only on a filter of 64 MiB or more, with more
  /// keys in the call than the filter has blocks. 10 bytes per key is best, and any size is safe.
  template <Batch Keys>
  // NOLINTNEXTLINE(modernize-use-nodiscard): the bitmap is the result.
  std::size_t check_batch(const Keys& keys, std::span<std::uint8_t> bitmap,
                          std::span<std::byte> scratch = {}) const {
    return Base::check_batch(keys, bitmap, scratch);
  }

  /// Writes 1 to `results[i]` if key i of `keys` may be present, else 0, and returns the number of
  /// hits. `results` is a contiguous range of `bool` or `uint8_t`. Throws if it is shorter than
  /// `keys`.
  template <Batch Keys, class Results>
  // NOLINTNEXTLINE(modernize-use-nodiscard): `results` is the result.
  std::size_t check_batch_bools(const Keys& keys, Results&& results) const {
    return Base::check_batch_bools(keys, std::forward<Results>(results));
  }

  /// Writes the indices of the rows of `keys` that may be present to `rows`, in order, and returns
  /// how many. For n keys, the later entries up to n are overwritten. `rows` may be the same array
  /// as the selection of `keys`, or as keys that have no selection and no encoding. Throws if it
  /// is the array of keys that have either, if it has fewer than n entries, or if n exceeds 2^32.
  template <Batch Keys>
  [[nodiscard]] std::size_t select(const Keys& keys, std::span<std::uint32_t> rows) const {
    return Base::select(keys, rows);
  }

  /// Starts to load the block of `key` into the cache, for a later call with that key.
  template <Key K>
  BLOOMLINE_HOST_INLINE void prefetch(const K& key) const noexcept {
    Base::prefetch(key);
  }

  /// Does the same for a prepared key.
  BLOOMLINE_HOST_INLINE void prefetch(const PreparedKey& key) const noexcept {
    Base::prefetch(key);
  }

  // Sharing one filter between threads.

  /// Adds `key`. Concurrent adds give the bytes of a serial build. In the default layout a writer
  /// locks the key's block for a few instructions. `Layout::register_blocked` takes no lock.
  template <Key K>
  void add_concurrent(const K& key) {
    detail::check_and_add_hash_concurrent(data_, hash(key));
  }

  /// Adds the rows of `keys` that are not null.
  void add_batch_concurrent(const Column& keys) {
    detail::add_column_concurrent(data_, keys.data());
  }

  /// Adds `key`, and returns whether it checked present before. At most one caller gets false.
  template <Key K>
  bool check_and_add_concurrent(const K& key) {
    return detail::check_and_add_hash_concurrent(data_, hash(key));
  }

  /// Does what `check_and_add_batch` does. Each key has a clear bit for at most one row of one
  /// caller.
  std::size_t check_and_add_batch_concurrent(const Column& keys, std::span<std::uint8_t> bitmap) {
    return detail::check_and_add_column_concurrent(data_, keys.data(), bitmap);
  }

  /// Does what `check` does. It takes no lock, and sees every add that happened before it.
  template <Key K>
  [[nodiscard]] bool check_concurrent(const K& key) const noexcept {
    return detail::check_hash_concurrent(data_, hash(key));
  }

  /// Does what `check_batch` does. It takes no lock, and sees every add that happened before it.
  // NOLINTNEXTLINE(modernize-use-nodiscard): the bitmap is the result.
  std::size_t check_batch_concurrent(const Column& keys, std::span<std::uint8_t> bitmap) const {
    return detail::check_column_concurrent(
        data_, keys.data(), {detail::ResultSpan::Format::bitmap, bitmap.data(), bitmap.size()});
  }

  /// Does what `select` does. It takes no lock, and sees every add that happened before it.
  [[nodiscard]] std::size_t select_concurrent(const Column& keys,
                                              std::span<std::uint32_t> rows) const {
    return detail::check_column_concurrent(
        data_, keys.data(), {detail::ResultSpan::Format::row_indices, rows.data(), rows.size()});
  }

  // Combining and shrinking.

  /// Adds the keys of `other`. The sizes may differ if one divides the other, and the result has
  /// the larger size. Its sizing target has the larger key count and the larger FPR of the two, and
  /// its key kind is unspecified unless the two agree. Throws `incompatible` for another seed, `k`,
  /// layout or key normalization, and for sizes that do not divide.
  void merge(const View& other) { detail::merge_filters(data_, detail::Access::get_data(other)); }

  /// Keeps the keys that `other` holds too. The result has the smaller size, and this filter's
  /// sizing target. More bits stay set than those keys alone would set, so `estimate_count()` is
  /// then too high. Throws `incompatible` for the filters that `merge` refuses.
  void intersect(const View& other) {
    detail::intersect_filters(data_, detail::Access::get_data(other));
  }

  /// Shrinks the filter by the largest divisor of its block count that keeps `estimate_fpr()` at
  /// most `fpr`, and frees the rest. If there is none, nothing changes. Merge before folding: two
  /// folded sizes may not divide. Throws unless `fpr` is in (0, 1).
  void fold_to_fpr(double fpr) { detail::fold_filter(data_, fpr); }

  // Describing the filter.

  /// Estimates the number of distinct keys, from all the blocks. For a full filter it is a lower
  /// bound. After a merge of unequal sizes, the smaller filter's keys count once for each time that
  /// its size goes into the larger, because they set that many bits.
  [[nodiscard]] std::uint64_t estimate_count() const noexcept { return Base::estimate_count(); }

  /// Returns the probability that an absent key checks present, from all the blocks.
  [[nodiscard]] double estimate_fpr() const noexcept { return Base::estimate_fpr(); }

  /// Returns the key count and FPR of the sizing call, which copies, folds and storage keep. After
  /// `for_bits_per_key` the FPR is the model's. It is empty after `with_bytes`, and for stored
  /// format version 1.
  [[nodiscard]] std::optional<SizingTarget> get_sizing_target() const noexcept {
    return Base::get_sizing_target();
  }

  /// Returns whether the FPR is above twice that of the sizing target, which means that the filter
  /// should be rebuilt larger. It may still reject most absent keys: `estimate_fpr()` tells. It
  /// reads at most 1,024 blocks. Without a sizing target it returns false, however full it is.
  [[nodiscard]] bool is_over_capacity() const noexcept { return Base::is_over_capacity(); }

  /// Returns whether this is one full block, as `pass_all()` is.
  [[nodiscard]] bool passes_all() const noexcept { return Base::passes_all(); }

  /// Returns the blocks, valid until the filter is next resized, assigned, moved or destroyed.
  [[nodiscard]] std::span<const std::byte> blocks() const noexcept { return Base::blocks(); }

  /// Returns the size of the blocks.
  [[nodiscard]] std::size_t size_bytes() const noexcept { return Base::size_bytes(); }

  /// Returns the number of probes per key.
  [[nodiscard]] int k() const noexcept { return Base::k(); }

  /// Returns `Options::seed`.
  [[nodiscard]] std::uint64_t seed() const noexcept { return Base::seed(); }

  /// Returns `Options::key_kind`.
  [[nodiscard]] KeyKind key_kind() const noexcept { return Base::key_kind(); }

  /// Returns `Options::key_normalization`.
  [[nodiscard]] KeyNormalization get_key_normalization() const noexcept {
    return Base::get_key_normalization();
  }

  /// Returns `Options::layout`.
  [[nodiscard]] Layout get_layout() const noexcept { return Base::get_layout(); }

  /// Compares the blocks and all settings but the sizing target and the memory resource.
  friend bool operator==(const Filter& left, const Filter& right) noexcept {
    return detail::is_equal(left.data_, right.data_);
  }

  // Storing the filter, in the format of docs/format.md.

  /// Returns the length of the stored form, in constant time.
  [[nodiscard]] std::size_t serialized_size() const noexcept { return Base::serialized_size(); }

  /// Returns the stored form.
  [[nodiscard]] std::vector<std::byte> serialize() const { return Base::serialize(); }

  /// Writes the stored form to `buffer`, and returns its length. Throws if `buffer` is shorter.
  std::size_t serialize(std::span<std::byte> buffer) const {  // NOLINT(modernize-use-nodiscard)
    return Base::serialize(buffer);
  }

  /// Writes the stored form to `stream` without a copy, and flushes it. Throws `io` if it fails.
  void serialize(std::ostream& stream) const { Base::serialize(stream); }

  /// Passes the stored form to `write(Bytes)` in pieces, without a copy. Its exceptions propagate.
  void serialize_to(detail::FunctionRef<void(Bytes)> write) const { Base::serialize_to(write); }

  /// Returns the compact form, for `check_compact` in a store that has its own checksums. It is the
  /// blocks and a trailer of 8 bytes, or of 16 if the seed is not 0.
  [[nodiscard]] std::vector<std::byte> serialize_compact() const {
    return Base::serialize_compact();
  }

  /// Writes the compact form to `buffer`, and returns its length. Throws if `buffer` is shorter.
  // NOLINTNEXTLINE(modernize-use-nodiscard)
  std::size_t serialize_compact(std::span<std::byte> buffer) const {
    return Base::serialize_compact(buffer);
  }

  // A writable char array is not a key: see TextKey.
  void add(detail::MutableCharArray auto&&) = delete;
  void add_concurrent(detail::MutableCharArray auto&&) = delete;
  bool check(detail::MutableCharArray auto&&) const = delete;
  bool check_concurrent(detail::MutableCharArray auto&&) const = delete;
  bool check_and_add(detail::MutableCharArray auto&&) = delete;
  bool check_and_add_concurrent(detail::MutableCharArray auto&&) = delete;
  void prefetch(detail::MutableCharArray auto&&) const = delete;

  // For the library's own use.
  explicit Filter(detail::FilterStorage storage) noexcept : Base(std::move(storage)) {}

 private:
  friend struct detail::Access;
};

inline FilterView::FilterView(const Filter& filter) noexcept
    : Base(detail::Access::get_data(filter)) {}

}  // namespace bloomline
