#include <bloomline/error.hpp>

#include "commands/commands.hpp"
#include "filters/fpr_limit.hpp"
#include "filters/key_format.hpp"
#include "filters/stored_filter.hpp"
#include "system/progress.hpp"

namespace cli {
namespace {

using bloomline::CountingFilter;
using bloomline::Filter;

bool passes_all(const Filter& filter) { return filter.passes_all(); }
bool passes_all(const CountingFilter&) { return false; }

template <class Result>
void merge_part(Result& merged, const StoredFilter& part, const std::string& path,
                const std::string& first_path) {
  const auto* const filter = std::get_if<Result>(&part.filter);
  if (filter == nullptr) {
    throw_error("{} is of kind {}, which does not merge with {}", path,
                get_kind_name(part.info.kind), first_path);
  }
  // No single key kind would find the keys of both.
  if (filter->key_kind() != merged.key_kind() && !part.passes_all() && !passes_all(merged)) {
    throw_error("the keys of {} are {}, but those of {} are {}", first_path,
                get_key_kind_name(merged.key_kind()), path, get_key_kind_name(filter->key_kind()));
  }
  try {
    merged.merge(*filter);
  } catch (const bloomline::Error& error) {
    throw_error(
        "{}: {}. Build each part with the same options, and with the total key count as --count",
        path, error.what());
  }
}

template <class Result>
void merge_parts(Result& merged, const Arguments& arguments, OutputFile& output) {
  const std::vector<std::string>& paths = arguments.part_paths;
  bool has_pass_all_part = passes_all(merged);
  std::size_t i = 1;
  for (Progress progress("Merging filters"); i < paths.size(); ++i) {
    progress.show_count(i, paths.size());
    const StoredFilter part = load_filter(paths[i]);
    has_pass_all_part |= part.passes_all();
    merge_part(merged, part, paths[i], paths[0]);
  }

  // A part that passes every key requests an FPR of 1, so only an explicit limit applies.
  if (!has_pass_all_part || arguments.fpr) {
    require_fpr_within_limit(merged, arguments.fpr,
                             "Build each part with the total key count as --count");
  }
  save_filter(merged, output);
  if (has_pass_all_part) {
    print_warning("{}: passes every key, because one of its parts does", output.get_name());
  } else {
    print_warning("{}: about {} keys, FPR {:.2g}", output.get_name(), merged.estimate_count(),
                  merged.estimate_fpr());
  }
}

}  // namespace

int run_merge(const Arguments& arguments) {
  OutputFile output(arguments.filter_path);
  if (!arguments.is_forced) require_filter_or_empty(output);
  output.acquire_lock();  // The output may be one of the parts.

  StoredFilter first = load_filter(arguments.part_paths[0]);
  if (auto* const blocked = std::get_if<Filter>(&first.filter)) {
    merge_parts(*blocked, arguments, output);
  } else if (auto* const counting = std::get_if<CountingFilter>(&first.filter)) {
    merge_parts(*counting, arguments, output);
  } else {
    throw_error(
        "{} is of kind {}, which does not merge; use `bloomline add` with the keys of the other "
        "parts",
        arguments.part_paths[0], get_kind_name(first.info.kind));
  }
  return kExitSuccess;
}

}  // namespace cli
