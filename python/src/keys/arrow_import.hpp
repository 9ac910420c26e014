// The arrays of an object that has the Arrow PyCapsule interface.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "bloomline/column.hpp"
#include "interpreter.hpp"

namespace bloomline::python {

// One array of the exporter: a flat array, or the fields of a struct, as in a table.
struct ArrowChunk {
  std::vector<Column> columns;
  std::optional<Column> struct_rows;  // If the struct itself has null rows, it has the same ones.
};

// Owns the imported arrays, whose memory the columns borrow.
class ArrowImport {
 public:
  // Of a stream, each call of read_chunks takes as many arrays as have `part_size` rows.
  ArrowImport(nb::handle exporter, std::size_t part_size, const char* call);

  // Releases the arrays of the previous call, and returns the next ones that have rows, or none at
  // the end. Raises TypeError for a type that is no key.
  std::vector<ArrowChunk> read_chunks();

 private:
  // A struct of the C data interface, which is released with this object.
  template <class Struct>
  struct Owned : Struct {
    explicit Owned(const Struct& contents = {}) : Struct(contents) {}
    Owned(Owned&& other) noexcept : Struct(std::exchange<Struct>(other, {})) {}
    Owned& operator=(Owned&&) = delete;
    ~Owned() {
      if (this->release != nullptr) this->release(this);
    }
  };

  void read_stream();

  std::size_t part_size_;
  const char* call_;
  nb::object stream_capsule_;  // It releases the stream, which the arrays may outlive.
  bool has_read_ = false;
  Owned<ArrowSchema> schema_;
  std::vector<Owned<ArrowArray>> arrays_;
};

}  // namespace bloomline::python
