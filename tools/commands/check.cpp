#include <algorithm>

#include "commands/commands.hpp"
#include "filters/key_format.hpp"
#include "filters/stored_filter.hpp"
#include "input/pipeline.hpp"
#include "output/record_writer.hpp"
#include "system/error.hpp"

namespace cli {

int run_check(const Arguments& arguments) {
  if (arguments.filter_path == "-" && std::ranges::contains(arguments.input.paths, "-")) {
    throw_error("FILTER and FILE cannot both be standard input");
  }
  const StoredFilter stored = load_filter(arguments.filter_path);
  const KeyFormat key_format =
      stored.passes_all()
          ? apply_default_key_kind(arguments.key_format)
          : resolve_key_format(arguments.key_format, stored.info, arguments.filter_path);

  InputOptions input = arguments.input;
  input.is_interactive = arguments.is_quiet || !arguments.prints_count;
  input.prints_records = !arguments.is_quiet && !arguments.prints_count;
  input.reads_hard_links = !arguments.is_quiet;
  if (input.column) input.empty_keys = EmptyKeys::null;
  std::optional<RecordWriter> writer;
  if (input.prints_records) writer.emplace(input);
  std::uint64_t min_progress_count = arguments.is_quiet ? Progress::kNever : 0;
  if (writer) min_progress_count = writer->get_min_progress_count();
  ResultBitmap bitmap;
  std::uint64_t selected_count = 0;

  const auto check_batch = [&](const KeyBatch& batch) {
    const std::size_t hit_count = std::visit(
        [&](const auto& filter) {
          return filter.check_batch(batch.to_column(), bitmap.resize_for(batch));
        },
        stored.filter);
    selected_count += arguments.inverts_match ? batch.records.size() - hit_count : hit_count;
    if (writer) writer->write_records(batch, bitmap, !arguments.inverts_match);
    return !arguments.is_quiet || selected_count == 0;
  };
  read_key_batches(input, key_format, Progress("Checking lines", min_progress_count), check_batch);

  if (arguments.prints_count && !arguments.is_quiet) {
    File::open_standard_output().write_fully(std::format("{}\n", selected_count));
  }
  return selected_count != 0 ? kExitSuccess : kExitNoMatch;
}

}  // namespace cli
