#include <mutex>

#include "commands/commands.hpp"
#include "filters/key_format.hpp"
#include "filters/stored_filter.hpp"
#include "input/pipeline.hpp"
#include "output/progress.hpp"
#include "output/record_writer.hpp"
#include "system/error.hpp"
#include "system/termination_handler.hpp"

namespace cli {
namespace {

using bloomline::ScalableFilter;

// A larger first stage means fewer stages to probe, but a larger state file for a small input.
constexpr std::uint64_t kDefaultInitialKeyCount = 100'000;

// How long a termination signal waits for a write to standard output that is blocked.
constexpr std::chrono::seconds kWriteTimeout{2};

// The keys seen so far.
struct DedupState {
  KeyFormat key_format;
  ScalableFilter filter;
};

DedupState create_state(const Arguments& arguments) {
  const KeyFormat key_format = apply_default_key_kind(arguments.key_format);
  return {key_format,
          ScalableFilter::for_fpr(arguments.key_count.value_or(kDefaultInitialKeyCount),
                                  arguments.fpr.value_or(kDefaultDedupFpr),
                                  store_key_format(key_format, arguments.filter_options))};
}

DedupState load_state(const Arguments& arguments) {
  const std::string& path = arguments.filter_path;
  StoredFilter stored = load_filter(path);
  auto* const filter = std::get_if<ScalableFilter>(&stored.filter);
  // A filter of fixed size would drop more and more lines as it fills.
  if (filter == nullptr) {
    throw_error("--state {} is a {} filter: expected one from dedup or from build --scalable", path,
                get_kind_name(stored.info.kind));
  }
  const std::optional target = filter->get_sizing_target();
  if (arguments.fpr && target && *arguments.fpr < target->fpr) {
    throw_error("--fpr is {}, but --state {} was created with --fpr {}", *arguments.fpr, path,
                target->fpr);
  }
  return {resolve_key_format(arguments.key_format, stored.info, path), std::move(*filter)};
}

// Calls `guard_batch` with a function that adds one batch to the filter and prints its new records.
void print_new_records(const InputOptions& options, DedupState& state, RecordWriter& writer,
                       const auto& guard_batch) {
  InputOptions input = options;
  input.is_interactive = true;
  Progress progress(writer.allows_progress());
  ResultBitmap bitmap;
  std::uint64_t record_count = 0;
  read_key_batches(input, state.key_format, [&](const KeyBatch& batch) {
    guard_batch([&] {
      state.filter.check_and_add_batch(batch.to_column(), bitmap.resize_for(batch));
      writer.write_records(batch, bitmap, false);
    });
    progress.show_count("Reading lines", record_count += batch.records.size());
    return true;
  });
}

// The state is saved at the end of the input or on a termination signal, and only while every key
// in it has been printed. After an error the file is unchanged, so a rerun prints the lines again.
void dedup_with_state_file(const Arguments& arguments, RecordWriter& writer) {
  OutputFile state_file(arguments.filter_path);
  state_file.require_regular_file();
  if (state_file.is_same_file_as(writer.get_file())) {
    throw_error("--state {} is also standard output", arguments.filter_path);
  }
  state_file.acquire_lock();
  DedupState state = state_file.has_contents() ? load_state(arguments) : create_state(arguments);

  std::timed_mutex mutex;  // Guards `state.filter`, `state_file` and the flag.
  bool are_all_keys_printed = true;
  const auto save_state = [&] {
    const std::unique_lock lock(mutex, kWriteTimeout);
    if (!lock || !are_all_keys_printed) return;
    writer.get_file().sync();
    save_filter(state.filter, state_file);
  };
  {
    const TerminationHandler handler(save_state);
    print_new_records(arguments.input, state, writer, [&](const auto& process_batch) {
      const std::scoped_lock lock(mutex);
      are_all_keys_printed = false;
      process_batch();
      are_all_keys_printed = true;
    });
  }
  save_state();
}

}  // namespace

int run_dedup(const Arguments& arguments) {
  RecordWriter writer(arguments.input);
  if (arguments.filter_path.empty()) {
    DedupState state = create_state(arguments);
    print_new_records(arguments.input, state, writer,
                      [](const auto& process_batch) { process_batch(); });
  } else {
    dedup_with_state_file(arguments, writer);
  }
  return kExitSuccess;
}

}  // namespace cli
