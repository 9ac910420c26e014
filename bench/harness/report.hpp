// Results as text tables, and as JSON.
#pragma once

#include <span>

#include "harness/comparison.hpp"

namespace bench {

struct PeerInfo {
  std::string name;
  std::string version;  // Empty if the peer was not found at build time.
};

// What the figures of a run depend on.
struct RunContext {
  std::string version;
  std::string target;
  std::string compiler;
  std::vector<PeerInfo> peers;
  std::string cpu = read_cpu_name();
  std::string caches = describe_caches();
  // The suites that have run to their end, with no comparison skipped.
  std::vector<std::string> complete_suites{};

  static std::string read_cpu_name();
  static std::string describe_caches();
};

void print_context(const RunContext& context);
void print_comparison(const Comparison& comparison);

// Replaces the file at `path`. Throws std::system_error if that fails.
void write_json(const std::string& path, const RunContext& context,
                std::span<const Comparison> comparisons);

}  // namespace bench
