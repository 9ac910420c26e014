// Not public: a borrowed callable, as C++26's std::function_ref is.
#pragma once

#include <concepts>
#include <utility>

#include "bloomline/detail/cpp_standard.hpp"

namespace bloomline::detail {

template <class Signature>
class FunctionRef;

template <class Result, class... Arguments>
class FunctionRef<Result(Arguments...)> {
 public:
  template <class Callable>
    requires(!std::same_as<Callable, FunctionRef> && std::invocable<const Callable&, Arguments...>)
  FunctionRef(const Callable& callable) noexcept
      : callable_(&callable), invoke_([](const void* erased, Arguments... arguments) -> Result {
          return (*static_cast<const Callable*>(erased))(std::forward<Arguments>(arguments)...);
        }) {}

  Result operator()(Arguments... arguments) const {
    return invoke_(callable_, std::forward<Arguments>(arguments)...);
  }

 private:
  const void* callable_;
  Result (*invoke_)(const void*, Arguments...);
};

}  // namespace bloomline::detail
