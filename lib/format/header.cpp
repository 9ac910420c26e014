#include "format/header.hpp"

#include <algorithm>

#include "base/bits.hpp"
#include "base/block_traits.hpp"
#include "base/errors.hpp"
#include "hash/checksum.hpp"
#include "overflow/overflow_entries.hpp"

namespace bloomline {
namespace detail {
namespace {

constexpr std::uint8_t kIgnoreCaseFlag = 1;
constexpr std::uint8_t kTrimFlag = 2;

std::uint64_t compute_header_checksum(const FileHeader& header) {
  return xxh3(&header, offsetof(FileHeader, header_checksum));
}

struct StoredKind {
  Kind kind;
  const char* name;
  std::uint16_t min_version;
  std::uint16_t max_version;
};

constexpr auto kStoredKinds = std::to_array<StoredKind>({
    {Kind::blocked, "Filter", 1, 2},
    {Kind::counting, "CountingFilter", 1, 2},
    {Kind::scalable, "ScalableFilter", 2, 2},
    {Kind::exact_set, "dedup state", 3, 3},
    {kBuilderKind, "FilterBuilder", 3, 3},
    {kRuntimeFilterKind, "RuntimeFilter", 3, 3},
    {Kind::filter_index, "FilterIndex", 3, 3},
});

bool has_sizing_target_bits(const FileHeader& header) {
  return header.sizing_target.key_count != 0 ||
         std::bit_cast<std::uint64_t>(header.sizing_target.fpr) != 0;
}

// The fields that a version or a kind does not have are zero.
void validate_reserved_fields(const FileHeader& header) {
  const bool has_layout = header.layout != Layout::cache_line;
  if ((header.version != 2 && has_sizing_target_bits(header)) ||
      (header.version == 1 && (has_layout || header.normalization_flags != 0)) ||
      (header.kind == Kind::exact_set && (has_layout || header.k != 0))) {
    throw_error(
        Code::unsupported,
        "unknown header: reserved bytes of format version {} are set in a {}: expected zeros",
        header.version, get_class_name(header.kind));
  }
}

void validate_exact_set_fields(const FileHeader& header) {
  constexpr std::uint64_t kMaxEntryCount = std::uint64_t{1} << 60;
  if (header.get_wide_count() > kMaxEntryCount) {
    throw_error(Code::corrupt,
                "corrupt dedup state: the header states {} entries: expected 0 to {}",
                header.get_wide_count(), kMaxEntryCount);
  }
}

// Returns the number of 64-filter groups times the number of blocks. Each such pair has 4 KiB.
std::uint64_t count_index_units(const FileHeader& header) {
  return ceil_div(header.entry_count, 64) * header.block_count;
}

void validate_index_fields(const FileHeader& header) {
  if (count_index_units(header) > std::uint64_t{1} << 50) {
    throw_error(Code::corrupt,
                "corrupt FilterIndex: the header states {} filters of {} blocks: expected at most "
                "2^62 bytes",
                header.entry_count, header.block_count);
  }
}

void validate_layout_fields(const FileHeader& header) {
  const bool is_scalable = header.kind == Kind::scalable;
  const auto format =
      find_format(header.kind == Kind::counting ? header.kind : Kind::blocked, header.layout);
  if (!format || (is_scalable ? header.k != 0 : !is_supported_k(*format, header.k))) {
    throw_error(Code::unsupported, "unknown layout {} with k = {} for a {}",
                std::to_underlying(header.layout), header.k, get_class_name(header.kind));
  }
}

void validate_size_fields(const FileHeader& header) {
  constexpr std::uint64_t kMaxBlockCount = kMaxBytes / kBlockBytes;
  const std::uint64_t block_count =
      header.version == 1 ? header.get_wide_count() : header.block_count;
  if (block_count == 0 || block_count > kMaxBlockCount) {
    throw_error(Code::corrupt, "corrupt filter: the header states {} blocks: expected 1 to {}",
                block_count, kMaxBlockCount);
  }
  if (header.kind == Kind::filter_index) {
    validate_index_fields(header);
    return;
  }
  const bool is_scalable = header.kind == Kind::scalable;
  const std::uint64_t min_entry_count = is_scalable ? 1 : 0;
  const std::uint64_t max_entry_count = is_scalable ? kMaxStageCount
                                        : header.kind == Kind::counting
                                            ? block_count * kCountersPerBlock
                                            : 0;
  if (header.entry_count < min_entry_count || header.entry_count > max_entry_count) {
    throw_error(Code::corrupt, "corrupt filter: the header states {} {}: expected {} to {}",
                header.entry_count, is_scalable ? "stages" : "overflow entries", min_entry_count,
                max_entry_count);
  }
  const auto [key_count, fpr] = header.sizing_target;
  const bool has_valid_fpr = fpr > 0 && fpr <= 1;
  if (!has_valid_fpr && (is_scalable || has_sizing_target_bits(header))) {
    throw_error(Code::corrupt,
                "corrupt filter: the sizing target has {} keys and an FPR of {}: expected an FPR "
                "in (0, 1]",
                key_count, fpr);
  }
}

// Returns the kind, or nothing if `bytes` end before it. A later version may move the checksum, so
// an unknown version is reported before corruption is.
std::optional<Kind> parse_identity(Bytes bytes) {
  const FileHeader expected;
  const std::size_t magic_size = std::min(bytes.size(), expected.magic.size());
  if (!std::ranges::equal(bytes.first(magic_size), Bytes(expected.magic).first(magic_size))) {
    throw_error(Code::corrupt, "not a Bloomline filter: the magic number is wrong");
  }
  if (bytes.size() < kIdentityBytes) return std::nullopt;
  FileHeader header;
  std::memcpy(static_cast<void*>(&header), bytes.data(), kIdentityBytes);
  if (header.version == 0 || header.version > kLatestFormatVersion) {
    throw_error(Code::unsupported, "unknown format version {}: expected 1 to {}", header.version,
                kLatestFormatVersion);
  }
  if (std::ranges::none_of(kStoredKinds, [&](const StoredKind& stored) {
        return stored.kind == header.kind && header.version >= stored.min_version &&
               header.version <= stored.max_version;
      })) {
    throw_error(Code::unsupported, "unknown filter kind {} in format version {}",
                std::to_underlying(header.kind), header.version);
  }
  if (header.hash != expected.hash) {
    throw_error(Code::unsupported, "unknown hash {}: expected {}", header.hash, expected.hash);
  }
  return header.kind;
}

// `bytes` have passed parse_identity.
FileHeader parse_header(Bytes bytes, Code short_input_code) {
  if (bytes.size() < kHeaderBytes) {
    throw_error(short_input_code,
                "truncated filter: the length is {}, but the header requires {} bytes",
                bytes.size(), kHeaderBytes);
  }
  const auto header = load_unaligned<FileHeader>(bytes.data());
  if (header.header_checksum != compute_header_checksum(header)) {
    throw_error(Code::corrupt, "corrupt filter: the header does not match its checksum");
  }
  validate_reserved_fields(header);
  validate_key_fields(header.key_kind, header.normalization_flags);
  if (header.kind == Kind::exact_set) {
    validate_exact_set_fields(header);
  } else {
    validate_layout_fields(header);
    validate_size_fields(header);
  }
  return header;
}

}  // namespace

const char* get_class_name(Kind kind) {
  return std::ranges::find(kStoredKinds, kind, &StoredKind::kind)->name;
}

void validate_identity(Bytes bytes, Kind expected_kind) {
  const Kind kind = parse_identity(bytes).value_or(expected_kind);
  if (kind == expected_kind) return;
  throw_error(Code::unsupported, "wrong kind of filter: the bytes hold a {}: expected a {}",
              get_class_name(kind), get_class_name(expected_kind));
}

void validate_key_fields(KeyKind key_kind, std::uint8_t normalization_flags) {
  if (key_kind > KeyKind::numbers) {
    throw_error(Code::unsupported, "unknown key kind {}: expected 0, 1 or 2",
                std::to_underlying(key_kind));
  }
  if (normalization_flags > (kIgnoreCaseFlag | kTrimFlag)) {
    throw_error(Code::unsupported, "unknown key normalization flags {}: expected 0 to 3",
                normalization_flags);
  }
}

KeyNormalization from_normalization_flags(std::uint8_t flags) noexcept {
  return {.ignore_case = (flags & kIgnoreCaseFlag) != 0, .trim = (flags & kTrimFlag) != 0};
}

std::uint8_t to_normalization_flags(KeyNormalization normalization) noexcept {
  return static_cast<std::uint8_t>((normalization.ignore_case ? kIgnoreCaseFlag : 0) |
                                   (normalization.trim ? kTrimFlag : 0));
}

FileHeader make_header(const FilterData& filter) noexcept {
  const BlockTraits& traits = get_traits(filter.format);
  return {.kind = traits.kind,
          .k = filter.k,
          .key_kind = filter.key_kind,
          .layout = traits.layout,
          .normalization_flags = to_normalization_flags(filter.key_normalization),
          .seed = filter.seed,
          .block_count = filter.block_count,
          .sizing_target = filter.sizing_target};
}

Bytes seal_header(FileHeader& header) noexcept {
  header.header_checksum = compute_header_checksum(header);
  return {&header, sizeof header};
}

FileHeader read_header(Bytes bytes, Kind expected_kind, std::uint64_t serialized_size) {
  validate_identity(bytes, expected_kind);
  const FileHeader header = parse_header(bytes, Code::corrupt);
  if (const std::uint64_t size = to_stored_info(header).serialized_size; serialized_size != size) {
    throw_error(Code::corrupt, "{}: the length is {}, but the header states {} bytes",
                serialized_size < size ? "truncated filter" : "trailing bytes after the filter",
                serialized_size, size);
  }
  return header;
}

void require_normalization(KeyNormalization stored, KeyNormalization applied) {
  if (stored == applied) return;
  throw_error(Code::incompatible,
              "the filter's keys were normalized with ignore_case = {} and trim = {}, but the "
              "caller states ignore_case = {} and trim = {}: apply the filter's key normalization "
              "to every key, and state it in this call",
              stored.ignore_case, stored.trim, applied.ignore_case, applied.trim);
}

StoredInfo to_stored_info(const FileHeader& header) noexcept {
  std::uint64_t size_bytes = std::uint64_t{header.block_count} * kBlockBytes;
  std::uint64_t entry_bytes = 0;
  switch (header.kind) {
    case Kind::counting: entry_bytes = sizeof(OverflowEntry); break;
    case Kind::scalable: entry_bytes = kHeaderBytes; break;
    case Kind::exact_set: size_bytes = header.get_wide_count() * sizeof(std::uint64_t); break;
    case Kind::filter_index: size_bytes = count_index_units(header) * 64 * kBlockBytes; break;
    default: break;
  }
  return {.format_version = header.version,
          .kind = header.kind,
          .shape = {size_bytes, header.k, header.layout},
          .seed = header.seed,
          .key_kind = header.key_kind,
          .serialized_size = kHeaderBytes + size_bytes + header.entry_count * entry_bytes,
          .key_normalization = from_normalization_flags(header.normalization_flags),
          .sizing_target =
              header.sizing_target.fpr > 0 ? std::optional(header.sizing_target) : std::nullopt};
}

}  // namespace detail

StoredInfo inspect(Bytes prefix) {
  const Kind kind = detail::parse_identity(prefix).value_or(Kind::blocked);
  if (kind == detail::kBuilderKind || kind == detail::kRuntimeFilterKind) {
    detail::throw_error(
        Error::Code::unsupported,
        "wrong kind of filter: the bytes hold a {0}, which only {0}::deserialize reads",
        detail::get_class_name(kind));
  }
  return detail::to_stored_info(detail::parse_header(prefix, Error::Code::truncated));
}

}  // namespace bloomline
