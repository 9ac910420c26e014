#pragma once

#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <format>
#include <string_view>
#include <tuple>

namespace cli {

// A status line on standard error, if that is a terminal. It first appears after one interval,
// and once the count has reached `min_count`.
class Progress {
 public:
  static constexpr std::uint64_t kNever = UINT64_MAX;

  explicit Progress(std::string_view label, std::uint64_t min_count = 0)
      : label_(label), min_count_(isatty(STDERR_FILENO) != 0 ? min_count : kNever) {}
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() {
    if (is_visible_) std::ignore = std::fputs("\033[K", stderr);
  }

  // `total_count` is 0 if it is unknown. The cursor returns to the start of the line, so that a
  // warning overwrites the status.
  void show_count(std::uint64_t count, std::uint64_t total_count = 0) {
    if (count < min_count_ || Clock::now() < next_refresh_) return;
    next_refresh_ = Clock::now() + kRefreshInterval;
    is_visible_ = true;
    const std::string total =
        total_count == 0 ? "" : std::format(" of {} ({}%)", total_count, 100 * count / total_count);
    std::ignore = std::fputs(std::format("\033[K{}: {}{}\r", label_, count, total).c_str(), stderr);
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds kRefreshInterval{250};

  std::string_view label_;
  std::uint64_t min_count_;
  bool is_visible_ = false;
  Clock::time_point next_refresh_ = Clock::now() + kRefreshInterval;
};

}  // namespace cli
