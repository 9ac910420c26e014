// The warning for a batch that takes a filter of fixed size past its capacity.
#pragma once

#include <algorithm>

#include "keys/key_batch.hpp"

namespace bloomline::python {

// Call it after the current part of `batch` was added. A test of the capacity takes microseconds,
// so there is one for each sixteenth of the capacity that is added, and fewer for a tiny filter.
template <class Self>
void warn_if_over_capacity(Self& self, const KeyBatch& batch) {
  if constexpr (Self::kHasView) {
    constexpr std::uint64_t kMaxBackoffKeyCount = 65536;
    self.batch_key_count += batch.size();
    if (self.batch_key_count < self.next_capacity_test) return;
    const auto [target, is_over_capacity] = self.read([](const auto& filter) {
      return std::pair(filter.get_sizing_target().value_or(SizingTarget{}),
                       filter.is_over_capacity());
    });
    // While this thread waited for the filter, another may have warned.
    if (self.next_capacity_test == UINT64_MAX) return;
    const std::uint64_t interval =
        std::max(target.key_count / 16, std::min(self.batch_key_count / 16, kMaxBackoffKeyCount));
    self.next_capacity_test = is_over_capacity ? UINT64_MAX : self.batch_key_count + interval;
    if (!is_over_capacity) return;
    const nb::str message =
        nb::str(
            "{}: the filter was sized for {} keys at an FPR of {:g}, and now has so many more that "
            "its FPR is over twice that; size it for more keys, or use a FilterBuilder or a "
            "ScalableFilter")
            .format(batch.get_context().call, target.key_count, target.fpr);
    if (PyErr_WarnEx(PyExc_RuntimeWarning, message.c_str(), 1) != 0) throw nb::python_error();
  }
}

}  // namespace bloomline::python
