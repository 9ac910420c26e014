// Makes, combines and describes filters.
#ifndef BLOOMLINE_C_FILTER_H
#define BLOOMLINE_C_FILTER_H

// NOLINTBEGIN(modernize-*, performance-enum-size, readability-identifier-naming): this is C.
#include "bloomline/c/options.h"

#ifdef __cplusplus
extern "C" {
#endif

/// A filter or a view, of any kind. A call that its kind lacks, or that would write to a view,
/// gives `BLOOMLINE_UNSUPPORTED`.
typedef struct bloomline_filter bloomline_filter;

/// Makes an empty filter whose mean FPR is at most `fpr` with `key_count` distinct keys. A scalable
/// filter first grows after `key_count` keys. Gives `BLOOMLINE_INVALID_ARGUMENT` unless `fpr` is in
/// (0, 1) and reachable, and `BLOOMLINE_LIMIT_EXCEEDED` if a scalable filter's first stage is
/// larger than `options->max_bytes`.
BLOOMLINE_API bloomline_status bloomline_for_fpr(uint64_t key_count, double fpr,
                                                 const bloomline_options* options,
                                                 bloomline_filter** out);

/// Makes an empty filter of about `key_count * bits_per_key` bits, of any kind but scalable. Gives
/// `BLOOMLINE_INVALID_ARGUMENT` unless `bits_per_key` is finite and positive.
BLOOMLINE_API bloomline_status bloomline_for_bits_per_key(uint64_t key_count, double bits_per_key,
                                                          const bloomline_options* options,
                                                          bloomline_filter** out);

/// Makes an empty filter of `size_bytes`, rounded up, with no sizing target, of any kind but
/// scalable. Gives `BLOOMLINE_INVALID_ARGUMENT` past the size limit of the kind.
BLOOMLINE_API bloomline_status bloomline_with_bytes(uint64_t size_bytes,
                                                    const bloomline_options* options,
                                                    bloomline_filter** out);

/// Makes a `BLOOMLINE_BLOCKED` filter that passes every key, as does any filter it is merged into.
BLOOMLINE_API bloomline_status bloomline_pass_all(bloomline_filter** out);

/// Copies `filter`, with the same allocator. The copy of a view is a filter that owns its memory.
BLOOMLINE_API bloomline_status bloomline_copy(const bloomline_filter* filter,
                                              bloomline_filter** out);

/// Frees a filter or a view. `filter` may be null.
BLOOMLINE_API void bloomline_free(bloomline_filter* filter);

/// Sets `*out` to the shape that `bloomline_for_fpr` would choose, for any kind but scalable. It
/// allocates nothing.
BLOOMLINE_API bloomline_status bloomline_shape_for_fpr(uint64_t key_count, double fpr,
                                                       const bloomline_options* options,
                                                       bloomline_shape* out);

/// Sets `*out` to the mean FPR of `shape` with `key_count` distinct keys, for any kind but
/// scalable. Gives `BLOOMLINE_INVALID_ARGUMENT` if no filter of `kind` has that shape.
BLOOMLINE_API bloomline_status bloomline_model_fpr(int32_t kind, bloomline_shape shape,
                                                   uint64_t key_count, double* out);

/// Removes every key, and keeps the size. A scalable filter keeps only its first stage.
BLOOMLINE_API bloomline_status bloomline_clear(bloomline_filter* filter);

/// Adds the keys of `other` to `filter`, at the larger of the two sizes. Scalable filters do not
/// merge. Gives `BLOOMLINE_INCOMPATIBLE` for another kind, seed, `k`, layout or key normalization,
/// for sizes that do not divide, and for counting filters of unequal sizes.
BLOOMLINE_API bloomline_status bloomline_merge(bloomline_filter* filter,
                                               const bloomline_filter* other);

/// Keeps the keys of `filter` that `other` holds too, at the smaller of the two sizes. It takes the
/// blocked and Parquet kinds. Gives `BLOOMLINE_INCOMPATIBLE` where `bloomline_merge` does.
BLOOMLINE_API bloomline_status bloomline_intersect(bloomline_filter* filter,
                                                   const bloomline_filter* other);

/// Shrinks a blocked or Parquet filter as far as keeps its estimated FPR at most `fpr`. Merge
/// before folding: two folded sizes may not divide. Gives `BLOOMLINE_INVALID_ARGUMENT` unless `fpr`
/// is in (0, 1).
BLOOMLINE_API bloomline_status bloomline_fold_to_fpr(bloomline_filter* filter, double fpr);

/// The properties of a filter, or of a stored header.
typedef struct bloomline_info {
  int32_t kind;              ///< The kind of filter.
  int32_t key_kind;          ///< One of `BLOOMLINE_KEYS_*`.
  bloomline_shape shape;     ///< For a scalable filter, the size is that of all stages.
  uint64_t seed;             ///< The seed.
  uint64_t serialized_size;  ///< The length of the stored form.
  /// The blocks, valid until the filter is next resized or freed. Null for a scalable filter, and
  /// from `bloomline_inspect`.
  const void* blocks;
  bool passes_all;                                ///< Whether the filter is one full block.
  bloomline_key_normalization key_normalization;  ///< What the writer did to text keys.
  int32_t format_version;                 ///< 1 to 3 from `bloomline_inspect`, and otherwise 0.
  bloomline_sizing_target sizing_target;  ///< What the filter was sized for.
} bloomline_info;

/// Sets `*out` to the properties of `filter`, without a scan of its blocks.
BLOOMLINE_API bloomline_status bloomline_get_info(const bloomline_filter* filter,
                                                  bloomline_info* out);

/// Sets `*out` to whether two filters or views have the same kind, blocks and settings. The sizing
/// target and the allocator are not compared.
BLOOMLINE_API bloomline_status bloomline_equal(const bloomline_filter* left,
                                               const bloomline_filter* right, bool* out);

/// Sets `*out` to an estimate of the number of distinct keys, from all the blocks.
BLOOMLINE_API bloomline_status bloomline_estimate_count(const bloomline_filter* filter,
                                                        uint64_t* out);

/// Sets `*out` to the probability that an absent key checks present, from all the blocks.
BLOOMLINE_API bloomline_status bloomline_estimate_fpr(const bloomline_filter* filter, double* out);

/// Sets `*out` to whether the FPR is above twice that of the sizing target, from a sample of the
/// blocks. It is false without a sizing target, and for a scalable filter.
BLOOMLINE_API bloomline_status bloomline_is_over_capacity(const bloomline_filter* filter,
                                                          bool* out);

/// Sets `*out` to the number of counters of a counting filter or view that are stuck at 15.
BLOOMLINE_API bloomline_status bloomline_stuck_counters(const bloomline_filter* filter,
                                                        uint64_t* out);

/// Sets `*out` to the memory of a counting filter's overflow table, or to 0 for its view.
BLOOMLINE_API bloomline_status bloomline_get_overflow_bytes(const bloomline_filter* filter,
                                                            size_t* out);

/// Sets `*out` to the number of stages of a scalable filter.
BLOOMLINE_API bloomline_status bloomline_get_stage_count(const bloomline_filter* filter,
                                                         size_t* out);

#ifdef __cplusplus
}
#endif
// NOLINTEND(modernize-*, performance-enum-size, readability-identifier-naming)

#endif
