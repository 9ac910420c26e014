// The JSON form of the results, which publish/results.py reads.
#include <cmath>
#include <fstream>
#include <nlohmann/json.hpp>
#include <system_error>

#include "harness/report.hpp"

namespace bench {
namespace {

using Json = nlohmann::ordered_json;

Json convert_row(const Row& row) {
  Json json = {{"name", row.name}, {"time", Json::object()}};
  if (!std::isnan(row.bits_per_key)) json["bits_per_key"] = row.bits_per_key;
  if (!std::isnan(row.fpr)) json["fpr"] = row.fpr;
  if (!std::isnan(row.model_fpr)) json["model_fpr"] = row.model_fpr;
  for (const Metric& metric : row.metrics) json["metrics"][metric.column] = metric.value;
  for (const Cell& cell : row.cells) json["time"][cell.column] = row.get_value(cell.column);
  return json;
}

Json convert_comparison(const Comparison& comparison) {
  Json json = {{"suite", comparison.suite},
               {"title", comparison.title},
               {"unit", comparison.unit},
               {"working_set_bytes", comparison.working_set_bytes},
               {"baseline", comparison.baseline_row},
               {"rows", Json::array()}};
  for (const Row& row : comparison.rows) json["rows"].push_back(convert_row(row));
  return json;
}

}  // namespace

void write_json(const std::string& path, const RunContext& context,
                std::span<const Comparison> comparisons) {
  Json json = {{"bloomline", context.version}, {"target", context.target},
               {"cpu", context.cpu},           {"caches", context.caches},
               {"compiler", context.compiler}, {"complete_suites", context.complete_suites}};
  for (const PeerInfo& peer : context.peers) {
    json["peers"][peer.name] = peer.version.empty() ? Json() : Json(peer.version);
  }
  for (const Comparison& comparison : comparisons) {
    json["comparisons"].push_back(convert_comparison(comparison));
  }
  std::ofstream file(path);
  // A title may hold a file name that is not UTF-8.
  file << json.dump(1, ' ', false, Json::error_handler_t::replace) << '\n';
  if (!file.flush()) throw std::system_error(errno, std::generic_category(), "--json " + path);
}

}  // namespace bench
