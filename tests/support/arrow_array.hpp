// Describes arrays in the Arrow C data interface, as a producer would.
#pragma once

#include <bloomline/column.hpp>
#include <deque>
#include <string>
#include <vector>

namespace test {

// A schema and its array. The members are public so that tests can corrupt them.
struct ArrowNode {
  ArrowSchema schema{};
  ArrowArray array{};
  std::string format;
  std::vector<const void*> buffers;
  std::array<ArrowSchema*, 2> child_schemas{};
  std::array<ArrowArray*, 2> child_arrays{};

  [[nodiscard]] bloomline::Column to_column() const {
    return bloomline::Column::from_arrow(schema, array);
  }
};

// Owns nodes at stable addresses. The nodes borrow their buffers.
class ArrowProducer {
 public:
  // The first of `buffers` is the validity bitmap. With a bitmap, the null count is unknown.
  ArrowNode& make_array(std::string format, std::size_t length, std::vector<const void*> buffers,
                        std::size_t offset = 0) {
    ArrowNode& node = nodes_.emplace_back();
    node.format = std::move(format);
    node.buffers = std::move(buffers);
    node.schema.format = node.format.c_str();
    node.schema.flags = ARROW_FLAG_NULLABLE;
    node.schema.release = [](ArrowSchema* schema) { schema->release = nullptr; };
    node.array.length = static_cast<std::int64_t>(length);
    node.array.null_count = !node.buffers.empty() && node.buffers[0] != nullptr ? -1 : 0;
    if (node.format == "n") node.array.null_count = node.array.length;
    node.array.offset = static_cast<std::int64_t>(offset);
    node.array.n_buffers = static_cast<std::int64_t>(node.buffers.size());
    node.array.buffers = node.buffers.data();
    node.array.release = [](ArrowArray* array) { array->release = nullptr; };
    return node;
  }

  static ArrowNode& attach_dictionary(ArrowNode& indices, ArrowNode& values) {
    indices.schema.dictionary = &values.schema;
    indices.array.dictionary = &values.array;
    return indices;
  }

  ArrowNode& make_run_end_array(ArrowNode& run_ends, ArrowNode& values, std::size_t length,
                                std::size_t offset = 0) {
    ArrowNode& node = make_array("+r", length, {}, offset);
    node.child_schemas = {&run_ends.schema, &values.schema};
    node.child_arrays = {&run_ends.array, &values.array};
    node.schema.n_children = node.array.n_children = 2;
    node.schema.children = node.child_schemas.data();
    node.array.children = node.child_arrays.data();
    return node;
  }

 private:
  std::deque<ArrowNode> nodes_;
};

// A 16-byte string view, of Arrow or of DuckDB and Velox.
struct StringView {
  std::uint32_t size = 0;
  std::array<char, 12> payload{};
};

// `location` is the 8 bytes that follow the prefix of a string of more than 12 bytes. A shorter
// string overwrites only as much of it as it needs.
inline StringView make_string_view(std::string_view text, std::uint64_t location) {
  StringView view{.size = static_cast<std::uint32_t>(text.size())};
  std::memcpy(&view.payload[4], &location, sizeof location);
  text.copy(view.payload.data(), text.size() <= 12 ? 12 : 4);
  return view;
}

inline StringView make_arrow_view(std::string_view text, std::uint32_t buffer_index,
                                  std::uint32_t offset) {
  return make_string_view(text, std::uint64_t{offset} << 32 | buffer_index);
}

inline StringView make_pointer_view(std::string_view text) {
  return make_string_view(text, reinterpret_cast<std::uintptr_t>(text.data()));
}

}  // namespace test
