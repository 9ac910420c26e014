#include "filters/hash_spool.hpp"

#include <cassert>

#include "input/pipeline.hpp"

namespace cli {
namespace {

// 256 KiB, which stays in the L2 cache.
constexpr std::size_t kBufferHashCount = std::size_t{1} << 15;

std::span<char> as_chars(std::span<std::uint64_t> hashes) {
  return {reinterpret_cast<char*>(hashes.data()), hashes.size_bytes()};
}

}  // namespace

HashSpool::HashSpool(const InputOptions& options, const KeyFormat& key_format,
                     const OutputFile& output) {
  key_count_ =
      read_key_batches(options, key_format, Progress("Counting keys"), [&](const KeyBatch& batch) {
        assert(batch.validity.empty());
        counter_.add_hashes(batch.hashes.data(), batch.hashes.size());
        buffer_.append_range(batch.hashes);
        if (buffer_.size() >= kBufferHashCount) {
          if (!file_) file_.emplace(output.create_temporary_file());
          file_->write_fully(std::string_view(as_chars(buffer_)));
          buffer_.clear();
        }
        return true;
      });
}

void HashSpool::read_hashes(const std::function<void(const bloomline::Column&)>& consume) {
  if (file_) {
    Progress progress("Adding keys");
    std::vector<std::uint64_t> hashes(kBufferHashCount);
    std::uint64_t read_count = 0;
    file_->seek(0, SEEK_SET);
    while (const std::size_t count = file_->read_fully(as_chars(hashes)) / sizeof(std::uint64_t)) {
      consume(std::span(hashes).first(count));
      progress.show_count(read_count += count, key_count_);
    }
  }
  consume(buffer_);
}

}  // namespace cli
