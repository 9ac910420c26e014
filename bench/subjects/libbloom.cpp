#include "subjects/peers.hpp"

#ifdef BENCH_WITH_LIBBLOOM
#include <bloom.h>

#include <cmath>
#include <numbers>
#endif

namespace bench {

#ifdef BENCH_WITH_LIBBLOOM

PeerInfo get_libbloom_info() { return {"libbloom", bloom_version()}; }

template <class Key>
void add_libbloom_subject(SubjectList<Key>& subjects, std::size_t key_count, double bits_per_key) {
  const std::shared_ptr<bloom> filter(new bloom{}, [](bloom* instance) {
    bloom_free(instance);
    delete instance;
  });
  // libbloom takes an FPR, so invert its sizing formula.
  const double fpr = std::exp(-bits_per_key * std::numbers::ln2 * std::numbers::ln2);
  if (bloom_init(filter.get(), static_cast<int>(key_count), fpr) != 0) return;
  subjects.push_back(make_loop_subject<Key>(
      "libbloom", static_cast<std::size_t>(filter->bytes), filter,
      [](bloom& instance, const Key& key) {
        const std::string_view bytes = get_key_bytes(key);
        bloom_add(&instance, bytes.data(), static_cast<int>(bytes.size()));
      },
      [](bloom& instance, const Key& key) {
        const std::string_view bytes = get_key_bytes(key);
        return bloom_check(&instance, bytes.data(), static_cast<int>(bytes.size())) == 1;
      }));
}

#else

PeerInfo get_libbloom_info() { return {"libbloom", ""}; }
template <class Key>
void add_libbloom_subject(SubjectList<Key>&, std::size_t, double) {}

#endif

template void add_libbloom_subject(SubjectList<IntKey>&, std::size_t, double);
template void add_libbloom_subject(SubjectList<TextKey>&, std::size_t, double);

}  // namespace bench
