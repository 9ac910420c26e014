// Not public: the set behind the command's `dedup`.
#pragma once

#include <memory>

#include "bloomline/column.hpp"
#include "bloomline/detail/format_calls.hpp"
#include "bloomline/stored_info.hpp"

namespace bloomline::detail {

// An exact set of the 64-bit hashes of keys, in 12 to 15 bytes for each from ten million keys on.
// The members have the contracts of Filter's, but a key checks present only if one with its hash
// was added. An add that throws std::bad_alloc has added a prefix of its rows. One that was moved
// from may only be assigned to or destroyed.
class BLOOMLINE_API ExactSet {
 public:
  // Fills its argument with the next stored bytes, or throws.
  using ByteReader = FunctionRef<void(std::span<std::byte>)>;

  // Uses the seed, key kind and key normalization of `options`.
  explicit ExactSet(const Options& options = {});
  ExactSet(ExactSet&& other) noexcept;
  ExactSet& operator=(ExactSet&& other) noexcept;
  ~ExactSet();

  // Reads a stored set of `serialized_size` bytes, header included, in pieces of at most 64 KiB.
  // `applied` and the errors are those of FilterView::open.
  [[nodiscard]] static ExactSet deserialize_from(ByteReader read, std::uint64_t serialized_size,
                                                 KeyNormalization applied = {});

  void add_batch(const Column& keys);
  std::size_t check_and_add_batch(const Column& keys, std::span<std::uint8_t> bitmap);
  // NOLINTNEXTLINE(modernize-use-nodiscard): the bitmap is the result.
  std::size_t check_batch(const Column& keys, std::span<std::uint8_t> bitmap) const;

  [[nodiscard]] std::uint64_t get_key_count() const noexcept;
  [[nodiscard]] std::size_t get_memory_bytes() const noexcept;

  // The stored form has 8 bytes for each key, and does not depend on the order of the adds.
  [[nodiscard]] std::size_t serialized_size() const noexcept;
  void serialize_to(ByteSink write) const;

 private:
  struct Shards;

  Options options_;
  std::unique_ptr<Shards> shards_;
};

}  // namespace bloomline::detail
