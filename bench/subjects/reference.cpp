#include <reference.hpp>

#include "subjects/bloomline.hpp"

namespace bench {

template <class Key>
Subject<Key> make_reference_subject(std::size_t size_bytes) {
  using bloomline::reference::Filter;
  return make_loop_subject<Key>(
      "scalar reference", size_bytes, std::make_shared<Filter>(size_bytes, 8),
      [](Filter& filter, const Key& key) { filter.add(key); },
      [](Filter& filter, const Key& key) { return filter.check(key); });
}

template Subject<IntKey> make_reference_subject(std::size_t);
template Subject<TextKey> make_reference_subject(std::size_t);

}  // namespace bench
