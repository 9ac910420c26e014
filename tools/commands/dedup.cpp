#include "commands/commands.hpp"
#include "filters/key_format.hpp"
#include "filters/sizing.hpp"
#include "filters/stored_filter.hpp"
#include "input/pipeline.hpp"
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
  KeyFormat key_format = apply_default_key_kind(arguments.key_format);
  const bloomline::Options options = store_key_format(key_format, arguments.filter_options);
  if (!arguments.fpr) {
    // These are no errors, because the output is at least as exact as they ask for.
    if (arguments.key_count) print_warning("--count has no effect without --fpr");
    if (options.seed != 0) print_warning("--seed changes no output without --fpr");
    key_format.tags_numbers = true;
    return {key_format, ExactSet(options)};
  }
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

}  // namespace

// Invariant: the state file has only keys whose records were printed. After an error it is
// unchanged, so a rerun prints the lines again.
int run_dedup(const Arguments& arguments) {
  InputOptions input = arguments.input;
  input.is_interactive = true;
  input.prints_records = true;
  input.empty_keys = input.column ? EmptyKeys::null : EmptyKeys::keep;
  RecordWriter writer(input);

  std::optional<OutputFile> state_file;
  if (!arguments.filter_path.empty()) {
    state_file.emplace(arguments.filter_path).require_regular_file();
    if (state_file->is_same_file_as(writer.get_file())) {
      throw_error("--state {} is also standard output", arguments.filter_path);
    }
    state_file->acquire_lock();
  }
  DedupState state =
      state_file && state_file->has_contents() ? load_state(arguments) : create_state(arguments);
  const auto save_state = [&] {
    if (!state_file) return;
    writer.get_file().sync();
    std::visit([&](const auto& keys) { save_filter(keys, *state_file); }, state.seen_keys);
  };

  // A signal waits for the current batch or the last save, and then saves exactly the printed keys.
  // With a pipe it does neither, because it may also end the reader that has taken those lines.
  const bool saves_on_signal = state_file && !writer.get_file().is_pipe();
  bool may_save = true;  // Guarded by TerminationLock, as `state` is.
  const auto run_critical_section = [&](const auto& operation) {
    std::optional<TerminationLock> lock;
    if (saves_on_signal) lock.emplace();
    may_save = false;  // It stays false if the operation throws.
    operation();
    may_save = true;
  };
  std::optional<TerminationAction> action;
  if (saves_on_signal) {
    action.emplace([&] {
      if (may_save) save_state();
    });
  }

  ResultBitmap bitmap;
  const auto print_new_records = [&](const KeyBatch& batch) {
    const auto add_batch = [&](auto& keys) {
      grow_filter(keys,
                  [&] { keys.check_and_add_batch(batch.to_column(), bitmap.resize_for(batch)); });
    };
    run_critical_section([&] {
      std::visit(add_batch, state.seen_keys);
      writer.write_records(batch, bitmap, false);
    });
    return true;
  };
  read_key_batches(input, state.key_format,
                   Progress("Reading lines", writer.get_min_progress_count()), print_new_records);
  run_critical_section([&] {
    action.reset();
    save_state();
  });
  return kExitSuccess;
}

}  // namespace cli
