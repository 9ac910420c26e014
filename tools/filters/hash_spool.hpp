#pragma once

#include <bloomline/detail/hyperloglog.hpp>
#include <functional>
#include <optional>
#include <vector>

#include "filters/sizing.hpp"
#include "input/input_options.hpp"
#include "input/key_batch.hpp"
#include "output/output_file.hpp"

namespace cli {

// The hashes of all input keys, in a temporary file if they exceed a small buffer. With it, an
// input is read only once, so it may be a pipe, compressed, or rotated afterwards.
class HashSpool {
 public:
  // Reads the whole input. The temporary file is beside `output`.
  HashSpool(const InputOptions& options, const KeyFormat& key_format, const OutputFile& output);

  // Includes repeats.
  [[nodiscard]] std::uint64_t get_key_count() const { return key_count_; }
  [[nodiscard]] std::uint64_t estimate_distinct_count() const { return counter_.estimate_count(); }

  // Adds every key to `filter`, in input order.
  void add_keys_to(auto& filter) {
    read_hashes([&](const bloomline::Column& hashes) {
      grow_filter(filter, [&] { filter.add_batch(hashes); });
    });
  }

 private:
  void read_hashes(const std::function<void(const bloomline::Column&)>& consume);

  std::vector<std::uint64_t> buffer_;  // The hashes that follow those in `file_`.
  std::optional<File> file_;
  std::uint64_t key_count_ = 0;
  bloomline::detail::HyperLogLog counter_;
};

}  // namespace cli
