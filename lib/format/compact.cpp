// The compact form of a Filter: the blocks and a trailer, with no checksum. Also the paths of a
// PreparedKey for uncommon settings, which need the same kernels.
#include <expected>

#include "base/block_traits.hpp"
#include "base/errors.hpp"
#include "bloomline/detail/compact_form.hpp"
#include "bloomline/detail/filter_calls.hpp"
#include "format/header.hpp"

namespace bloomline::detail {
namespace {

using Descriptor = CompactDescriptor;
static_assert(sizeof(Descriptor) == 8);

constexpr unsigned kNormalizationFlags = Descriptor::kIgnoreCase | Descriptor::kTrim;
constexpr unsigned kKnownFlags =
    kNormalizationFlags | Descriptor::kRegisterBlocked | Descriptor::kHasSeed;

struct CompactTrailer {
  Descriptor descriptor;
  BlockFormat format;
  std::uint64_t seed;
};

enum class TrailerError : std::uint8_t { wrong_length, unknown_settings };

// The descriptor follows the last whole block. After a cut it is a word of a block, which does not
// hold the number of blocks before it.
std::expected<CompactTrailer, TrailerError> parse_trailer(Bytes bytes) noexcept {
  const std::size_t block_count = bytes.size() / kBlockBytes;
  const std::span trailer = bytes.last(bytes.size() % kBlockBytes);
  if (block_count == 0 || block_count > kMaxBytes / kBlockBytes || trailer.size() < 8) {
    return std::unexpected(TrailerError::wrong_length);
  }
  const auto descriptor = Descriptor::decode(load_word(trailer.data()));
  if (descriptor.block_count != block_count) return std::unexpected(TrailerError::wrong_length);
  const BlockFormat format = (descriptor.flags & Descriptor::kRegisterBlocked) != 0
                                 ? BlockFormat::register_blocked
                                 : BlockFormat::cache_line;
  if (descriptor.version != Descriptor::kVersion || descriptor.flags > kKnownFlags ||
      std::to_underlying(descriptor.key_kind) > 3 || !is_supported_k(format, descriptor.k)) {
    return std::unexpected(TrailerError::unknown_settings);
  }
  if (trailer.size() != descriptor.get_trailer_size()) {
    return std::unexpected(TrailerError::wrong_length);
  }
  return CompactTrailer{descriptor, format, trailer.size() == 8 ? 0 : load_word(&trailer[8])};
}

Descriptor make_descriptor(const FilterData& filter) noexcept {
  auto descriptor = Descriptor::make(get_mask_id(filter), filter.seed, filter.key_normalization);
  descriptor.block_count = filter.block_count;
  descriptor.key_kind = filter.key_kind;
  return descriptor;
}

// Returns null if BLOOMLINE_TARGET is not supported, which the calls that can throw report.
const KeyKernels* try_find_kernels(BlockFormat format, int k) noexcept {
  try {
    return &find_filter_kernels(format, k);
  } catch (const std::exception&) {
    return nullptr;
  }
}

}  // namespace

KeyMask make_layout_mask(std::uint64_t hash, std::uint64_t mixed_seed, Layout layout,
                         int k) noexcept {
  const BlockFormat format = find_format(Kind::blocked, layout).value_or(BlockFormat::cache_line);
  if (k == 0) k = get_traits(format).fixed_k;
  const KeyKernels* const kernels =
      is_supported_k(format, k) ? try_find_kernels(format, k) : nullptr;
  if (kernels == nullptr) return make_common_mask(hash, mixed_seed);
  return make_filter_mask(hash, {.mixed_seed = mixed_seed,
                                 .kernels = kernels,
                                 .format = format,
                                 .k = static_cast<std::uint8_t>(k)});
}

bool check_compact_hash(const std::byte* data, std::size_t size, std::uint64_t hash,
                        std::uint8_t applied_flags) noexcept {
  const auto trailer = parse_trailer({data, size});
  if (!trailer || ((trailer->descriptor.flags ^ applied_flags) & kNormalizationFlags) != 0) {
    return true;
  }
  const KeyKernels* const kernels = try_find_kernels(trailer->format, trailer->descriptor.k);
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): a check does not write.
  auto* const blocks = const_cast<std::byte*>(data);
  const FilterData filter{
      .blocks = blocks,
      .mixed_seed = BLOOMLINE_EXPECT(trailer->seed == 0) ? mix64(0) : mix64(trailer->seed),
      .block_count = trailer->descriptor.block_count};
  return kernels == nullptr || kernels->check_one(filter, hash);
}

FilterData open_compact(FilterFamily family, Bytes bytes, KeyNormalization applied) {
  const auto trailer = parse_trailer(bytes);
  if (!trailer && trailer.error() == TrailerError::wrong_length) {
    throw_error(Code::corrupt,
                "truncated or corrupt compact filter: the length is {}, and the bytes do not end "
                "in a trailer for that length",
                bytes.size());
  }
  const std::size_t blocks_size = bytes.size() / kBlockBytes * kBlockBytes;
  const auto descriptor = Descriptor::decode(load_word(&bytes[blocks_size]));
  if (!trailer) {
    throw_error(Code::unsupported,
                "unknown compact filter with format version {}, k = {}, flags {} and key kind {}: "
                "expected a trailer of format version {}",
                descriptor.version, descriptor.k, descriptor.flags,
                std::to_underlying(descriptor.key_kind), Descriptor::kVersion);
  }
  const KeyNormalization stored = from_normalization_flags(descriptor.flags);
  // check_compact ignores the key kind, so its one unused value is no error here either.
  const KeyKind key_kind =
      descriptor.key_kind > KeyKind::numbers ? KeyKind::unspecified : descriptor.key_kind;
  const FilterData filter = view_blocks(family, bytes.first(blocks_size),
                                        {.seed = trailer->seed,
                                         .k = descriptor.k,
                                         .key_kind = key_kind,
                                         .key_normalization = stored,
                                         .layout = get_traits(trailer->format).layout});
  if (!is_pass_all(filter)) require_normalization(stored, applied);
  return filter;
}

std::size_t get_compact_size(const FilterData& filter) noexcept {
  return filter.get_size_bytes() + make_descriptor(filter).get_trailer_size();
}

void write_compact(const FilterData& filter, ByteSink sink) {
  const Descriptor descriptor = make_descriptor(filter);
  const std::array trailer = {descriptor.encode(), filter.seed};
  sink(Bytes(filter.blocks, filter.get_size_bytes()));
  sink(Bytes(trailer.data(), descriptor.get_trailer_size()));
}

}  // namespace bloomline::detail
