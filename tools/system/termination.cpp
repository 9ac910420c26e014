// The self-pipe technique: the handler only records the signal and wakes a thread, which runs the
// actions and raises the signal again. Invariant: no critical section starts after the handler.
#include "system/termination.hpp"

#include <unistd.h>

#include <array>
#include <atomic>
#include <cassert>
#include <csignal>
#include <mutex>
#include <thread>
#include <utility>

#include "system/error.hpp"

namespace cli {
namespace {

std::atomic<int> received_signal = 0;
std::array<int, 2> wakeup_pipe = {-1, -1};

std::mutex termination_mutex;
thread_local int lock_depth = 0;
const TerminationAction* last_action = nullptr;  // Guarded by `termination_mutex`.

// Later signals are ignored, because `timeout` and systemd send two.
void record_signal(int signal_number) {
  // NOLINTNEXTLINE(bugprone-signal-handler,cert-msc54-cpp,cert-sig30-c): a lock-free atomic.
  if (int none = 0; received_signal.compare_exchange_strong(none, signal_number)) {
    std::ignore = write(wakeup_pipe[1], "", 1);
  }
}

void install_handlers() {
  for (const int signal_number : {SIGHUP, SIGINT, SIGPIPE, SIGQUIT, SIGTERM}) {
    // A signal that the parent ignores, as nohup does, stays ignored.
    if (std::signal(signal_number, record_signal) == SIG_IGN) {
      std::ignore = std::signal(signal_number, SIG_IGN);
    }
  }
}

}  // namespace

TerminationLock::TerminationLock() {
  if (lock_depth++ != 0) return;
  termination_mutex.lock();
  if (received_signal == 0) return;
  termination_mutex.unlock();
  while (true) pause();
}

TerminationLock::~TerminationLock() {
  if (--lock_depth == 0) termination_mutex.unlock();
}

TerminationAction::TerminationAction(std::function<void()> callback)
    : callback_(std::move(callback)) {
  const TerminationLock lock;
  if (wakeup_pipe[0] < 0) {
    require_success(pipe(wakeup_pipe.data()) == 0, "signal pipe");
    std::thread(run_actions_on_signal).detach();
    install_handlers();
  }
  previous_ = std::exchange(last_action, this);
}

TerminationAction::~TerminationAction() {
  const TerminationLock lock;
  assert(last_action == this);
  last_action = previous_;
}

void TerminationAction::run_actions_on_signal() {
  for (char byte = 0; read(wakeup_pipe[0], &byte, 1) != 1;) {
  }
  const std::scoped_lock lock(termination_mutex);
  lock_depth = 1;
  for (const TerminationAction* action = last_action; action != nullptr;
       action = action->previous_) {
    try {
      action->callback_();
    } catch (const std::exception& error) {
      print_message(error.what());
    }
  }
  std::ignore = std::signal(received_signal, SIG_DFL);
  std::ignore = std::raise(received_signal);
}

UnlinkGuard::UnlinkGuard(std::string path)
    : path_(std::move(path)), action_([this] { unlink(path_.c_str()); }) {}

UnlinkGuard::~UnlinkGuard() {
  const TerminationLock lock;
  unlink(path_.c_str());
  action_.reset();
}

}  // namespace cli
