// Sizes filters, and reports the library's limits in terms of the command's options.
#pragma once

#include <bloomline/error.hpp>
#include <bloomline/filter.hpp>
#include <bloomline/scalable.hpp>

namespace cli {

// The probability that a new key has the same 64-bit hash as one of `key_count` earlier keys.
inline double compute_collision_rate(std::uint64_t key_count) {
  return static_cast<double>(key_count) * 0x1p-64;
}

// `fpr` is in (0, 1). These throw if no filter of at most kMaxBytes has it.
bloomline::Shape choose_shape(std::uint64_t key_count, double fpr,
                              const bloomline::Options& options);
bloomline::Filter create_filter(std::uint64_t key_count, double fpr,
                                const bloomline::Options& options);
bloomline::ScalableFilter create_scalable_filter(std::uint64_t key_count, double fpr,
                                                 const bloomline::Options& options);

[[noreturn]] void throw_growth_error(const bloomline::ScalableFilter& filter);

// Calls `add_keys`, which adds keys to `filter`.
template <class AnyFilter>
void grow_filter(const AnyFilter& filter, const auto& add_keys) {
  try {
    add_keys();
  } catch (const bloomline::Error& error) {
    if constexpr (std::same_as<AnyFilter, bloomline::ScalableFilter>) {
      if (error.code() == bloomline::Error::Code::limit_exceeded) throw_growth_error(filter);
    }
    throw;
  }
}

}  // namespace cli
