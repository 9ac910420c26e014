// What happens before SIGHUP, SIGINT, SIGPIPE, SIGQUIT or SIGTERM terminates the process.
#pragma once

#include <functional>
#include <optional>
#include <string>

namespace cli {

// A critical section that a termination signal waits for. Once a signal has arrived, no new one
// starts: the constructor blocks until the process ends. Locks of one thread may nest.
class TerminationLock {
 public:
  TerminationLock();
  TerminationLock(const TerminationLock&) = delete;
  TerminationLock& operator=(const TerminationLock&) = delete;
  ~TerminationLock();
};

// While it exists, a termination signal runs `callback` on an ordinary thread, under a
// TerminationLock. Actions run, and must be destroyed, in the reverse order of their construction.
class TerminationAction {
 public:
  explicit TerminationAction(std::function<void()> callback);
  TerminationAction(const TerminationAction&) = delete;
  TerminationAction& operator=(const TerminationAction&) = delete;
  ~TerminationAction();

 private:
  static void run_actions_on_signal();

  std::function<void()> callback_;
  const TerminationAction* previous_ = nullptr;
};

// Unlinks a path once: at the end of its scope, or on a termination signal.
class UnlinkGuard {
 public:
  explicit UnlinkGuard(std::string path);
  UnlinkGuard(const UnlinkGuard&) = delete;
  UnlinkGuard& operator=(const UnlinkGuard&) = delete;
  ~UnlinkGuard();

 private:
  std::string path_;
  std::optional<TerminationAction> action_;
};

}  // namespace cli
