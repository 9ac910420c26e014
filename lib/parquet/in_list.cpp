// InList. Statistics are compared on sort keys, so that one comparison serves every column type.
#include "base/errors.hpp"
#include "bloomline/detail/parquet_in_list.hpp"
#include "parquet/header.hpp"
#include "parquet/key_encoder.hpp"

namespace bloomline::detail::parquet {
namespace {

// Returns bytes that compare, unsigned, as the value with the plain encoding `plain` does. Both
// float zeros have one key, because statistics may hold either. A NaN has none, nor has a number of
// the wrong size.
std::optional<std::string> make_sort_key(const StoredForm& form, std::string plain) {
  using enum StoredForm::Encoding;
  if (form.encoding == bytes) return plain;
  if (form.encoding == unknown || plain.size() != form.size) return std::nullopt;
  if (form.encoding == floating_point) {
    const FloatFormat format{form.size};
    std::uint64_t bits = 0;
    std::memcpy(&bits, plain.data(), form.size);
    const std::uint64_t magnitude = bits & format.get_magnitude_mask();
    if (magnitude > format.get_infinity_bits()) return std::nullopt;
    const std::uint64_t signed_magnitude = bits == magnitude ? magnitude : 0 - magnitude;
    std::memcpy(plain.data(), &signed_magnitude, form.size);
  }
  if (form.encoding != big_endian_integer) std::ranges::reverse(plain);
  if (form.encoding != integer || form.min < 0) plain[0] = static_cast<char>(plain[0] ^ 0x80);
  return plain;
}

// Returns the header that writers give a filter of `stored_size` bytes, if there is one.
std::optional<EncodedHeader> find_canonical_header(std::size_t stored_size) {
  const std::size_t bitset_size = stored_size - stored_size % kSplitBlockBytes;
  if (bitset_size == 0 || bitset_size > INT32_MAX) return std::nullopt;
  const EncodedHeader header = encode_header(bitset_size);
  return header.size + bitset_size == stored_size ? std::optional(header) : std::nullopt;
}

}  // namespace

InList::InList(const ParquetColumnType& type) : type_(type) { validate_type("IN list", type); }

void InList::add_keys(const ColumnData& keys) {
  constexpr const char* kCall = "IN list";
  const KeyColumns columns{find_column_kernels(), keys};
  const KeyEncoder encoder(kCall, type_, columns.kernels, keys.values);
  validate_keys(kCall, columns);
  const auto add_value = [&](const std::string& plain) {
    if (auto sort_key = make_sort_key(encoder.get_form(), plain)) {
      values_.emplace_back(std::move(*sort_key), hash_plain(plain.data(), plain.size()));
    }
  };
  for_each_deduplicated_chunk(columns, [&](const ChunkSource& source) {
    std::vector<std::string> plain_values(source.get_count());
    EncodedChunk chunk(source);
    chunk.plain_values = plain_values.data();
    encoder.hash_and_classify_keys(source.get_values(), chunk);
    if (!chunk.has_classified_keys) chunk.classes = {};
    always_matches_ |= chunk.classes.ambiguous != ChunkBitmap{};
    for_each_set_bit(get_valid_bits(source.get_values()), [&](std::size_t i) {
      if (always_matches_ || test_bit(chunk.classes.unrepresentable.data(), i)) return;
      std::string& plain = plain_values[i];
      add_value(plain);
      if (!test_bit(chunk.classes.zero.data(), i)) return;
      plain.back() = static_cast<char>(plain.back() ^ 0x80);
      add_value(plain);
    });
  });
}

void InList::sort_values() {
  std::ranges::sort(values_);
  values_.erase(std::ranges::unique(values_).begin(), values_.end());
  hashes_.clear();
  for (const auto& [sort_key, value_hash] : values_) hashes_.push_back(value_hash);
}

bool InList::intersects(const InList& other) const {
  return always_matches_ || other.always_matches_ ||
         std::ranges::any_of(other.values_, [this](const auto& value) {
           return std::ranges::binary_search(values_, value);
         });
}

InList::Candidates InList::find_candidates(std::string_view min, std::string_view max) const {
  const StoredForm form = get_stored_form(type_);
  const std::optional min_key = make_sort_key(form, std::string(min));
  const std::optional max_key = make_sort_key(form, std::string(max));
  if (!min_key || !max_key || *min_key > *max_key) return {0, values_.size()};
  const auto count_leading = [this](auto predicate) {
    const auto end = std::ranges::partition_point(
        values_, [&](const auto& value) { return predicate(std::string_view(value.first)); });
    return static_cast<std::size_t>(end - values_.begin());
  };
  // A writer that truncates the maximum should increment it, but a prefix is accepted too.
  return {
      count_leading([&](std::string_view key) { return key < *min_key; }),
      count_leading([&](std::string_view key) { return key.substr(0, max.size()) <= *max_key; })};
}

bool InList::check_filter(Candidates candidates, Bytes stored) const {
  return check_any(open_stored(type_, stored, stored.size()), get_hashes(candidates));
}

std::vector<std::pair<std::size_t, std::size_t>> InList::locate_blocks(
    Candidates candidates, std::size_t stored_size) const {
  const std::optional header = find_canonical_header(stored_size);
  if (!header) return {};
  std::vector<std::pair<std::size_t, std::size_t>> ranges = {{0, header->size}};
  const auto block_count = static_cast<std::uint32_t>(stored_size / kSplitBlockBytes);
  for (const std::uint64_t value_hash : sort_hashes(candidates)) {
    const std::size_t start =
        header->size + kSplitBlockBytes * get_block_index(value_hash >> 32, block_count);
    ranges.emplace_back(start, start + kSplitBlockBytes);
  }
  return ranges;
}

// A block is a filter of its own, in which every hash selects that block.
std::optional<bool> InList::check_blocks(Candidates candidates, std::size_t stored_size,
                                         Bytes contents) const {
  const std::optional header = find_canonical_header(stored_size);
  const std::vector<std::uint64_t> hashes = sort_hashes(candidates);
  if (!header || contents.size() != header->size + kSplitBlockBytes * hashes.size() ||
      std::memcmp(contents.data(), header->bytes.data(), header->size) != 0) {
    return std::nullopt;
  }
  for (std::size_t i = 0; i < hashes.size(); ++i) {
    const Bytes block = contents.subspan(header->size + i * kSplitBlockBytes, kSplitBlockBytes);
    if (check_any(view_blocks(type_, block), {&hashes[i], 1})) return true;
  }
  return false;
}

std::span<const std::uint64_t> InList::get_hashes(Candidates candidates) const {
  const auto [first, end] = candidates;
  if (first > end || end > hashes_.size()) {
    throw_error(Code::invalid_argument, "IN list: candidates are {} to {}, but it has {} values",
                first, end, hashes_.size());
  }
  return std::span(hashes_).subspan(first, end - first);
}

// A block's index rises with the hash.
std::vector<std::uint64_t> InList::sort_hashes(Candidates candidates) const {
  std::vector<std::uint64_t> hashes(std::from_range, get_hashes(candidates));
  std::ranges::sort(hashes);
  return hashes;
}

}  // namespace bloomline::detail::parquet
