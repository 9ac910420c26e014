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

std::vector<std::byte> write_envelope(Kind kind, KeyForm form, const KeySummary& summary,
                                      const Options& options, Bytes settings, Bytes keys) {
  std::vector<std::byte> bytes;
  bytes.reserve(kEnvelopeBytes + settings.size() + sizeof summary.bounds + keys.size());
  const auto append_value = [&](const auto& value) {
    bytes.append_range(Bytes(&value, sizeof value));
  };
  const FileHeader header{.version = 3, .kind = kind};
  bytes.append_range(Bytes(&header, kIdentityBytes));
  append_value(EnvelopeFields{
      form, options.key_kind,
      static_cast<std::uint8_t>(std::to_underlying(summary.domain) << 1 | summary.has_null),
      to_normalization_flags(options.key_normalization)});
  bytes.append_range(settings);
  if (form != KeyForm::list) append_value(summary.bounds);
  bytes.append_range(keys);
  append_value(compute_envelope_checksum(bytes));
  return bytes;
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
  if (form_ > KeyForm::bounds_only || (form_ == KeyForm::sparse_filter && kind != kBuilderKind) ||
      summary_.domain > KeyDomain::rows) {
    throw_error(Code::unsupported, "unknown form {} with key flags {} for a {}",
                std::to_underlying(form_), fields.key_flags, get_class_name(kind));
  }
  validate_key_fields(fields.key_kind, fields.normalization_flags);
  options_.key_kind = fields.key_kind;
  options_.key_normalization = from_normalization_flags(fields.normalization_flags);
  require_normalization(options_.key_normalization, applied);
}

Bytes EnvelopeReader::read_keys() {
  if (form_ == KeyForm::list) {
    require(body_.size() % sizeof(std::int64_t) == 0, "the list ends inside a hash");
    for (std::size_t i = 1; i < body_.size() / sizeof(std::int64_t); ++i) {
      require(load_unaligned<std::int64_t>(body_.data(), i - 1) <
                  load_unaligned<std::int64_t>(body_.data(), i),
              "the hashes are not ascending");
    }
    return body_;
  }
  summary_.bounds = read_value<HashBounds>();
  require(!summary_.bounds.is_empty(), "the bounds are reversed");
  require(form_ != KeyForm::bounds_only || body_.empty(), "bytes follow the bounds");
  if (form_ == KeyForm::bitmap) {
    const std::uint64_t span = summary_.bounds.get_span();
    require(span <= kMaxBitmapSpan && body_.size() == span / 8 + 1,
            "the bitmap's length does not match its bounds");
    require((body_.front() & std::byte{1}) != std::byte{0} &&
                (body_.back() >> span % 8) == std::byte{1},
            "the bitmap's first and last bits do not match its bounds");
  }
  return body_;
}

void EnvelopeReader::throw_corrupt(const char* cause) const {
  throw_error(Code::corrupt, "corrupt {}: {}", get_class_name(kind_), cause);
}

}  // namespace bloomline::detail
