// Fills a database for each filter policy, reopens it, and looks up present and absent keys. Then
// it corrupts a stored filter, and checks that no key is lost, and reads a database of release
// 0.2.0.
#include <leveldb/db.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <memory>
#include <print>

#include "policy.hpp"

namespace {

namespace fs = std::filesystem;

constexpr std::size_t kRowCount = 100'000;
constexpr std::size_t kRoundCount = 9;

void require_true(bool condition, const char* message) {
  if (!condition) throw std::runtime_error(message);
}

void require_ok(const leveldb::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.ToString());
}

// Even numbers are stored, so the key of an odd one falls inside the range of some data block.
using KeyGenerator = std::string (*)(std::size_t number);
std::string make_sequential_key(std::size_t number) { return std::format("user{:012}", number); }
std::string make_random_key(std::size_t number) {
  return std::format("{:016x}", bloomline::hash_combine(number, 0));
}

std::string make_value(std::size_t row) { return std::format("{:0100}", row); }

std::unique_ptr<leveldb::DB> open_database(leveldb::Options options, const fs::path& directory) {
  options.create_if_missing = true;
  options.compression = leveldb::kNoCompression;
  fs::create_directories(directory);
  std::unique_ptr<leveldb::DB> database;
  require_ok(leveldb::DB::Open(options, directory, std::out_ptr(database)));
  return database;
}

void write_rows(leveldb::DB& database, KeyGenerator make_key, std::size_t row_count) {
  for (std::size_t row = 0; row < row_count; ++row) {
    require_ok(database.Put({}, make_key(2 * row), make_value(row)));
  }
  database.CompactRange(nullptr, nullptr);
}

std::size_t count_readable_rows(leveldb::DB& database, KeyGenerator make_key,
                                std::size_t row_count) {
  std::size_t readable_count = 0;
  std::string value;
  for (std::size_t row = 0; row < row_count; ++row) {
    readable_count += database.Get({}, make_key(2 * row), &value).ok() && value == make_value(row);
  }
  return readable_count;
}

// Returns the nanoseconds per lookup.
double time_absent_lookups(leveldb::DB& database, std::span<const std::string> keys) {
  std::string value;
  const auto start = std::chrono::steady_clock::now();
  for (const std::string& key : keys) {
    require_true(database.Get({}, key, &value).IsNotFound(), "Get found an absent key");
  }
  const std::chrono::duration<double, std::nano> elapsed = std::chrono::steady_clock::now() - start;
  return elapsed.count() / static_cast<double>(keys.size());
}

// Counts the bytes that a policy stores, and the results of its checks.
class InstrumentedPolicy final : public leveldb::FilterPolicy {
 public:
  explicit InstrumentedPolicy(const leveldb::FilterPolicy* policy) : policy_(policy) {}

  [[nodiscard]] const char* Name() const override { return policy_->Name(); }

  void CreateFilter(const leveldb::Slice* keys, int count, std::string* out) const override {
    const std::size_t previous_size = out->size();
    policy_->CreateFilter(keys, count, out);
    filter_bytes += out->size() - previous_size;
    key_count += static_cast<std::size_t>(count);
  }

  [[nodiscard]] bool KeyMayMatch(const leveldb::Slice& key,
                                 const leveldb::Slice& filter) const override {
    const bool may_match = policy_->KeyMayMatch(key, filter);
    ++(may_match ? hit_count : miss_count);
    return may_match;
  }

  mutable std::atomic<std::size_t> filter_bytes, key_count;  // Compaction has its own thread.
  mutable std::size_t hit_count = 0, miss_count = 0;

 private:
  std::unique_ptr<const leveldb::FilterPolicy> policy_;
};

struct Subject {
  const char* name;
  std::unique_ptr<InstrumentedPolicy> policy;
  std::unique_ptr<leveldb::DB> database{};
  std::vector<double> lookup_times_ns{};
};

void print_results(Subject& subject) {
  double avoided_share = 0;
  double bytes_per_key = 0;
  if (const InstrumentedPolicy* const policy = subject.policy.get()) {
    avoided_share = static_cast<double>(policy->miss_count) /
                    static_cast<double>(policy->miss_count + policy->hit_count);
    bytes_per_key =
        static_cast<double>(policy->filter_bytes) / static_cast<double>(policy->key_count);
    require_true(avoided_share > 0.5, "the reopened database does not use its filters");
  }
  std::ranges::sort(subject.lookup_times_ns);
  std::println("{:12}{:>14.2f}%{:>14.0f}{:>10.1f}{:>20.0f}", subject.name, 100 * avoided_share,
               bytes_per_key * kRowCount, 8 * bytes_per_key,
               subject.lookup_times_ns[kRoundCount / 2]);
}

void compare_policies(const fs::path& directory, KeyGenerator make_key,
                      std::size_t data_block_bytes, int bits_per_key) {
  std::array<Subject, 3> subjects = {
      {{"no filter", nullptr},
       {"LevelDB",
        std::make_unique<InstrumentedPolicy>(leveldb::NewBloomFilterPolicy(bits_per_key))},
       {"Bloomline", std::make_unique<InstrumentedPolicy>(new BloomlinePolicy(bits_per_key))}}};
  for (Subject& subject : subjects) {
    leveldb::Options options;
    options.block_size = data_block_bytes;
    options.filter_policy = subject.policy.get();
    options.paranoid_checks = true;  // See BloomlinePolicy::configure_options.
    write_rows(*open_database(options, directory / subject.name), make_key, kRowCount);
    subject.database = open_database(options, directory / subject.name);
    require_true(count_readable_rows(*subject.database, make_key, kRowCount) == kRowCount,
                 "a stored row is missing");
    if (subject.policy) subject.policy->hit_count = subject.policy->miss_count = 0;
  }
  for (std::size_t round = 0; round < kRoundCount; ++round) {
    std::vector<std::string> absent_keys;
    for (std::size_t i = round; i < kRowCount; i += kRoundCount) {
      absent_keys.push_back(make_key(2 * (i * 7919 % kRowCount) + 1));
    }
    for (Subject& subject : subjects) {
      subject.lookup_times_ns.push_back(time_absent_lookups(*subject.database, absent_keys));
    }
  }

  std::println("Keys like {}, {} KiB data blocks, {} bits per key requested", make_key(1),
               data_block_bytes / 1024, bits_per_key);
  std::println("{:12}{:>15}{:>14}{:>10}{:>20}", "", "reads avoided", "filter bytes", "bits/key",
               "ns per absent key");
  for (Subject& subject : subjects) print_results(subject);
  std::println();
}

// Zeroes the first 8 bytes of `filter` in the table file that holds it.
void corrupt_stored_filter(const fs::path& directory, const std::string& filter) {
  for (const fs::path& path : fs::directory_iterator(directory)) {
    if (path.extension() != ".ldb") continue;
    std::fstream file(path, std::ios::in | std::ios::out | std::ios::binary);
    const std::size_t offset = std::string(std::istreambuf_iterator(file), {}).find(filter);
    if (offset == std::string::npos) continue;
    file.seekp(static_cast<std::streamoff>(offset)) << std::string(8, '\0');
    return;
  }
  throw std::runtime_error("no table file holds the filter");
}

void check_corrupt_filter(const fs::path& directory) {
  constexpr std::size_t kKeyCount = 20;  // They fit in one data block, which has one filter.
  const BloomlinePolicy policy(10);
  leveldb::Options options;
  policy.configure_options(options);
  write_rows(*open_database(options, directory), make_random_key, kKeyCount);

  std::vector<std::string> keys(kKeyCount);
  for (std::size_t row = 0; row < kKeyCount; ++row) keys[row] = make_random_key(2 * row);
  std::string filter;
  policy.CreateFilter(std::vector<leveldb::Slice>(keys.begin(), keys.end()).data(), kKeyCount,
                      &filter);
  corrupt_stored_filter(directory, filter);

  const std::size_t verified_count =
      count_readable_rows(*open_database(options, directory), make_random_key, kKeyCount);
  options.paranoid_checks = false;
  const std::size_t unverified_count =
      count_readable_rows(*open_database(options, directory), make_random_key, kKeyCount);
  std::println("With a corrupt filter, {} of {} keys are found; without paranoid_checks, {}.",
               verified_count, kKeyCount, unverified_count);
  require_true(verified_count == kKeyCount, "a corrupt filter hides stored keys");
}

// Stores what the policy of release 0.2.0 wrote for the first 20 rows of make_random_key.
class RecordedPolicy final : public leveldb::FilterPolicy {
 public:
  static constexpr std::size_t kKeyCount = 20;

  [[nodiscard]] const char* Name() const override { return "bloomline.Filter"; }

  void CreateFilter(const leveldb::Slice* /*keys*/, int /*count*/,
                    std::string* out) const override {
    out->append(kFilter, sizeof kFilter - 1);
  }

  [[nodiscard]] bool KeyMayMatch(const leveldb::Slice& /*key*/,
                                 const leveldb::Slice& /*filter*/) const override {
    return true;
  }

 private:
  static constexpr char kFilter[] =
      "\x92\x0b\x18\x5d\x1c\x75\x2e\x24\x67\x63\x22\xbd\x55\xca\xc7\x12\x25\x20\x27\x35\x93\xa3"
      "\x1d\xed\xb9\x03\x46\x4d\x42\x9d\x32\x40\xe6\x14\x51\xfc\x33\x42\xed\x8a\xc7\x0f\xe0\xd5"
      "\x53\xc7\xe9\x12\x6c\x23\x98\xee\x26\xbd\x31\x19\x2c\x0a\xd1\x3f\xfc\x86\xa0\x36\x14";
};

void check_earlier_database(const fs::path& directory) {
  constexpr std::size_t kKeyCount = RecordedPolicy::kKeyCount;
  const RecordedPolicy recorded_policy;
  leveldb::Options options;
  options.filter_policy = &recorded_policy;
  write_rows(*open_database(options, directory), make_random_key, kKeyCount);

  const InstrumentedPolicy policy(new BloomlinePolicy(10));
  options.filter_policy = &policy;
  const auto database = open_database(options, directory);
  require_true(count_readable_rows(*database, make_random_key, kKeyCount) == kKeyCount,
               "a row of the database of release 0.2.0 is missing");
  std::vector<std::string> absent_keys(kKeyCount);
  for (std::size_t row = 0; row < kKeyCount; ++row) absent_keys[row] = make_random_key(2 * row + 1);
  time_absent_lookups(*database, absent_keys);
  require_true(policy.hit_count == kKeyCount && policy.miss_count > 0,
               "the database of release 0.2.0 does not use its filter");
  std::println("A database of release 0.2.0 has all its keys, and its filter avoids reads.");
}

}  // namespace

int main() try {
  const fs::path directory =
      fs::temp_directory_path() / std::format("bloomline-leveldb-{}", getpid());
  compare_policies(directory / "default", make_random_key, 4096, 10);
  compare_policies(directory / "equal-memory", make_random_key, 4096, 14);
  compare_policies(directory / "larger-blocks", make_random_key, 16384, 11);
  compare_policies(directory / "sequential", make_sequential_key, 4096, 14);
  check_corrupt_filter(directory / "corrupt");
  check_earlier_database(directory / "earlier");
  fs::remove_all(directory);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
