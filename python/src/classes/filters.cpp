// Filter, CountingFilter and ScalableFilter.
#include "bloomline/counting.hpp"
#include "bloomline/filter.hpp"
#include "bloomline/scalable.hpp"
#include "classes/bindings.hpp"
#include "classes/check_methods.hpp"
#include "classes/storage_methods.hpp"
#include "classes/type_slots.hpp"

namespace bloomline::python {
namespace {

// The stored form has no byte limit, so it is kept here for pickling.
struct LimitedScalableFilter : Synchronized<ScalableFilter> {
  std::uint64_t max_bytes = kNoByteLimit;
};

template <class Self>
void add_key(Self& self, nb::handle key) {
  if (const auto key_hash = hash_key(key, make_context(self, "add"))) {
    self.write([&](auto& filter) { filter.add(key_hash->value); });
  }
}

// Adds are commutative, so threads can share those of a Filter. In one that is far larger than the
// cache they lock blocks. In a smaller one they would take one another's cache lines, so each fills
// a copy, as far as the copies and their merge are cheap relative to the keys.
void add_slices(Filter& filter, SliceLoop& loop, std::size_t row_count) {
  constexpr std::size_t kMinSharedBytes = std::size_t{64} << 20;
  constexpr std::size_t kMaxCopiedBytes = std::size_t{256} << 20;
  const bool is_shared = loop.get_thread_count() > 1 && filter.size_bytes() >= kMinSharedBytes;
  std::vector<Filter> copies;
  if (loop.get_thread_count() > 1 && !is_shared) {
    loop.limit_thread_count(1 + std::min(2 * row_count, kMaxCopiedBytes) / filter.size_bytes());
    copies.assign(loop.get_thread_count() - 1, filter);
  }
  loop.run([&](const KeySlice& slice) {
    if (is_shared) {
      filter.add_batch_concurrent(slice.keys);
    } else {
      (slice.thread_index == 0 ? filter : copies[slice.thread_index - 1]).add_batch(slice.keys);
    }
  });
  for (const Filter& copy : copies) filter.merge(copy);
}

template <class Self>
void add_keys(Self& self, nb::handle keys, const KeyContext& context) {
  self.require_writable();
  KeyBatch batch(keys, context);
  do {
    if constexpr (std::same_as<typename Self::Value, Filter>) {
      validate_slices(batch);
      for (SliceLoop loop(batch, Threads::all); loop.has_rows();) {
        self.write([&](Filter& filter) { add_slices(filter, loop, batch.size()); },
                   loop.is_large());
      }
    } else {
      update_with_slices(self, batch,
                         [](auto& filter, const KeySlice& slice) { filter.add_batch(slice.keys); });
    }
    warn_if_over_capacity(self, batch);
  } while (batch.read_next_part());
}

template <class Self>
nb::object get_sizing_target(const Self& self) {
  const auto target = self.read([](const auto& filter) { return filter.get_sizing_target(); });
  if (!target) return nb::none();
  return import_from("bloomline._types", "SizingTarget")(target->key_count, target->fpr);
}

template <class Self>
void define_description(nb::class_<Self>& cls) {
  define_getter<Cost::scan>(
      cls, "estimate_count", [](const auto& filter) { return filter.estimate_count(); },
      "Estimate the number of distinct keys.");
  define_getter<Cost::scan>(
      cls, "estimate_fpr", [](const auto& filter) { return filter.estimate_fpr(); },
      "Return the probability that an absent key checks present, from all the blocks.");
  define_getter(
      cls, "size_bytes", [](const auto& filter) { return filter.size_bytes(); },
      "Return the size of the blocks.");
  define_getter(
      cls, "seed", [](const auto& filter) { return filter.seed(); }, "Return the option `seed`.");
  define_key_rules(cls);
  define_getter(
      cls, "get_layout", [](const auto& filter) { return get_name(filter.get_layout()); },
      "Return the option `layout`.");
  cls.def("get_sizing_target", get_sizing_target<Self>,
          "Return the key count and FPR that the filter was sized for, or None if unknown.")
      .def("__repr__", [](nb::handle self) {
        return import_from("bloomline._types", "describe_filter")(self);
      });
}

template <class Self>
nb::class_<Self> define_filter(nb::module_& module, const char* name, const char* docstring) {
  nb::class_<Self> cls(module, name, docstring, nb::is_final(), nb::is_weak_referenceable(),
                       get_filter_slots<Self>());
  cls.def("_add", add_key<Self>, nb::arg("key").none());
  define_container_methods(cls, add_keys<Self>);
  define_checking(
      cls,
      "Return an array of bool that is True for each row of `keys` that may be present.\n\n"
      "A null row is False if `nulls` is 'miss', and True if it is 'pass'.");
  define_description(cls);
  define_storage(cls);
  cls.def(
      "__eq__",
      [](const Self& self, const Self& other) { return access_both(self, other, std::equal_to()); },
      nb::is_operator());
  cls.attr("__hash__") = nb::none();
  return cls;
}

// Binds a sizing call that takes a key count and the number `parameter`, and returns a filter or
// only its Shape.
template <class T, class Result>
void define_sizing(nb::class_<Synchronized<T>>& cls, const char* name, const char* parameter,
                   Result (*size_filter)(std::uint64_t, double, const Options&),
                   const char* docstring) {
  cls.def_static(
      name,
      [=](nb::handle key_count, double number, const nb::kwargs& keywords) {
        const std::uint64_t count = parse_uint64(key_count, name, "key_count");
        const Options options = parse_options(keywords, name);
        if constexpr (std::same_as<Result, Shape>) {
          return make_shape(size_filter(count, number, options));
        } else {
          const GilRelease gil_release(count >= kLargeByteCount);
          return Synchronized<T>{size_filter(count, number, options)};
        }
      },
      nb::arg("key_count"), nb::arg(parameter), nb::arg("options"), docstring);
}

template <class T>
double compute_model_fpr(nb::handle shape, nb::handle key_count) {
  return T::model_fpr(parse_shape(shape, "model_fpr"),
                      parse_uint64(key_count, "model_fpr", "key_count"));
}

template <class T>
nb::class_<Synchronized<T>> define_fixed_size_filter(nb::module_& module, const char* name,
                                                     const char* docstring) {
  using Self = Synchronized<T>;
  nb::class_<Self> cls = define_filter<Self>(module, name, docstring);
  define_sizing(cls, "for_fpr", "fpr", T::for_fpr,
                "Make an empty filter whose FPR is `fpr` with `key_count` distinct keys.\n\n"
                "`options` are the fields of `Options`.");
  define_sizing(cls, "for_bits_per_key", "bits_per_key", T::for_bits_per_key,
                "Make an empty filter of about `key_count * bits_per_key` bits.");
  define_sizing(cls, "shape_for_fpr", "fpr", T::shape_for_fpr,
                "Return the shape that `for_fpr` would choose. It allocates nothing.");
  define_sizing(cls, "shape_for_bits_per_key", "bits_per_key", T::shape_for_bits_per_key,
                "Return the shape that `for_bits_per_key` would choose.");
  cls.def_static(
         "with_bytes",
         [](nb::handle size_bytes, const nb::kwargs& keywords) {
           const std::uint64_t size = parse_uint64(size_bytes, "with_bytes", "size_bytes");
           const Options options = parse_options(keywords, "with_bytes");
           const GilRelease gil_release(size >= kLargeByteCount);
           return Self{T::with_bytes(size, options)};
         },
         nb::arg("size_bytes"), nb::arg("options"),
         "Make an empty filter of `size_bytes`, rounded up to a multiple of 64.")
      .def_static("model_fpr", compute_model_fpr<T>, nb::arg("shape"), nb::arg("key_count"),
                  "Return the mean FPR of `shape` with `key_count` distinct keys.");
  define_deserialize(cls);
  define_getter(
      cls, "k", [](const auto& filter) { return filter.k(); },
      "Return the number of probes per key.");
  define_getter(
      cls, "is_over_capacity", [](const auto& filter) { return filter.is_over_capacity(); },
      "Return whether the FPR is above twice that of the sizing target, from a sample.");
  define_getter(
      cls, "passes_all", [](const auto& filter) { return filter.passes_all(); },
      "Return whether this is one full block, which passes every key.");
  return cls;
}

void bind_blocked_filter(nb::module_& module) {
  using Self = Synchronized<Filter>;
  auto cls = define_fixed_size_filter<Filter>(
      module, "Filter", "A Bloom filter of fixed size. Make one with `Filter.for_fpr`.");
  define_check_and_add(cls);
  define_merge(cls,
               "Add the keys of `other`, as `|=` does. One size must divide the other, and the "
               "options must agree.");
  define_combination(
      cls, "intersect", "__and__", "__iand__",
      [](Filter& filter, const FilterView& other) { filter.intersect(other); },
      "Keep the keys that `other` holds too, as `&=` does.");
  cls.def(
         "fold_to_fpr",
         [](Self& self, double fpr) {
           self.write([&](Filter& filter) { filter.fold_to_fpr(fpr); }, self.is_large());
         },
         nb::arg("fpr"), "Shrink the filter as far as keeps `estimate_fpr()` at most `fpr`.")
      .def_static(
          "pass_all", [] { return Self{Filter::pass_all()}; },
          "Make a filter that passes every key, and still does after any merge.");
}

std::size_t remove_keys(Synchronized<CountingFilter>& self, nb::handle keys) {
  KeyBatch batch(keys, make_context(self, "remove_batch"));
  std::size_t removed_count = 0;
  do {
    update_with_slices(self, batch, [&](CountingFilter& filter, const KeySlice& slice) {
      removed_count += filter.remove_batch(slice.keys);
    });
  } while (batch.read_next_part());
  return removed_count;
}

void bind_counting_filter(nb::module_& module) {
  auto cls = define_fixed_size_filter<CountingFilter>(
      module, "CountingFilter",
      "A filter that supports removal. Make one with `CountingFilter.for_fpr`.\n\n"
      "Remove only keys that you added: removing a false positive can make other keys absent.");
  define_merge(cls, "Add the counts of `other`, as `|=` does. The sizes and options must agree.");
  cls.def(
         "remove",
         [](Synchronized<CountingFilter>& self, nb::handle key) {
           const auto key_hash = hash_key(key, make_context(self, "remove"));
           return key_hash && self.write([&](CountingFilter& filter) {
             return filter.remove(key_hash->value);
           });
         },
         nb::arg("key").none(),
         "Remove `key` once. Return False, and change nothing, if it checks absent.")
      .def("remove_batch", remove_keys, nb::arg("keys").none(),
           "Call `remove` on each row of `keys`, and return how many were removed.");
  define_getter<Cost::scan>(cls, "stuck_counters", &CountingFilterView::stuck_counters,
                            "Return the number of counters that are permanently saturated.");
  cls.def(
      "get_overflow_bytes",
      [](const Synchronized<CountingFilter>& self) {
        return self.read([&](const auto&) { return self.value.get_overflow_bytes(); });
      },
      "Return the memory of the counts above 15, which is not part of `size_bytes()`.");
}

void bind_scalable_filter(nb::module_& module) {
  using Self = LimitedScalableFilter;
  auto cls = define_filter<Self>(
      module, "ScalableFilter",
      "A filter that grows, and keeps its FPR. Make one with `ScalableFilter.for_fpr`.");
  define_check_and_add(cls);
  define_getter(cls, "get_stage_count", &ScalableFilter::get_stage_count,
                "Return the number of stages. A check probes each of them.");
  cls.def_static(
         "for_fpr",
         [](nb::handle initial_key_count, double fpr, nb::handle max_bytes,
            const nb::kwargs& keywords) {
           const auto count = parse_uint64(initial_key_count, "for_fpr", "initial_key_count");
           const Options options = parse_options(keywords, "for_fpr");
           const std::uint64_t limit = parse_max_bytes(max_bytes, "for_fpr");
           const GilRelease gil_release(count >= kLargeByteCount);
           return Self{{ScalableFilter::for_fpr(count, fpr, options, limit)}, limit};
         },
         nb::arg("initial_key_count"), nb::arg("fpr"), nb::kw_only(),
         nb::arg("max_bytes") = nb::none(), nb::arg("options"),
         "Make an empty filter that first grows after `initial_key_count` distinct keys.\n\n"
         "An add that would grow it past `max_bytes` raises MemoryError. Earlier keys stay.")
      .def_static(
          "deserialize",
          [](nb::handle data, nb::handle max_bytes) {
            const std::uint64_t limit = parse_max_bytes(max_bytes, "deserialize");
            return deserialize_buffer(data, [limit](Bytes bytes) {
              return Self{{ScalableFilter::deserialize(bytes, nullptr, limit,
                                                       read_stored_normalization(bytes))},
                          limit};
            });
          },
          nb::arg("data"), nb::kw_only(), nb::arg("max_bytes") = nb::none(),
          "Copy the stored filter in `data`, which may then grow up to `max_bytes`.")
      .def_static(
          "_read",
          [](const nb::bytes& header, nb::handle read_chunk, nb::handle max_bytes) {
            const std::uint64_t limit = parse_max_bytes(max_bytes, "load");
            return Self{{ScalableFilter(detail::read_scalable(
                            {header.data(), header.size()}, make_input_reader(read_chunk), limit))},
                        limit};
          },
          nb::arg("header"), nb::arg("read_chunk"), nb::arg("max_bytes") = nb::none())
      .def("__reduce__", [](const Self& self) {
        const nb::dict keywords;
        keywords["max_bytes"] = self.max_bytes;
        return reduce_object(self, keywords);
      });
}

}  // namespace

void bind_filters(nb::module_& module) {
  bind_blocked_filter(module);
  bind_counting_filter(module);
  bind_scalable_filter(module);
}

}  // namespace bloomline::python
