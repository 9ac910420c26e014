// Calls that would lose keys must not compile. Each assertion also shows a valid call, so that it
// cannot pass through a typing error.
#include "support.hpp"

namespace test {
namespace {

// Each call is a generic lambda whose return type makes an invalid call a substitution failure.
#define CALL_WITH_ARGUMENT(expression) \
  decltype([]<class T>(T&& forwarded) -> decltype(void(expression)) {})
#define ARGUMENT std::forward<T>(forwarded)

template <class Call, class... Containers>
constexpr bool kRejectsTemporariesOf =
    (... && (std::invocable<Call, Containers&> && std::invocable<Call, const Containers&> &&
             !std::invocable<Call, Containers> && !std::invocable<Call, const Containers>));

template <class Call>
constexpr bool kRejectsTemporaryContainers =
    kRejectsTemporariesOf<Call, std::string, std::pmr::string, std::vector<std::byte>,
                          std::vector<char>, std::vector<unsigned char>, std::array<char, 128>> &&
    std::invocable<Call, std::string_view> && std::invocable<Call, std::span<const std::byte>> &&
    std::invocable<Call, Bytes>;

template <class View>
constexpr bool kViewRejectsTemporaries =
    kRejectsTemporaryContainers<CALL_WITH_ARGUMENT(View::open(ARGUMENT))> &&
    kRejectsTemporaryContainers<CALL_WITH_ARGUMENT(View::open(ARGUMENT, {}))> &&
    kRejectsTemporaryContainers<CALL_WITH_ARGUMENT(View::open_unverified(ARGUMENT))> &&
    kRejectsTemporaryContainers<CALL_WITH_ARGUMENT(View::over_blocks(ARGUMENT, {}))>;

static_assert(kViewRejectsTemporaries<FilterView>);
static_assert(kViewRejectsTemporaries<CountingFilterView>);
static_assert(kRejectsTemporaryContainers<CALL_WITH_ARGUMENT(FilterIndex::open(ARGUMENT))>);
static_assert(
    kRejectsTemporaryContainers<CALL_WITH_ARGUMENT(FilterIndex::open_unverified(ARGUMENT))>);
static_assert(
    kRejectsTemporaryContainers<CALL_WITH_ARGUMENT(ParquetFilterView<float>::open(ARGUMENT))>);
static_assert(
    kRejectsTemporaryContainers<CALL_WITH_ARGUMENT(ParquetFilterView<float>::open(ARGUMENT, 47))>);
static_assert(
    kRejectsTemporaryContainers<CALL_WITH_ARGUMENT(ParquetColumnFilterView::open({}, ARGUMENT))>);
static_assert(kRejectsTemporaryContainers<
              CALL_WITH_ARGUMENT(ParquetColumnFilterView::over_blocks({}, ARGUMENT))>);

// deserialize copies, so a temporary is safe.
static_assert(std::invocable<CALL_WITH_ARGUMENT(Filter::deserialize(ARGUMENT)), std::string>);

// A writable char array may be a C string or a fixed-width value, which are different keys.
template <class Call>
constexpr bool kRejectsWritableArray =
    !std::invocable<Call, char (&)[16]> && std::invocable<Call, const char (&)[16]> &&
    std::invocable<Call, char*>;

#define REJECTS_WRITABLE_ARRAY(Class, member) \
  kRejectsWritableArray<CALL_WITH_ARGUMENT(std::declval<Class&>().member(ARGUMENT))>

static_assert(kRejectsWritableArray<CALL_WITH_ARGUMENT(hash(ARGUMENT))>);
static_assert(kRejectsWritableArray<CALL_WITH_ARGUMENT(check_filters(std::span<const FilterView>(),
                                                                     ARGUMENT, {}))>);
static_assert(REJECTS_WRITABLE_ARRAY(Filter, add));
static_assert(REJECTS_WRITABLE_ARRAY(Filter, check));
static_assert(REJECTS_WRITABLE_ARRAY(Filter, prefetch));
static_assert(REJECTS_WRITABLE_ARRAY(Filter, check_and_add));
static_assert(REJECTS_WRITABLE_ARRAY(Filter, add_concurrent));
static_assert(REJECTS_WRITABLE_ARRAY(Filter, check_concurrent));
static_assert(REJECTS_WRITABLE_ARRAY(Filter, check_and_add_concurrent));
static_assert(REJECTS_WRITABLE_ARRAY(FilterView, check));
static_assert(REJECTS_WRITABLE_ARRAY(FilterView, prefetch));
static_assert(REJECTS_WRITABLE_ARRAY(CountingFilter, add));
static_assert(REJECTS_WRITABLE_ARRAY(CountingFilter, check));
static_assert(REJECTS_WRITABLE_ARRAY(CountingFilter, remove));
static_assert(REJECTS_WRITABLE_ARRAY(CountingFilter, prefetch));
static_assert(REJECTS_WRITABLE_ARRAY(CountingFilterView, check));
static_assert(REJECTS_WRITABLE_ARRAY(CountingFilterView, prefetch));
static_assert(REJECTS_WRITABLE_ARRAY(ScalableFilter, add));
static_assert(REJECTS_WRITABLE_ARRAY(ScalableFilter, check));
static_assert(REJECTS_WRITABLE_ARRAY(ScalableFilter, check_and_add));
static_assert(REJECTS_WRITABLE_ARRAY(ClassicFilter, add));
static_assert(REJECTS_WRITABLE_ARRAY(ClassicFilter, check));
static_assert(REJECTS_WRITABLE_ARRAY(FilterBuilder, add));
static_assert(REJECTS_WRITABLE_ARRAY(ParquetFilter<std::string_view>, add));
static_assert(REJECTS_WRITABLE_ARRAY(ParquetFilter<std::string_view>, check));
static_assert(REJECTS_WRITABLE_ARRAY(ParquetFilterView<std::string_view>, check));

#undef REJECTS_WRITABLE_ARRAY
#undef ARGUMENT
#undef CALL_WITH_ARGUMENT

}  // namespace
}  // namespace test
