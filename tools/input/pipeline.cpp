// Each thread takes a whole chunk through three stages: reading, which is exclusive; parsing and
// hashing, which is parallel; and delivery, which is in input order. So the load balances itself
// whichever stage is the slowest, and a chunk stays in the cache of one core.
#include "input/pipeline.hpp"

#include <atomic>
#include <chrono>
#include <thread>

#include "input/chunk_processor.hpp"
#include "input/input_files.hpp"

namespace cli {
namespace {

// A ticket lock whose tickets are chunk indices: it admits one chunk to a stage at a time, in
// order.
class Sequencer {
 public:
  void wait_for_index(std::uint32_t chunk_index) const {
    // Most waits are shorter than the latency of a sleep and a wake-up.
    constexpr std::chrono::microseconds kSpinDuration{200};
    const auto spin_deadline = std::chrono::steady_clock::now() + kSpinDuration;
    for (std::uint32_t current = current_index_; current != chunk_index; current = current_index_) {
      if (std::chrono::steady_clock::now() < spin_deadline) {
        std::this_thread::yield();
      } else {
        current_index_.wait(current);
      }
    }
  }

  void advance_index() {
    ++current_index_;
    current_index_.notify_all();
  }

 private:
  std::atomic<std::uint32_t> current_index_ = 0;  // Wraps around, as the chunk index does.
};

struct ReadCanceled : std::exception {};

class Pipeline {
 public:
  Pipeline(const InputOptions& options, const KeyFormat& key_format, const BatchConsumer& consume)
      : options_(options),
        key_format_(key_format),
        consume_(consume),
        reader_(options, [this] { wait_for_deliveries(); }) {}

  void run_threads() {
    {
      std::jthread second_thread;
      if (std::thread::hardware_concurrency() > 1) {
        second_thread = std::jthread([this] { process_chunks(); });
      }
      process_chunks();
    }
    if (first_error_) std::rethrow_exception(first_error_);
  }

 private:
  void process_chunks() {
    ChunkProcessor processor(options_, key_format_);
    for (bool has_chunk = true; has_chunk && !is_stopped_;) {
      const std::uint32_t chunk_index = next_chunk_index_++;
      std::exception_ptr error;
      const auto run_stage = [&](const auto& stage) {
        try {
          if (!error && !is_stopped_) stage();
        } catch (...) {
          error = std::current_exception();
        }
      };

      read_sequencer_.wait_for_index(chunk_index);
      reading_chunk_index_ = chunk_index;
      has_chunk = false;
      if (!is_input_finished_) run_stage([&] { has_chunk = processor.read_chunk(reader_); });
      is_input_finished_ = !has_chunk || processor.has_line_error();
      read_sequencer_.advance_index();

      if (has_chunk) run_stage([&] { processor.parse_chunk(); });

      delivery_sequencer_.wait_for_index(chunk_index);
      if (has_chunk) run_stage([&] { is_stopped_ = !processor.deliver_chunk(state_, consume_); });
      if (error && !is_stopped_.exchange(true)) first_error_ = error;
      delivery_sequencer_.advance_index();
    }
  }

  // Runs before a read that may block. An earlier chunk may still stop the pipeline, and a thread
  // that is blocked on an idle pipe could not be joined.
  void wait_for_deliveries() const {
    delivery_sequencer_.wait_for_index(reading_chunk_index_);
    if (is_stopped_) throw ReadCanceled();
  }

  const InputOptions& options_;
  const KeyFormat& key_format_;
  const BatchConsumer& consume_;
  std::atomic<std::uint32_t> next_chunk_index_ = 0;
  std::atomic<bool> is_stopped_ = false;

  Sequencer read_sequencer_;  // Guards the next three members.
  ChunkReader reader_;
  std::uint32_t reading_chunk_index_ = 0;
  bool is_input_finished_ = false;

  Sequencer delivery_sequencer_;  // Guards the next two members.
  DeliveryState state_;
  std::exception_ptr first_error_;
};

}  // namespace

std::uint64_t read_key_batches(const InputOptions& options, const KeyFormat& key_format,
                               Progress progress, const BatchConsumer& consume) {
  // Report a bad option or a missing file before a long input is read.
  validate_encoding(options);
  for (const std::string& path : options.paths) query_input_status(path);
  std::uint64_t record_count = 0;
  const BatchConsumer count_and_consume = [&](const KeyBatch& batch) {
    progress.show_count(record_count += batch.records.size());
    return consume(batch);
  };
  Pipeline(options, key_format, count_and_consume).run_threads();
  return record_count;
}

}  // namespace cli
