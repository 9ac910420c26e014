#include "format/envelope.hpp"

#include "base/errors.hpp"
#include "format/header.hpp"
#include "kernels/kernel_table.hpp"

namespace bloomline::detail {
namespace {

// It follows the identity of FileHeader.
struct EnvelopeFields {
  KeyForm form;
  KeyKind key_kind;
  std::uint8_t key_flags;  // Bit 0 is has_null, and the bits above it are the KeyDomain.
  std::uint8_t normalization_flags;
};

constexpr std::size_t kEnvelopeBytes = kIdentityBytes + sizeof(EnvelopeFields) + 8;

std::uint64_t compute_envelope_checksum(Bytes bytes) {
  return find_column_kernels().compute_checksum(bytes.data(), bytes.size());
}

}  // namespace

EnvelopeWriter::EnvelopeWriter(Kind kind, KeyForm form, const KeySummary& summary,
                               const Options& options, std::size_t body_size) {
  bytes_.reserve(kEnvelopeBytes + body_size);
  const FileHeader header{.version = 3, .kind = kind};
  write_bytes({&header, kIdentityBytes});
  write_value(EnvelopeFields{
      form, options.key_kind,
      static_cast<std::uint8_t>(std::to_underlying(summary.domain) << 1 | summary.has_null),
      to_normalization_flags(options.key_normalization)});
}

void EnvelopeWriter::write_bytes(Bytes bytes) { bytes_.append_range(bytes); }

std::vector<std::byte> EnvelopeWriter::finish() && {
  write_value(compute_envelope_checksum(bytes_));
  return std::move(bytes_);
}

EnvelopeReader::EnvelopeReader(Bytes bytes, Kind kind, KeyNormalization applied) : kind_(kind) {
  validate_identity(bytes, kind);
  require(bytes.size() >= kEnvelopeBytes, "the header is truncated");
  body_ = bytes.first(bytes.size() - sizeof(std::uint64_t));
  require(compute_envelope_checksum(body_) ==
              load_unaligned<std::uint64_t>(bytes.data() + body_.size()),
          "the bytes are incomplete, or do not match their checksum");
  body_ = body_.subspan(kIdentityBytes);

  const auto fields = read_value<EnvelopeFields>();
  form_ = fields.form;
  summary_.has_null = (fields.key_flags & 1) != 0;
  summary_.domain = static_cast<KeyDomain>(fields.key_flags >> 1);
  require(summary_.domain <= KeyDomain::rows, "the key flags are unknown");
  validate_key_fields(fields.key_kind, fields.normalization_flags);
  options_.key_kind = fields.key_kind;
  options_.key_normalization = from_normalization_flags(fields.normalization_flags);
  require_normalization(options_.key_normalization, applied);
}

HashBounds EnvelopeReader::read_bounds() {
  const auto bounds = read_value<HashBounds>();
  require(!bounds.is_empty(), "the bounds are reversed");
  return bounds;
}

Bytes EnvelopeReader::read_hash_list() {
  require(body_.size() % sizeof(std::int64_t) == 0, "the list ends inside a hash");
  for (std::size_t i = 1; i < body_.size() / sizeof(std::int64_t); ++i) {
    require(load_unaligned<std::int64_t>(body_.data(), i - 1) <
                load_unaligned<std::int64_t>(body_.data(), i),
            "the hashes are not ascending");
  }
  return read_remainder();
}

FilterView EnvelopeReader::open_filter(Bytes stored) const {
  try {
    return FilterView::open(stored, options_.key_normalization);
  } catch (const Error& error) {
    throw_corrupt(error.what());
  }
}

void EnvelopeReader::throw_corrupt(const char* cause) const {
  throw_error(Code::corrupt, "corrupt {}: {}", get_class_name(kind_), cause);
}

}  // namespace bloomline::detail
