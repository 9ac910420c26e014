#include "filters/hash_spool.hpp"

#include "input/pipeline.hpp"
#include "output/progress.hpp"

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
  Progress progress;
  read_key_batches(options, key_format, [&](const KeyBatch& batch) {
    append_batch(batch);
    if (buffer_.size() >= kBufferHashCount) {
      if (!file_) file_.emplace(output.create_temporary_file());
      file_->write_fully(std::string_view(as_chars(buffer_)));
      buffer_.clear();
    }
    progress.show_count("Counting keys", key_count_);
    return true;
  });
}

void HashSpool::append_batch(const KeyBatch& batch) {
  const std::size_t old_size = buffer_.size();
  if (batch.validity.empty()) {
    buffer_.append_range(batch.hashes);
  } else {
    for (std::size_t i = 0; i < batch.hashes.size(); ++i) {
      if (batch.has_key(i)) buffer_.push_back(batch.hashes[i]);
    }
  }
  counter_.add_hashes(std::span(buffer_).subspan(old_size));
  key_count_ += buffer_.size() - old_size;
}

void HashSpool::read_hashes(const std::function<void(const bloomline::Column&)>& consume) {
  if (file_) {
    Progress progress;
    std::vector<std::uint64_t> hashes(kBufferHashCount);
    std::uint64_t read_count = 0;
    file_->seek(0, SEEK_SET);
    while (const std::size_t count = file_->read_fully(as_chars(hashes)) / sizeof(std::uint64_t)) {
      consume(std::span(hashes).first(count));
      progress.show_count("Adding keys", read_count += count, key_count_);
    }
  }
  consume(buffer_);
}

}  // namespace cli
