// Stack buffers that are sized by the batch, so that a short batch fits the stack of a fiber.
#pragma once

// Returns uninitialized memory for `count` elements of type T, aligned to a cache line. The caller
// bounds `count`. The memory is valid in the enclosing block, but may be released only when the
// function returns, so this must not be evaluated in a loop.
// NOLINTBEGIN(bugprone-macro-parentheses): T is a type.
#define BLOOMLINE_STACK_ARRAY(T, count) \
  static_cast<T*>(__builtin_alloca_with_align(sizeof(T) * (count), 512))
// NOLINTEND(bugprone-macro-parentheses)
