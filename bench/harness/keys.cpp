#include "harness/keys.hpp"

#include <algorithm>
#include <bit>
#include <format>
#include <fstream>
#include <random>
#include <stdexcept>
#include <system_error>

namespace bench {
namespace {

// Both mixers are bijections, so distinct indices give distinct keys. This one is SplitMix64.
std::uint64_t mix_index64(std::uint64_t x) {
  x += 0x9e3779b97f4a7c15;
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

std::uint32_t mix_index32(std::uint32_t x) {
  x = (x ^ (x >> 16)) * 0x21f0aaad;
  x = (x ^ (x >> 15)) * 0x735a2d97;
  return x ^ (x >> 15);
}

// Returns about 30 to 120 bytes, with a mean near 65.
std::string generate_url(std::uint64_t index) {
  constexpr std::array kHosts = {"www.example.com", "shop.example.org", "cdn.static.example.net",
                                 "example.edu"};
  constexpr std::array kSegments = {"news",   "products",         "2024",   "en-us",
                                    "images", "customer-reviews", "search", "documentation"};
  std::uint64_t random_bits = mix_index64(index);
  std::string url = std::string("https://") + kHosts[random_bits % kHosts.size()];
  for (std::uint64_t remaining = 1 + (random_bits >> 2) % 6; remaining > 0; --remaining) {
    random_bits >>= 5;
    url.append("/").append(kSegments[random_bits % kSegments.size()]);
  }
  return url.append("?id=").append(std::to_string(index));
}

template <class Key>
auto generate_key(std::uint64_t index) {
  const std::uint64_t random_bits = mix_index64(index);
  if constexpr (std::same_as<Key, TextKey>) {
    return generate_url(index);
  } else if constexpr (std::same_as<Key, IdKey>) {
    return std::bit_cast<IdKey>(std::array{random_bits, mix_index64(random_bits)});
  } else if constexpr (std::same_as<Key, std::uint32_t>) {
    return mix_index32(static_cast<std::uint32_t>(index));
  } else if constexpr (std::same_as<Key, double>) {
    return static_cast<double>(random_bits >> 12) / 100;
  } else {
    return random_bits;
  }
}

}  // namespace

template <class Key>
SharedKeys<Key> share_keys(std::vector<Key> keys) {
  const auto list = std::make_shared<KeyList<Key>>(std::move(keys));
  if constexpr (std::same_as<Key, TextKey>) {
    for (const TextKey key : list->keys) list->text.append(key);
    std::string_view remaining = list->text;
    for (TextKey& key : list->keys) {
      key = remaining.substr(0, key.size());
      remaining.remove_prefix(key.size());
    }
  }
  return list;
}

template <class Key>
SharedKeys<Key> generate_keys(std::uint64_t first_index, std::size_t key_count) {
  std::vector<decltype(generate_key<Key>(0))> keys(key_count);
  for (std::size_t i = 0; i < key_count; ++i) keys[i] = generate_key<Key>(first_index + i);
  if constexpr (std::same_as<Key, TextKey>) {
    return share_keys(std::vector<TextKey>(keys.begin(), keys.end()));
  } else {
    return share_keys(std::move(keys));
  }
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type.
#define BENCH_INSTANTIATE(Key)                           \
  template SharedKeys<Key> share_keys(std::vector<Key>); \
  template SharedKeys<Key> generate_keys(std::uint64_t, std::size_t);
// NOLINTEND(bugprone-macro-parentheses)
BENCH_FOR_EACH_KEY_TYPE(BENCH_INSTANTIATE)
#undef BENCH_INSTANTIATE

template <class Key>
SharedKeys<Key> shuffle_keys(std::vector<Key> keys) {
  std::ranges::shuffle(keys, std::mt19937_64(keys.size()));
  return share_keys(std::move(keys));
}

template SharedKeys<IntKey> shuffle_keys(std::vector<IntKey>);
template SharedKeys<TextKey> shuffle_keys(std::vector<TextKey>);

SharedKeys<IntKey> sample_zipf_keys(std::size_t key_count, std::size_t sample_count) {
  std::vector<double> weights(key_count);
  for (std::size_t i = 0; i < key_count; ++i) weights[i] = 1 / static_cast<double>(i + 1);
  std::discrete_distribution<std::uint64_t> distribution(weights.begin(), weights.end());
  std::mt19937_64 engine(key_count);
  std::vector<IntKey> keys(sample_count);
  for (IntKey& key : keys) key = generate_key<IntKey>(distribution(engine));
  return share_keys(std::move(keys));
}

SharedKeys<TextKey> read_lines(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::system_error(errno, std::generic_category(), path);
  std::vector<std::string> lines;
  bool is_first_line = true;
  for (std::string line; std::getline(file, line); is_first_line = false) {
    if (is_first_line && (line.starts_with("\xff\xfe") || line.starts_with("\xfe\xff"))) {
      throw std::runtime_error(std::format("{} is UTF-16, expected UTF-8", path));
    }
    if (is_first_line && line.starts_with("\xef\xbb\xbf")) line.erase(0, 3);
    if (line.ends_with('\r')) line.pop_back();
    if (!line.empty()) lines.push_back(line);
  }
  std::vector<TextKey> keys(lines.begin(), lines.end());
  std::ranges::sort(keys);
  keys.erase(std::ranges::unique(keys).begin(), keys.end());
  if (keys.size() < 2) {
    throw std::runtime_error(
        std::format("{} has {} distinct lines, expected at least 2", path, keys.size()));
  }
  return shuffle_keys(std::move(keys));
}

}  // namespace bench
