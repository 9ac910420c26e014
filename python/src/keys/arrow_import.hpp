// The arrays of an object that has the Arrow PyCapsule interface.
#pragma once

#include <vector>

#include "bloomline/column.hpp"
#include "interpreter.hpp"

namespace bloomline::python {

// One array of the exporter: a flat array, or the fields of a struct, as in a table.
struct ArrowChunk {
  std::vector<Column> columns;
  Bytes struct_validity;  // Empty unless the struct itself has null rows.
  std::size_t validity_offset = 0;
};

// Owns the imported arrays, whose memory the columns borrow.
class ArrowImport {
 public:
  ArrowImport() = default;
  ArrowImport(const ArrowImport&) = delete;
  ArrowImport& operator=(const ArrowImport&) = delete;
  ~ArrowImport();

  // Imports `exporter`. A stream is read to its end. Raises TypeError for a type that is no key.
  std::vector<ArrowChunk> import_chunks(nb::handle exporter, const char* call);

 private:
  void import_array(nb::handle exporter);
  void import_stream(nb::handle exporter, const char* call);

  ArrowSchema schema_{};
  std::vector<ArrowArray> arrays_;
};

}  // namespace bloomline::python
