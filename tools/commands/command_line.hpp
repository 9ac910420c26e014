#pragma once

namespace cli {

// Parses the arguments, runs the subcommand, and returns the exit status.
int run_command_line(int argc, char** argv);

}  // namespace cli
