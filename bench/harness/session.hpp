// Times comparisons. The cells of one comparison run in random order, round after round, and each
// reports its median, so that noise from the machine affects them equally.
#pragma once

#include "harness/comparison.hpp"

namespace bench {

class Session {
 public:
  using Selector = std::function<bool(const std::string& title, std::size_t working_set_bytes)>;
  using Listener = std::function<void(const Comparison&)>;

  Session(int round_count, Selector is_selected, Listener on_result);

  void set_suite(const std::string& name) { suite_ = name; }

  // If the comparison is selected, builds it, times it and passes it to the listener.
  // `working_set_bytes` is the approximate memory that one cell accesses.
  void compare(const std::string& title, std::size_t working_set_bytes,
               const std::function<Comparison()>& build);

  // Runs `build(size_bytes)` for each of `sizes`, under the title "PREFIX, SIZE".
  void compare_sizes(std::string_view prefix, std::initializer_list<std::size_t> sizes,
                     const std::function<Comparison(std::size_t)>& build);

 private:
  int round_count_;
  Selector is_selected_;
  Listener on_result_;
  std::string suite_;
};

}  // namespace bench
