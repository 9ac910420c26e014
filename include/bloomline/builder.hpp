// Builds a filter for a number of keys that is not known in advance.
#pragma once

#include "bloomline/detail/builder_data.hpp"
#include "bloomline/filter.hpp"
#include "bloomline/runtime_filter.hpp"

namespace bloomline {

/// Collects keys, and then makes a `Filter` or a `RuntimeFilter` of the right size for the distinct
/// ones. The result depends only on the set of keys: not on their order, their repeats, or how they
/// were split between merged builders with equal settings.
///
/// It holds the keys' hashes, in at most about 24 bytes for each distinct key, plus a constant
/// under 300 bytes. An empty builder allocates nothing. A const call may take as much again while
/// it runs.
///
/// Past `max_bytes / 24` distinct keys, it moves the hashes into a filter of `max_bytes`, and
/// continues with that. Integers that span fewer than about `2 * max_bytes` values stay exact, in a
/// bitmap. During the move to the filter it takes up to 1.5 times `max_bytes` plus 4 KiB, and a
/// const call then takes up to three times `max_bytes`. Once that filter cannot meet the FPR, the
/// builder switches to pass-all: it frees its memory, and from then on tracks only the bounds of
/// the keys.
///
/// If an add or a merge throws `std::bad_alloc`, the builder has called `give_up`, so it never
/// yields a partial filter. It is a value, and one that was moved from passes every key. Any number
/// of threads may make const calls at once, and a non-const call needs exclusive access.
class BLOOMLINE_API FilterBuilder {
 public:
  /// Makes an empty builder for a filter with `fpr` and `options`. The builder and its filters use
  /// `options.memory`. Throws as `Filter::for_fpr` does.
  explicit FilterBuilder(double fpr, const Options& options = {},
                         std::uint64_t max_bytes = kNoByteLimit)
      : FilterBuilder({fpr, false}, options, max_bytes) {}

  /// Makes an empty builder for a filter with `bits_per_key`. Its FPR, for the byte limit and for a
  /// runtime filter, is what a large filter has at that size. Throws as `Filter::for_bits_per_key`
  /// does.
  [[nodiscard]] static FilterBuilder for_bits_per_key(double bits_per_key,
                                                      const Options& options = {},
                                                      std::uint64_t max_bytes = kNoByteLimit) {
    return {{bits_per_key, true}, options, max_bytes};
  }

  /// Restores the builder that `serialize` wrote, with its settings, into `memory` (see
  /// `Options::memory`). `applied` and the errors are those of `FilterView::open`.
  [[nodiscard]] static FilterBuilder deserialize(Bytes bytes,
                                                 std::pmr::memory_resource* memory = nullptr,
                                                 KeyNormalization applied = {});

  /// Copies the keys and the settings of `other`.
  FilterBuilder(const FilterBuilder& other);
  FilterBuilder(FilterBuilder&& other) noexcept;
  FilterBuilder& operator=(const FilterBuilder& other);
  FilterBuilder& operator=(FilterBuilder&& other) noexcept;
  ~FilterBuilder();

  /// Adds `key`.
  template <Key K>
  void add(const K& key) {
    const std::uint64_t key_hash = hash(key);
    widen_domain(detail::get_key_domain<K>());
    if (state_.cursor != nullptr && state_.cursor->next != state_.cursor->end) {
      *state_.cursor->next++ = key_hash;
    } else {
      add_hash(key_hash);
    }
  }
  void add(detail::MutableCharArray auto&&) = delete;

  /// Adds the rows of `keys` that are not null, and records whether any is.
  void add_batch(const Column& keys) { add_rows({&keys, 1}); }

  /// Adds a key for each row of `columns`, as `hash_batch` combines it. A row with a null in any
  /// column is not added, and is recorded as a null, where `hash_batch` would hash it. So probe a
  /// null-safe join with `RuntimeFilterProbe::select_rows`. Throws if `columns` is empty or their
  /// sizes differ.
  void add_rows(std::span<const Column> columns);

  /// Takes the columns as a braced list.
  void add_rows(std::initializer_list<Column> columns) { add_rows(std::span(columns)); }

  /// Adds the keys of `other`, whatever its FPR, seed, layout and byte limit. This builder switches
  /// to pass-all if `other` has, or if `other` has moved to a filter that this one cannot use:
  /// equal settings always work. An unspecified key kind becomes that of `other`. Throws
  /// `incompatible` for another key normalization, or if one key kind is text and the other
  /// numbers.
  void merge(const FilterBuilder& other);

  /// Makes a filter that holds every key, and leaves the builder as it is. Up to 8,192 distinct
  /// keys, it is `Filter::for_fpr` or `Filter::for_bits_per_key` of exactly their number. Above
  /// that the number is estimated by HyperLogLog, and a filter for an FPR is about 3% larger and is
  /// verified to meet it. Past `max_bytes / 24` keys, it is the filter of `max_bytes` folded to the
  /// FPR, or one that passes every key if that misses the FPR. Throws as those sizing calls do.
  [[nodiscard]] Filter build_filter() const;

  /// Makes the runtime filter of a join, and leaves the builder as it is. It chooses its own layout
  /// and `k`, and may take 32 KiB whatever the limit. Past `max_bytes / 24` keys it holds a bitmap
  /// if the builder does, and otherwise the result of `build_filter`. Throws as `build_filter`
  /// does.
  [[nodiscard]] RuntimeFilter build_runtime_filter() const;

  /// Returns the stored form, which moves a builder between processes. It has about 8 bytes for
  /// each distinct key, or about `max_bytes` if that is less. Dense integers take a bit for each
  /// value between their bounds. It also carries pass-all.
  [[nodiscard]] std::vector<std::byte> serialize() const;

  /// Returns the number of distinct keys: exact up to 8,192 while the builder holds their hashes,
  /// and otherwise with a standard error of 1.6%. It is 0 once the builder passes every key.
  [[nodiscard]] std::uint64_t estimate_count() const noexcept;

  /// Returns whether the builder has switched to pass-all. `build_filter` may pass every key before
  /// that: the builder tests its FPR at intervals, and not while it holds a bitmap.
  [[nodiscard]] bool passes_all() const noexcept { return state_.is_pass_all; }

  /// Returns the memory that the builder has allocated.
  [[nodiscard]] std::size_t get_memory_bytes() const noexcept;

  /// Returns `Options::key_kind`.
  [[nodiscard]] KeyKind key_kind() const noexcept { return options_.key_kind; }

  /// Returns `Options::key_normalization`.
  [[nodiscard]] KeyNormalization get_key_normalization() const noexcept {
    return options_.key_normalization;
  }

  /// States that keys are missing, as when a part of a build stops early. It frees the memory, and
  /// the builder's filters then pass every key, range and null.
  void give_up() noexcept;

  /// Removes every key, frees the memory, and resets pass-all.
  void clear() noexcept;

  // For the library's own use.
  void widen_domain(detail::KeyDomain domain) noexcept {
    state_.summary.domain = std::max(state_.summary.domain, domain);
  }

 private:
  friend class RuntimeFilter;

  // The builder holds hashes in `collector`, or bits in `filter`, or neither. Both are owned.
  struct State {
    detail::HashCursor* cursor = nullptr;  // A part of `collector`.
    detail::HashCollector* collector = nullptr;
    Filter* filter = nullptr;
    std::uint64_t unverified_count = 0;  // The adds to `filter` since its FPR was last tested.
    detail::KeySummary summary;          // Its bounds omit the hashes in `collector`.
    bool is_pass_all = false;
  };

  FilterBuilder(detail::BuilderSizing sizing, const Options& options, std::uint64_t max_bytes);

  void add_hash(std::uint64_t hash);
  void add_hashes(const void* hashes, std::size_t count, bool is_sketched = false);
  void merge_filter(const FilterView& other);
  void switch_to_filter(Filter&& filter);
  void switch_to_pass_all();
  void verify_fpr();
  void free_storage() noexcept;

  [[nodiscard]] detail::KeySummary compute_summary() const;
  [[nodiscard]] bool can_use_filter(const detail::FilterData& filter) const;
  [[nodiscard]] double compute_fpr() const;
  [[nodiscard]] Shape choose_shape(std::uint64_t key_count) const;
  [[nodiscard]] std::optional<std::uint64_t> count_keys_within_limit() const;
  [[nodiscard]] Filter make_limit_filter() const;
  [[nodiscard]] std::optional<Filter> build_limit_filter() const;
  [[nodiscard]] Filter build_past_limit() const;
  [[nodiscard]] Filter build_for_fpr(std::uint64_t key_count, const Options& options,
                                     std::uint64_t min_size_bytes) const;

  detail::BuilderSizing sizing_;
  Options options_;  // Its `k` is the one that sizing chose.
  std::uint64_t max_bytes_;
  State state_;
};

}  // namespace bloomline
