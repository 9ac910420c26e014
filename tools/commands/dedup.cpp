#include "commands/commands.hpp"
#include "filters/key_format.hpp"
#include "filters/sizing.hpp"
#include "filters/stored_filter.hpp"
#include "input/pipeline.hpp"
#include "output/progress.hpp"
#include "output/record_writer.hpp"
#include "system/error.hpp"
#include "system/termination.hpp"

namespace cli {
namespace {

using bloomline::ScalableFilter;

// A larger first stage means fewer stages to probe, but a larger state file for a small input.
constexpr std::uint64_t kDefaultInitialKeyCount = 100'000;

struct DedupState {
  KeyFormat key_format;
  std::variant<ExactSet, ScalableFilter> seen_keys;
};

DedupState create_state(const Arguments& arguments) {
  const KeyFormat key_format = apply_default_key_kind(arguments.key_format);
  const bloomline::Options options = store_key_format(key_format, arguments.filter_options);
  if (!arguments.fpr) return {key_format, ExactSet(options)};
  return {key_format, create_scalable_filter(arguments.key_count.value_or(kDefaultInitialKeyCount),
                                             *arguments.fpr, options)};
}

DedupState load_state(const Arguments& arguments) {
  const std::string& path = arguments.filter_path;
  StoredFilter stored = load_filter(path);
  const auto make_state = [&](auto& seen_keys) -> DedupState {
    return {resolve_key_format(arguments.key_format, stored.info, path), std::move(seen_keys)};
  };
  if (auto* const set = std::get_if<ExactSet>(&stored.filter)) return make_state(*set);

  // A filter of fixed size would drop more and more lines as it fills.
  auto* const filter = std::get_if<ScalableFilter>(&stored.filter);
  if (filter == nullptr) {
    throw_error("--state {} is a {} filter: expected one from dedup or from build --scalable", path,
                get_kind_name(stored.info.kind));
  }
  const std::optional target = filter->get_sizing_target();
  if (arguments.fpr && target && *arguments.fpr < target->fpr) {
    throw_error("--fpr is {}, but --state {} was created with --fpr {}", *arguments.fpr, path,
                target->fpr);
  }
  return make_state(*filter);
}

// Calls `guard_batch` with a function that adds one batch to the state and prints its new records.
void print_new_records(const InputOptions& options, DedupState& state, RecordWriter& writer,
                       const auto& guard_batch) {
  InputOptions input = options;
  input.is_interactive = true;
  input.prints_records = true;
  input.keeps_empty_lines = true;
  Progress progress;
  ResultBitmap bitmap;
  std::uint64_t record_count = 0;
  read_key_batches(input, state.key_format, [&](const KeyBatch& batch) {
    const auto add_batch = [&](auto& seen_keys) {
      grow_filter(seen_keys, [&] {
        seen_keys.check_and_add_batch(batch.to_column(), bitmap.resize_for(batch));
      });
    };
    guard_batch([&] {
      std::visit(add_batch, state.seen_keys);
      writer.write_records(batch, bitmap, false);
    });
    record_count += batch.records.size();
    if (writer.allows_progress(record_count)) progress.show_count("Reading lines", record_count);
    return true;
  });
}

// Invariant: the state file has only keys whose records were printed. After an error it is
// unchanged, so a rerun prints the lines again.
void dedup_with_state_file(const Arguments& arguments, RecordWriter& writer) {
  OutputFile state_file(arguments.filter_path);
  state_file.require_regular_file();
  if (state_file.is_same_file_as(writer.get_file())) {
    throw_error("--state {} is also standard output", arguments.filter_path);
  }
  state_file.acquire_lock();
  DedupState state = state_file.has_contents() ? load_state(arguments) : create_state(arguments);
  const auto save_state = [&] {
    writer.get_file().sync();
    std::visit([&](const auto& seen_keys) { save_filter(seen_keys, state_file); }, state.seen_keys);
  };

  // A signal may also terminate the reader of a pipe, and discard the lines that it has taken.
  if (writer.get_file().is_pipe()) {
    print_new_records(arguments.input, state, writer,
                      [](const auto& process_batch) { process_batch(); });
    save_state();
    return;
  }

  // A signal waits for the current batch or the last save, so the state has every printed key.
  bool saves_on_signal = true;  // Guarded by TerminationLock, as `state` is.
  const TerminationAction action([&] {
    if (saves_on_signal) save_state();
  });
  print_new_records(arguments.input, state, writer, [&](const auto& process_batch) {
    const TerminationLock lock;
    saves_on_signal = false;  // It stays false if the batch throws.
    process_batch();
    saves_on_signal = true;
  });
  const TerminationLock lock;
  saves_on_signal = false;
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
