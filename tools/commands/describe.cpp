// `info` and `size`, which print the same properties as text or as JSON.
#include <bit>
#include <cmath>
#include <nlohmann/json.hpp>

#include "commands/commands.hpp"
#include "filters/key_format.hpp"
#include "filters/sizing.hpp"
#include "filters/stored_filter.hpp"
#include "system/error.hpp"

namespace cli {
namespace {

using Properties = nlohmann::ordered_json;

std::string format_value(const std::string& name, const Properties& value) {
  if (value.is_null()) return "unknown";
  if (value.is_string()) return value.get<std::string>();
  if (value.is_number_float()) return std::format("{:.4g}", value.get<double>());
  if (!name.ends_with("_bytes") || value < 1024) return value.dump();
  const auto byte_count = value.get<std::uint64_t>();
  const int unit = (std::bit_width(byte_count) - 1) / 10;
  return std::format("{} ({:.1f} {}iB)", byte_count, std::ldexp(byte_count, -10 * unit),
                     " KMGTPE"[unit]);
}

void print_properties(const Properties& properties, bool prints_json) {
  std::string text;
  if (prints_json) {
    text = properties.dump(2) + '\n';
  } else {
    for (const auto& [name, value] : properties.items()) {
      text += std::format("{:<16}{}\n", name, format_value(name, value));
    }
  }
  File::open_standard_output().write_fully(text);
}

}  // namespace

int run_info(const Arguments& arguments) {
  const StoredFilter stored = load_filter(arguments.filter_path);
  const bloomline::StoredInfo& info = stored.info;
  const std::optional target = info.sizing_target;
  Properties properties = {
      {"format_version", info.format_version},
      {"kind", get_kind_name(info.kind)},
      {"layout", kLayoutNames[std::to_underlying(info.shape.layout)]},
      {"key_kind", get_key_kind_name(info.key_kind)},
      {"ignore_case", info.key_normalization.ignore_case},
      {"trim", info.key_normalization.trim},
      {"size_bytes", info.shape.size_bytes},
      {"seed", info.seed},
      {"target_keys", target ? Properties(target->key_count) : Properties()},
      {"target_fpr", target ? Properties(target->fpr) : Properties()},
  };
  std::visit(
      [&](const auto& filter) {
        properties["estimated_keys"] = filter.estimate_count();
        properties["estimated_fpr"] = filter.estimate_fpr();
        properties["over_capacity"] = false;
        if constexpr (requires { filter.get_stage_count(); }) {
          properties["stages"] = filter.get_stage_count();
        } else if constexpr (requires { filter.k(); }) {
          properties["over_capacity"] = filter.is_over_capacity();
          properties["k"] = filter.k();
        } else {
          properties.erase("layout");
        }
      },
      stored.filter);
  print_properties(properties, arguments.prints_json);
  return kExitSuccess;
}

int run_size(const Arguments& arguments) {
  const std::uint64_t key_count = arguments.key_count.value_or(0);
  const bloomline::Shape shape =
      choose_shape(key_count, arguments.fpr.value_or(kDefaultFpr), arguments.filter_options);
  Properties properties = {{"keys", key_count},
                           {"size_bytes", shape.size_bytes},
                           {"k", shape.k},
                           {"model_fpr", bloomline::Filter::model_fpr(shape, key_count)}};
  if (key_count != 0) {
    properties["bits_per_key"] =
        8.0 * static_cast<double>(shape.size_bytes) / static_cast<double>(key_count);
  }
  print_properties(properties, arguments.prints_json);
  return kExitSuccess;
}

}  // namespace cli
