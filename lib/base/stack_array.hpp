// Stack buffers that are sized by the batch, so that a short batch fits the stack of a fiber.
#pragma once

#include <type_traits>

// Returns uninitialized memory for `count` elements of type T, aligned to a cache line. The caller
// bounds `count`. The memory is valid in the enclosing block, but may be released only when the
// function returns, so this must not be evaluated in a loop.
#define BLOOMLINE_STACK_ARRAY(T, count) \
  static_cast<std::add_pointer_t<T>>(__builtin_alloca_with_align(sizeof(T) * (count), 512))
