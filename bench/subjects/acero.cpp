#include "subjects/peers.hpp"

#ifdef BENCH_WITH_ARROW
#include <arrow/acero/bloom_filter.h>
#include <arrow/util/config.h>
#include <arrow/util/cpu_info.h>

#include <bit>
#include <stdexcept>
#endif

namespace bench {

#ifdef BENCH_WITH_ARROW
namespace {

void require_ok(const arrow::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.ToString());
}

}  // namespace

PeerInfo get_arrow_info() { return {"Arrow Acero and Parquet C++", ARROW_VERSION_STRING}; }

void add_acero_subject(SubjectList<IntKey>& subjects, std::size_t size_bytes) {
  if (!std::has_single_bit(size_bytes)) return;
  namespace acero = arrow::acero;
  const std::int64_t cpu_flags = arrow::internal::CpuInfo::GetInstance()->hardware_flags();
  const auto filter = std::make_shared<acero::BlockedBloomFilter>();
  const std::shared_ptr builder =
      acero::BloomFilterBuilder::Make(acero::BloomFilterBuildStrategy::SINGLE_THREADED);
  // Acero allocates 8 bits for each expected row.
  const auto row_count = static_cast<std::int64_t>(size_bytes);
  require_ok(
      builder->Begin(1, cpu_flags, arrow::default_memory_pool(), row_count, 1, filter.get()));
  const auto add = [builder, filter](std::span<const IntKey> hashes, std::uint8_t* /*results*/) {
    require_ok(builder->PushNextBatch(0, std::ssize(hashes), hashes.data()));
  };
  const auto check = [=](std::span<const IntKey> hashes, std::uint8_t* results) {
    filter->Find(cpu_flags, std::ssize(hashes), hashes.data(), results);
  };
  subjects.push_back({kAcero,
                      sizeof(std::uint64_t) << filter->log_num_blocks(),
                      {make_batch_call<IntKey>(add)},
                      {make_batch_call<IntKey>(check)}});
}

#else

PeerInfo get_arrow_info() { return {"Arrow Acero and Parquet C++", ""}; }
void add_acero_subject(SubjectList<IntKey>&, std::size_t) {}

#endif

}  // namespace bench
