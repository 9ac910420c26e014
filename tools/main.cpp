// The bloomline command. docs/command.md is its manual. A directory depends only on those below it:
//
//   commands/  the command line, and a file for each subcommand
//   filters/   loading and saving filters, and the rules that the subcommands share
//   output/    atomic file replacement, and printing records
//   input/     from paths to batches of hashed keys
//   system/    file descriptors, locks, signals, errors and progress
#include <clocale>
#include <csignal>

#include "commands/command_line.hpp"
#include "commands/commands.hpp"
#include "system/error.hpp"
#include "system/file.hpp"

int main(int argc, char** argv) {
  cli::reserve_standard_descriptors();
  // A write past the file size limit then fails with an error, as on a full disk.
  std::ignore = std::signal(SIGXFSZ, SIG_IGN);
  // libarchive converts member names to the locale's encoding, and loses those that it cannot.
  std::ignore = std::setlocale(LC_CTYPE, "C.UTF-8");  // NOLINT(concurrency-mt-unsafe)
  try {
    return cli::run_command_line(argc, argv);
  } catch (const std::bad_alloc&) {
    cli::print_message("out of memory");
  } catch (const std::exception& error) {
    cli::print_message(error.what());
  }
  return cli::kExitError;
}
