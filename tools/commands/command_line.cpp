// The options and the help text of every subcommand.
#include "commands/command_line.hpp"

#include <CLI/CLI.hpp>
#include <bloomline/target.hpp>
#include <cmath>
#include <format>
#include <iostream>
#include <sstream>

#include "commands/commands.hpp"
#include "input/numbers.hpp"
#include "system/error.hpp"
#include "system/file.hpp"

namespace cli {
namespace {

// CLI11's own conversion reads 010 as octal, and wraps -1.
std::optional<std::uint64_t> parse_uint64(std::string_view text) {
  if (const std::optional integer = parse_number<std::uint64_t>(text)) return integer;
  const double real = parse_number<double>(text).value_or(-1);
  if (real < 0 || real >= 0x1p64 || real != std::floor(real)) return std::nullopt;
  return static_cast<std::uint64_t>(real);
}

std::optional<double> parse_probability(std::string_view text) {
  const std::optional value = parse_number<double>(text);
  return value && *value >= 0 && *value <= 1 ? value : std::nullopt;
}

std::optional<double> parse_fpr(std::string_view text) {
  const std::optional value = parse_probability(text);
  return value != 0.0 && value != 1.0 ? value : std::nullopt;
}

std::optional<char> parse_character(std::string_view text) {
  if (text.size() != 1 || text.find_first_of("\"\r\n") == 0) return std::nullopt;
  return text[0];
}

std::optional<char> parse_delimiter(std::string_view text) {
  if (text == "whitespace") return kWhitespaceDelimiter;
  return text == "tab" || text == "\\t" ? '\t' : parse_character(text);
}

std::optional<bloomline::KeyKind> parse_key_kind(std::string_view text) {
  if (text == "text") return bloomline::KeyKind::text;
  if (text == "numbers") return bloomline::KeyKind::numbers;
  return std::nullopt;
}

std::optional<bloomline::Layout> parse_layout(std::string_view text) {
  std::string name(text);
  std::ranges::replace(name, '-', '_');
  const auto* const match = std::ranges::find(kLayoutNames, name);
  if (match == kLayoutNames.end()) return std::nullopt;
  return static_cast<bloomline::Layout>(match - kLayoutNames.begin());
}

std::optional<std::string> parse_non_empty(std::string_view text) {
  return text.empty() ? std::nullopt : std::optional(std::string(text));
}

// The type of an option's value.
template <class Value>
struct ValueType {
  const char* name;
  std::optional<Value> (*parse)(std::string_view);
  const char* expected;
};

constexpr ValueType<std::uint64_t> kCount{"N", parse_uint64,
                                          "a whole number from 0 to 2^64 - 1, such as 5000 or 2e9"};
constexpr ValueType<double> kProbability{"P", parse_probability,
                                         "a probability from 0 to 1, such as 0.01 for 1%"};
constexpr ValueType<double> kFpr{"P", parse_fpr, "a probability in (0, 1), such as 0.01 for 1%"};
constexpr ValueType<char> kDelimiter{
    "CHAR", parse_delimiter, "tab, whitespace, or one byte other than a quote or a line end"};
constexpr ValueType<char> kCommentMarker{"CHAR", parse_character,
                                         "one byte other than a quote or a line end"};
constexpr ValueType<bloomline::KeyKind> kKeyKind{"KIND", parse_key_kind, "text or numbers"};
constexpr ValueType<bloomline::Layout> kLayout{"NAME", parse_layout,
                                               "cache_line or register_blocked"};
constexpr ValueType<std::string> kName{"NAME", parse_non_empty, "a name"};
constexpr ValueType<std::string> kFilterPath{"FILTER", parse_non_empty, "a path"};

template <class Value>
CLI::Option* add_option(CLI::App& command, const std::string& names, const ValueType<Value>& type,
                        auto& destination, const std::string& help) {
  const auto set_value = [&type, &destination,
                          name = names.substr(names.rfind(',') + 1)](const std::string& text) {
    const std::optional value = type.parse(text);
    if (!value) {
      throw CLI::ValidationError(name, std::format("expected {}, got {:?}", type.expected, text));
    }
    destination = Value{*value};
  };
  return command.add_option_function<std::string>(names, set_value, help)->type_name(type.name);
}

// Declare it after FILTER, because positional arguments are assigned in order.
void add_input_options(CLI::App& command, Arguments& arguments) {
  InputOptions& input = arguments.input;
  KeyFormat& format = arguments.key_format;
  command.add_option("FILE", input.paths,
                     "One key per line, optionally compressed or archived; none or - is standard "
                     "input");

  command.option_defaults()->group("Keys (a filter stores these)");
  add_option(command, "--keys", kKeyKind, format.kind, "text (the default) or numbers");
  command.add_flag("-i,--ignore-case", format.ignores_case, "Apply Unicode case folding");
  command.add_flag("--trim", format.trims, "Remove leading and trailing whitespace");

  command.option_defaults()->group("Input");
  add_option(command, "--encoding", kName, input.encoding,
             "A name from `iconv -l`, or bytes to take lines as they are; by default UTF-8, or "
             "UTF-16 with a BOM");
  CLI::Option* const nul_separated = command.add_flag("-z,--null-data", input.is_nul_separated,
                                                      "Input and output records end in NUL");
  add_option(command, "--skip-lines", kCount, input.skipped_line_count,
             "Skip the first N lines of each input, such as a title");
  add_option(command, "--comment", kCommentMarker, input.comment_marker,
             "Ignore comments that start with this character");
  CLI::Option* const column =
      add_option(command, "--column", kName, input.column,
                 "Read a table, whose key is the column with this name or 1-based number")
          ->excludes(nul_separated);
  add_option(command, "--delimiter", kDelimiter, input.delimiter,
             "A byte, tab, or whitespace for runs of spaces and tabs; by default comma, semicolon, "
             "tab or bar is detected")
      ->needs(column);
  command.add_flag("--header", input.has_header, "With a column number: the table has a header")
      ->needs(column);
  CLI::Option* const no_quotes =
      command.add_flag("--no-quotes", input.ignores_quotes, "Quotes are ordinary characters")
          ->needs(column);
  command
      .add_flag("--quotes", input.allows_multiline_fields,
                "A quoted field may span lines, also if the delimiter is not a comma or semicolon")
      ->needs(column)
      ->excludes(no_quotes);
  command
      .add_flag("--lines", input.forces_lines, "Take whole lines of a .csv or .tsv file as keys")
      ->excludes(column);
}

void add_sizing_options(CLI::App& command, Arguments& arguments) {
  add_option(command, "--fpr", kFpr, arguments.fpr,
             std::format("The false positive rate; {} by default", kDefaultFpr));
  add_option(command, "--layout", kLayout, arguments.filter_options.layout,
             "cache_line (the default), or register_blocked, which is faster and larger");
}

void add_output_options(CLI::App& command, Arguments& arguments, const std::string& force_help) {
  add_option(command, "-o,--output", kFilterPath, arguments.filter_path,
             "The filter to write or replace; - is standard output")
      ->required();
  command.add_flag("-f,--force", arguments.is_forced, force_help);
}

void add_fpr_limit_option(CLI::App& command, Arguments& arguments) {
  add_option(command, "--fpr", kProbability, arguments.fpr,
             "Fail for a result above this false positive rate; by default twice the rate that the "
             "filter was sized for");
}

void declare_build(CLI::App& command, Arguments& arguments) {
  add_output_options(command, arguments,
                     "Replace a file that is not a filter, or a populated filter by an empty one");
  add_sizing_options(command, arguments);
  add_option(command, "-n,--count", kCount, arguments.key_count,
             "Size for this many distinct keys, and use no temporary space");
  command.add_flag("--scalable", arguments.is_scalable, "Make a filter that `add` can grow");
  add_option(command, "--seed", kCount, arguments.filter_options.seed,
             "Changes which absent keys are false positives");
  add_input_options(command, arguments);
  command.footer(
      "Examples:\n"
      "  bloomline build --fpr 0.0001 -o weak.bloom passwords.txt.gz\n"
      "  bloomline build --column email --ignore-case --trim -o users.bloom users.csv\n"
      "  seq 1000000 | bloomline build --keys numbers -o ids.bloom");
}

void declare_add(CLI::App& command, Arguments& arguments) {
  command.add_option("FILTER", arguments.filter_path, "The filter to update")->required();
  add_fpr_limit_option(command, arguments);
  add_input_options(command, arguments);
  command.footer(
      "The update is atomic, and concurrent updates lose no key.\n\n"
      "Example:\n"
      "  bloomline build --scalable -o seen.bloom monday.txt\n"
      "  bloomline add seen.bloom tuesday.txt");
}

void declare_check(CLI::App& command, Arguments& arguments) {
  command.add_option("FILTER", arguments.filter_path, "The filter")->required();
  command.add_flag("-v,--invert-match", arguments.inverts_match,
                   "Select the lines that are definitely absent");
  command.add_flag("-c,--count", arguments.prints_count, "Print only the number of selected lines");
  command.add_flag("-q,--quiet", arguments.is_quiet,
                   "Print nothing, and stop at the first selected line");
  add_input_options(command, arguments);
  command.footer(
      "Exits with 0 if a line was selected, 1 if none was, and 2 on an error.\n\n"
      "Examples:\n"
      "  bloomline check bad-urls.bloom visited.txt\n"
      "  echo alice | bloomline check -q taken.bloom || echo free");
}

void declare_dedup(CLI::App& command, Arguments& arguments) {
  add_option(command, "--fpr", kFpr, arguments.fpr,
             "Use a Bloom filter, which may drop this fraction of the distinct lines");
  add_option(command, "--state", kFilterPath, arguments.filter_path,
             "Record the printed lines in this file, which is created if it is missing");
  add_option(command, "-n,--count", kCount, arguments.key_count,
             "With --fpr: the expected number of distinct lines, which saves time and memory");
  add_option(command, "--seed", kCount, arguments.filter_options.seed,
             "With --fpr: changes which lines are dropped");
  add_input_options(command, arguments);
  command.footer(
      "A repeat is never printed. By default it keeps a 64-bit hash of each distinct line, in "
      "about\n14 bytes. --fpr takes less memory, but a false positive drops a line that is new.\n\n"
      "Examples:\n"
      "  bloomline dedup urls.txt.zst > unique.txt\n"
      "  bloomline dedup --state seen.bloom today.txt > new.txt");
}

void declare_merge(CLI::App& command, Arguments& arguments) {
  add_output_options(command, arguments, "Replace a file that is not a filter");
  add_fpr_limit_option(command, arguments);
  command.add_option("FILTER", arguments.part_paths, "The filters")->required();
  command.footer(
      "Size each part for the keys of all parts together.\n\n"
      "Example:\n"
      "  bloomline build --count 2e6 -o a.bloom a.txt\n"
      "  bloomline build --count 2e6 -o b.bloom b.txt\n"
      "  bloomline merge -o all.bloom a.bloom b.bloom");
}

void declare_info(CLI::App& command, Arguments& arguments) {
  command.add_option("FILTER", arguments.filter_path, "The filter")->required();
  command.add_flag("--json", arguments.prints_json, "Print JSON");
  command.footer("Example:\n  bloomline info --json weak.bloom");
}

void declare_size(CLI::App& command, Arguments& arguments) {
  add_option(command, "-n,--count,KEYS", kCount, arguments.key_count, "The number of keys")
      ->required();
  add_sizing_options(command, arguments);
  command.add_flag("--json", arguments.prints_json, "Print JSON");
  command.footer("Example:\n  bloomline size 1e9 --fpr 0.001");
}

struct Subcommand {
  const char* name;
  const char* summary;
  void (*declare_options)(CLI::App&, Arguments&);
  int (*run)(const Arguments&);
};

constexpr std::array<Subcommand, 7> kSubcommands = {{
    {"build", "Make a filter from a list", declare_build, run_build},
    {"add", "Add keys to a stored filter", declare_add, run_add},
    {"check", "Print the lines that may be present", declare_check, run_check},
    {"dedup", "Print each line the first time it is seen", declare_dedup, run_dedup},
    {"merge", "Write the union of filters", declare_merge, run_merge},
    {"info", "Verify and describe a filter", declare_info, run_info},
    {"size", "Print the memory for a number of keys at an FPR", declare_size, run_size},
}};

}  // namespace

int run_command_line(int argc, char** argv) {
  Arguments arguments;
  CLI::App app("Builds Bloom filters from lists, and checks lines against them.", "bloomline");
  app.set_version_flag("--version", std::format("bloomline {}", bloomline::version()));
  app.require_subcommand(0, 1);
  app.footer(
      "Examples:\n"
      "  bloomline build -o words.bloom /usr/share/dict/words\n"
      "  echo speling | bloomline check -v words.bloom\n"
      "  bloomline check --help");
  for (const Subcommand& subcommand : kSubcommands) {
    subcommand.declare_options(*app.add_subcommand(subcommand.name, subcommand.summary), arguments);
  }

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    // std::cout would not report a failed write.
    std::ostringstream help_text;
    if (app.exit(error, help_text) != 0) return kExitError;
    File::open_standard_output().write_fully(help_text.view());
    return kExitSuccess;
  }
  if (arguments.input.allows_multiline_fields &&
      arguments.input.delimiter == kWhitespaceDelimiter) {
    throw_error("--delimiter whitespace has no quoting; use --quotes with --delimiter ' '");
  }
  if (arguments.input.paths.empty()) arguments.input.paths = {"-"};
  for (const Subcommand& subcommand : kSubcommands) {
    if (app.got_subcommand(subcommand.name)) return subcommand.run(arguments);
  }
  std::cerr << app.help();
  return kExitError;
}

}  // namespace cli
