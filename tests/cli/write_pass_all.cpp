// Stores Filter::pass_all(), which the command cannot make, in the file that argv[1] names.
#include <bloomline/filter.hpp>
#include <fstream>

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): an abort fails the test.
  if (argc != 2) return 2;
  std::ofstream file(argv[1], std::ios::binary);
  bloomline::Filter::pass_all().serialize(file);
}
