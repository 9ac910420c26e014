// The inline calls on one key, as one translation unit compiles them.
#pragma once

#include <array>
#include <bloomline/multi_filter.hpp>

namespace test {

struct HostCalls {
  bloomline::PreparedKey (*prepare_key)(std::uint64_t key, const bloomline::Options& options);
  void (*add_key)(bloomline::Filter& filter, std::uint64_t key);
  bool (*check_key)(const bloomline::Filter& filter, std::uint64_t key);
  bool (*check_in_filters)(const bloomline::Filter& filter, std::uint64_t key);
  // These are the linker's copies of the inline functions.
  bool (bloomline::Filter::*check_prepared)(const bloomline::PreparedKey& key) const;
  void (bloomline::Filter::*add_integer)(const std::uint64_t& key);
  bool (*check_compact)(bloomline::Bytes compact, const bloomline::PreparedKey& key);
};

extern const HostCalls kBaselineCalls;
extern const HostCalls kDebugAvx2Calls;
extern const HostCalls kOptimizedAvx2Calls;

}  // namespace test
