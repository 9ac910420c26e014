// Each function adds one part of the API to the extension module.
#pragma once

#include "interpreter.hpp"

namespace bloomline::python {

void bind_filters(nb::module_& module);
void bind_builder(nb::module_& module);
void bind_runtime_filter(nb::module_& module);
void bind_index(nb::module_& module);
void bind_parquet(nb::module_& module);

// Gives the public functions and methods that are bound so far their signatures.
void add_signatures(nb::module_& module);

}  // namespace bloomline::python
