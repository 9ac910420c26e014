#include "filters/sizing.hpp"

#include "system/error.hpp"

namespace cli {
namespace {

[[noreturn]] void throw_size_error(std::uint64_t key_count, double fpr, bool is_hash_limit) {
  if (is_hash_limit) {
    throw_error(
        "--fpr {} is too low for {} keys, whose 64-bit hashes alone collide at a rate of {:.2g}, "
        "which must be a small part of the FPR; raise --fpr",
        fpr, key_count, compute_collision_rate(key_count));
  }
  throw_error(
      "{} keys at --fpr {} need more than the {} GiB that one filter may have; raise --fpr, or "
      "split the keys among several filters",
      key_count, fpr, bloomline::kMaxBytes >> 30);
}

std::optional<bloomline::Shape> find_shape(std::uint64_t key_count, double fpr,
                                           const bloomline::Options& options) {
  try {
    return bloomline::Filter::shape_for_fpr(key_count, fpr, options);
  } catch (const bloomline::Error&) {
    return std::nullopt;
  }
}

}  // namespace

bloomline::Shape choose_shape(std::uint64_t key_count, double fpr,
                              const bloomline::Options& options) {
  if (const std::optional shape = find_shape(key_count, fpr, options)) return *shape;
  if (find_shape(key_count, fpr, {})) {
    throw_error("--layout register_blocked cannot reach --fpr {}; raise --fpr, or omit --layout",
                fpr);
  }
  key_count = std::max<std::uint64_t>(key_count, 1);
  throw_size_error(key_count, fpr, compute_collision_rate(key_count) > fpr / 2);
}

bloomline::Filter create_filter(std::uint64_t key_count, double fpr,
                                const bloomline::Options& options) {
  choose_shape(key_count, fpr, options);
  return bloomline::Filter::for_fpr(key_count, fpr, options);
}

bloomline::ScalableFilter create_scalable_filter(std::uint64_t key_count, double fpr,
                                                 const bloomline::Options& options) {
  try {
    return bloomline::ScalableFilter::for_fpr(key_count, fpr, options);
  } catch (const bloomline::Error& error) {
    if (error.code() != bloomline::Error::Code::invalid_argument) throw;
    // The first stage has about a twentieth of the FPR.
    throw_size_error(key_count, fpr, compute_collision_rate(key_count) > fpr / 40);
  }
}

void throw_growth_error(const bloomline::ScalableFilter& filter) {
  throw_size_error(filter.estimate_count() + 1,
                   filter.get_sizing_target().value_or(bloomline::SizingTarget{}).fpr,
                   filter.size_bytes() < bloomline::kMaxBytes / 2);
}

}  // namespace cli
