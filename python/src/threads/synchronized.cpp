#include "threads/synchronized.hpp"

#include <algorithm>

namespace bloomline::python {

DetachedAccess::DetachedAccess(std::vector<LockRequest> requests) : requests_(std::move(requests)) {
  // One global order prevents deadlock. Of two requests for one lock, the exclusive one stays.
  std::ranges::sort(requests_, [](const LockRequest& left, const LockRequest& right) {
    return left.lock == right.lock ? left.is_exclusive && !right.is_exclusive
                                   : std::less()(left.lock, right.lock);
  });
  requests_.erase(std::ranges::unique(requests_, {}, &LockRequest::lock).begin(), requests_.end());

  for (const LockRequest& request : requests_) ++request.lock->detached_call_count;
  gil_release_.emplace();
  for (const auto& [lock, is_exclusive] : requests_) {
    const std::scoped_lock entry(lock->entry_mutex);
    is_exclusive ? lock->mutex.lock() : lock->mutex.lock_shared();
  }
}

DetachedAccess::~DetachedAccess() {
  for (const auto& [lock, is_exclusive] : requests_) {
    is_exclusive ? lock->mutex.unlock() : lock->mutex.unlock_shared();
  }
  gil_release_.reset();
  for (const LockRequest& request : requests_) --request.lock->detached_call_count;
}

}  // namespace bloomline::python
