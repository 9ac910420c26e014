// The subcommands. Each returns its exit status, and throws for an error.
#pragma once

#include <array>
#include <bloomline/options.hpp>
#include <optional>
#include <string>
#include <vector>

#include "input/input_options.hpp"

namespace cli {

inline constexpr int kExitSuccess = 0;
inline constexpr int kExitNoMatch = 1;
inline constexpr int kExitError = 2;

inline constexpr double kDefaultFpr = 0.01;

// Indexed by bloomline::Layout.
inline constexpr std::array<std::string_view, 2> kLayoutNames = {"cache_line", "register_blocked"};

// Each subcommand reads the fields that command_line.cpp declares options for.
struct Arguments {
  std::string filter_path;              // FILTER, --output or --state.
  std::vector<std::string> part_paths;  // The filters to merge.
  InputOptions input;
  KeyFormat key_format;
  bloomline::Options filter_options;  // The seed and the layout.
  std::optional<std::uint64_t> key_count;
  std::optional<double> fpr;
  bool is_scalable = false;
  bool is_forced = false;
  bool inverts_match = false;
  bool prints_count = false;
  bool is_quiet = false;
  bool prints_json = false;
};

int run_build(const Arguments& arguments);
int run_add(const Arguments& arguments);
int run_check(const Arguments& arguments);
int run_dedup(const Arguments& arguments);
int run_merge(const Arguments& arguments);
int run_info(const Arguments& arguments);
int run_size(const Arguments& arguments);

}  // namespace cli
