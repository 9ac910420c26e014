#include <algorithm>

#include "commands/commands.hpp"
#include "filters/key_format.hpp"
#include "filters/stored_filter.hpp"
#include "input/pipeline.hpp"
#include "output/progress.hpp"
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
  std::optional<RecordWriter> writer;
  if (input.prints_records) writer.emplace(input);
  Progress progress(!arguments.is_quiet);
  ResultBitmap bitmap;
  std::uint64_t record_count = 0;
  std::uint64_t selected_count = 0;

  read_key_batches(input, key_format, [&](const KeyBatch& batch) {
    const std::size_t hit_count = std::visit(
        [&](const auto& filter) {
          return filter.check_batch(batch.to_column(), bitmap.resize_for(batch));
        },
        stored.filter);
    selected_count += arguments.inverts_match ? batch.records.size() - hit_count : hit_count;
    if (writer) writer->write_records(batch, bitmap, !arguments.inverts_match);
    record_count += batch.records.size();
    if (!writer || writer->allows_progress(record_count)) {
      progress.show_count("Checking lines", record_count);
    }
    return !arguments.is_quiet || selected_count == 0;
  });

  if (arguments.prints_count && !arguments.is_quiet) {
    progress.clear_line();
    File::open_standard_output().write_fully(std::format("{}\n", selected_count));
  }
  return selected_count != 0 ? kExitSuccess : kExitNoMatch;
}

}  // namespace cli
