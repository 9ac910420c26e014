// Column::from_arrow. differential.cpp runs it on random arrays of every supported type.
#include "support.hpp"

namespace test {

TEST_SUITE_BEGIN("api");

TEST_CASE("from_arrow applies the offset and the nulls of each level") {
  ArrowProducer producer;
  const std::array<std::int32_t, 6> offsets = {0, 1, 2, 3, 4, 5};
  const std::array<std::uint8_t, 1> value_validity = {0b10111};
  // The values are "b", "c", null and "e".
  ArrowNode& values =
      producer.make_array("u", 4, {value_validity.data(), offsets.data(), "abcde"}, 1);
  const auto check_rows = [](const ArrowNode& node, const std::vector<std::uint64_t>& expected) {
    std::vector<std::uint64_t> hashes(expected.size());
    CHECK(node.to_column().size() == expected.size());
    hash_batch({node.to_column()}, hashes);
    CHECK_RANGES_EQUAL(hashes, expected);
    CHECK((node.schema.release != nullptr));
    CHECK((node.array.release != nullptr));
  };
  check_rows(values, {hash("b"), hash("c"), kNullHash, hash("e")});

  const std::array<std::int8_t, 6> indices = {99, 99, 3, 99, 2, 0};
  const std::array<std::uint8_t, 1> index_validity = {0b110100};
  check_rows(ArrowProducer::attach_dictionary(
                 producer.make_array("c", 4, {index_validity.data(), indices.data()}, 2), values),
             {hash("e"), kNullHash, kNullHash, hash("b")});

  const std::array<std::int16_t, 6> run_ends = {0, 0, 2, 4, 5, 9};
  check_rows(producer.make_run_end_array(producer.make_array("s", 4, {nullptr, run_ends.data()}, 2),
                                         values, 4, 3),
             {hash("c"), kNullHash, hash("e"), hash("e")});
}

TEST_CASE("from_arrow reads empty arrays whose buffers are null") {
  ArrowProducer producer;
  auto filter = Filter::with_bytes(64);
  for (const auto& [format, buffer_count] :
       {std::pair{"l", 2U}, {"b", 2U}, {"u", 3U}, {"vu", 3U}, {"w:4", 2U}, {"n", 0U}}) {
    CAPTURE(std::string_view(format));
    const Column column =
        producer.make_array(format, 0, std::vector<const void*>(buffer_count)).to_column();
    filter.add_batch(column);
    CHECK(count_hits(filter, column) == 0);
  }
  CHECK(filter.estimate_fpr() == 0);
}

TEST_CASE("from_arrow reads empty strings that have no data buffer") {
  ArrowProducer producer;
  const std::array<std::int32_t, 40> offsets{};
  const Filter filter = make_filter_with_keys(std::array{std::string_view()}, 64);
  for_each_target([&] {
    CHECK(count_hits(
              filter,
              producer.make_array("u", 39, {nullptr, offsets.data(), nullptr}).to_column()) == 39);
    CHECK(count_hits(filter, producer.make_array("w:0", 39, {nullptr, nullptr}).to_column()) == 39);
  });
}

TEST_CASE("from_arrow throws unsupported with the name of a nested type or interval") {
  ArrowProducer producer;
  const std::array<std::int32_t, 1> integers = {1};
  for (const auto& [format, name] :
       std::initializer_list<std::pair<const char*, const char*>>{{"+l", "list"},
                                                                  {"+L", "list"},
                                                                  {"+vl", "list"},
                                                                  {"+vL", "list"},
                                                                  {"+w:3", "list"},
                                                                  {"+s", "struct"},
                                                                  {"+m", "map"},
                                                                  {"+ud:0,1", "union"},
                                                                  {"+us:0,1", "union"},
                                                                  {"tiM", "interval"},
                                                                  {"tiD", "interval"},
                                                                  {"tin", "interval"},
                                                                  {"?", "?"},
                                                                  {"", ""},
                                                                  {"lx", "lx"},
                                                                  {"tsx:", "tsx:"}}) {
    CAPTURE(std::string_view(format));
    ArrowNode& node = producer.make_array(format, 1, {nullptr, integers.data()});
    CHECK_ERROR(node.to_column(), unsupported, "from_arrow", name);
    CHECK_ERROR(
        ArrowProducer::attach_dictionary(producer.make_array("i", 0, {nullptr, nullptr}), node)
            .to_column(),
        unsupported, name);
    CHECK_ERROR(
        producer
            .make_run_end_array(producer.make_array("i", 1, {nullptr, integers.data()}), node, 1)
            .to_column(),
        unsupported, name);
  }
}

TEST_CASE("from_arrow throws invalid_argument for malformed formats and structs") {
  ArrowProducer producer;
  const std::array<std::int64_t, 8> integers = {1, 2, 3, 4};
  const auto make_node = [&](const char* format = "l") -> ArrowNode& {
    return producer.make_array(format, 2, {nullptr, integers.data()});
  };
  const auto is_refused = [](const ArrowNode& node) {
    return catch_error([&] { static_cast<void>(node.to_column()); }).has_value();
  };
  CHECK_FALSE(is_refused(make_node()));
  for (const char* format :
       {"d:", "d:10", "d:10,x", "d:10,2,24", "d:10,2,128,1", "w:", "w:-1", "w:4x", "u"}) {
    CAPTURE(std::string_view(format));
    CHECK(is_refused(make_node(format)));
  }
  const std::initializer_list<void (*)(ArrowNode&)> corruptions = {
      [](ArrowNode& node) { node.schema.release = nullptr; },
      [](ArrowNode& node) { node.array.release = nullptr; },
      [](ArrowNode& node) { node.schema.format = nullptr; },
      [](ArrowNode& node) { node.array.length = -1; },
      [](ArrowNode& node) { node.array.offset = -1; },
      [](ArrowNode& node) { node.array.n_buffers = 1; },
      [](ArrowNode& node) { node.array.buffers = nullptr; },
      [](ArrowNode& node) { node.buffers[1] = nullptr; },
      [](ArrowNode& node) { node.schema.dictionary = &node.schema; }};
  for (std::size_t index = 0; const auto corrupt : corruptions) {
    INFO("corruption ", index);
    ArrowNode& node = make_node();
    corrupt(node);
    CHECK(is_refused(node));
    ++index;
  }
  CHECK(is_refused(ArrowProducer::attach_dictionary(make_node("g"), make_node())));
  CHECK(is_refused(ArrowProducer::attach_dictionary(
      make_node(), ArrowProducer::attach_dictionary(make_node(), make_node()))));
  ArrowNode& runs = producer.make_run_end_array(make_node(), make_node(), 2);
  CHECK_FALSE(is_refused(runs));
  runs.array.n_children = 1;
  CHECK(is_refused(runs));
}

TEST_SUITE_END();

}  // namespace test
