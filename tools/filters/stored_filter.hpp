// Loads and saves filters of every kind. Each error message names the file.
#pragma once

#include <bloomline/counting.hpp>
#include <bloomline/detail/exact_set.hpp>
#include <bloomline/filter.hpp>
#include <bloomline/scalable.hpp>
#include <memory>
#include <variant>

#include "filters/sizing.hpp"
#include "output/output_file.hpp"

namespace cli {

// The default state of `dedup`, with the members that the subcommands call on every kind.
class ExactSet : public bloomline::detail::ExactSet {
  using Base = bloomline::detail::ExactSet;

 public:
  using Base::Base;
  explicit ExactSet(Base set) : Base(std::move(set)) {}

  [[nodiscard]] std::uint64_t estimate_count() const { return get_key_count(); }
  [[nodiscard]] double estimate_fpr() const { return compute_collision_rate(get_key_count()); }
};

// A verified private copy of a file. With a mapping, a process that overwrote the file in place
// would cause false negatives or SIGBUS.
struct StoredFilter {
  bloomline::StoredInfo info;
  std::variant<bloomline::Filter, bloomline::CountingFilter, bloomline::ScalableFilter, ExactSet>
      filter;

  [[nodiscard]] bool passes_all() const;
};

// Reads and verifies only the header.
bloomline::StoredInfo load_filter_info(const std::string& path);

// Throws unless the file is exactly one valid filter.
StoredFilter load_filter(const std::string& path);

void save_filter(const auto& filter, OutputFile& output) {
  output.write([&](const File& file) {
    filter.serialize_to([&](bloomline::Bytes bytes) {
      file.write_fully({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
    });
  });
}

// Throws if `output` has contents that are not a filter, as after `-o *.txt`.
void require_filter_or_empty(const OutputFile& output);

// The value that `info` prints.
std::string_view get_kind_name(bloomline::Kind kind);

}  // namespace cli
