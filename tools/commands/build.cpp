#include <cmath>

#include "commands/commands.hpp"
#include "filters/hash_spool.hpp"
#include "filters/key_format.hpp"
#include "filters/sizing.hpp"
#include "filters/stored_filter.hpp"
#include "input/input_files.hpp"
#include "input/pipeline.hpp"

namespace cli {
namespace {

using bloomline::Filter;

// A filter that starts smaller needs more stages, and each stage slows down every check.
constexpr std::uint64_t kMinScalableKeyCount = 1024;

// The line count, unless the input has enough repeats that the estimate is clearly lower. The
// padding of 5% is three standard errors of the estimate.
std::uint64_t choose_key_count(const HashSpool& spool) {
  const std::uint64_t padded_count = spool.estimate_distinct_count() * 21 / 20 + 1;
  const std::uint64_t line_count = spool.get_key_count();
  return padded_count < line_count - line_count / 10 ? padded_count : line_count;
}

class BuildCommand {
 public:
  explicit BuildCommand(const Arguments& arguments)
      : arguments_(arguments),
        key_format_(apply_default_key_kind(arguments.key_format)),
        options_(store_key_format(key_format_, arguments.filter_options)),
        fpr_(arguments.fpr.value_or(kDefaultFpr)),
        output_(arguments.filter_path) {
    // Report these errors before a long input is read.
    choose_shape(0, fpr_, options_);
    if (output_.has_contents()) {
      require_distinct_from_inputs(File::open_for_reading(output_.get_name()), arguments.input);
    }
    if (!arguments.is_forced) require_filter_or_empty(output_);
  }

  void build_and_save() {
    if (arguments_.key_count) {
      build_with_count(*arguments_.key_count);
    } else {
      build_from_spool();
    }
  }

 private:
  void build_with_count(std::uint64_t key_count) {
    if (arguments_.is_scalable) {
      auto filter = create_scalable_filter(key_count, fpr_, options_);
      save_result(filter, add_input(filter));
      return;
    }
    auto filter = create_filter(key_count, fpr_, options_);
    const std::uint64_t line_count = add_input(filter);
    if (is_undersized(filter, key_count, line_count)) {
      throw_error(
          "the input has {} keys, at least about {} of them distinct, but --count is {}, so the "
          "FPR would be {:.3g} instead of {}; raise or omit --count",
          line_count, std::min(line_count, filter.estimate_count()), key_count,
          filter.estimate_fpr(), fpr_);
    }
    save_result(filter, line_count);
  }

  void build_from_spool() {
    HashSpool spool(arguments_.input, key_format_, output_);
    const std::uint64_t line_count = spool.get_key_count();
    std::uint64_t key_count = choose_key_count(spool);
    if (arguments_.is_scalable) {
      auto filter =
          create_scalable_filter(std::max(key_count, kMinScalableKeyCount), fpr_, options_);
      spool.add_keys_to(filter);
      save_result(filter, line_count);
      return;
    }
    // The estimate can be too low, so verify the FPR unless the size covers every line.
    for (;; key_count = std::min(line_count, key_count + key_count / 4 + 1)) {
      auto filter = create_filter(key_count, fpr_, options_);
      spool.add_keys_to(filter);
      if (key_count == line_count || filter.estimate_fpr() <= fpr_) {
        save_result(filter, line_count);
        return;
      }
    }
  }

  // Returns the number of keys, with repeats.
  std::uint64_t add_input(auto& filter) const {
    const auto add_batch = [&](const KeyBatch& batch) {
      grow_filter(filter, [&] { filter.add_batch(batch.to_column()); });
      return true;
    };
    return read_key_batches(arguments_.input, key_format_, Progress("Adding keys"), add_batch);
  }

  // Lines may repeat, so the filter's own estimates decide. The margins cover their variance: the
  // standard deviation of estimate_count() is below the square root of the count.
  [[nodiscard]] bool is_undersized(const Filter& filter, std::uint64_t key_count,
                                   std::uint64_t line_count) const {
    if (line_count <= key_count || filter.estimate_fpr() <= std::min(1.05 * fpr_, 0.999)) {
      return false;
    }
    const auto count = static_cast<double>(key_count);
    return static_cast<double>(filter.estimate_count()) > 1.01 * count + 4 * std::sqrt(count);
  }

  void save_result(const auto& filter, std::uint64_t line_count) {
    output_.acquire_lock();
    // A producer that fails in a pipeline leaves an empty input, and its exit status is lost.
    if (line_count == 0 && !arguments_.is_forced && has_populated_output()) {
      throw_error("the input has no keys, but --output {} does; use --force to replace it",
                  output_.get_name());
    }
    save_filter(filter, output_);
    if (line_count == 0) print_warning("{}: the input had no keys", output_.get_name());
  }

  [[nodiscard]] bool has_populated_output() const {
    return output_.has_contents() &&
           std::visit([](const auto& filter) { return filter.estimate_fpr() > 0; },
                      load_filter(output_.get_name()).filter);
  }

  const Arguments& arguments_;
  KeyFormat key_format_;
  bloomline::Options options_;
  double fpr_;
  OutputFile output_;
};

}  // namespace

int run_build(const Arguments& arguments) {
  BuildCommand(arguments).build_and_save();
  return kExitSuccess;
}

}  // namespace cli
