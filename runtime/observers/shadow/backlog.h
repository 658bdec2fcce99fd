// Most buffers are only read by a launch, or have each byte written once. Such accesses cannot
// conflict, so they are only listed. They reach the grid if a later one must be compared with them.
#pragma once

#include <atomic>
#include <vector>

#include "exec/read_log.h"
#include "observers/shadow/clock.h"
#include "support/interval_map.h"

namespace bangcc {

// Stands for all launches that have used a buffer in some way.
class LatestLaunch {
 public:
  bool is(const Submission& launch) const { return position_ == launch.position; }
  bool precedes(const Submission& launch) const {
    const QueuePosition position = position_;
    return position != launch.position && launch.frontier.covers(position);
  }
  void add(const Submission& launch) {
    if (is(launch)) return;
    // No queue has that number, so only a sync of all queues comes after it.
    position_ = precedes(launch) ? launch.position
                                 : QueuePosition{UINT32_MAX, std::max(position_.load().serial,
                                                                      launch.position.serial)};
  }

 private:
  alignas(std::uint64_t) std::atomic<QueuePosition> position_ = QueuePosition{};
};

// One launch's reads of a buffer, or else its writes.
struct Backlog {
  struct Reader {
    Clock clock;
    std::size_t end;  // of its reads
  };
  struct Write {
    Bytes bytes;
    Epoch epoch;
  };

  explicit Backlog(Submission launch) : launch(std::move(launch)) {}

  void addReads(const Clock& clock, std::span<LoggedRead> more) {
    for (LoggedRead& read : more) {
      offsetBytes += std::span(read.offsets).size_bytes();
      reads.push_back(std::move(read));
    }
    readers.push_back({clock.boundTo(launch), reads.size()});
  }
  void addWrite(Bytes bytes, const Epoch& epoch) {
    written.assign(bytes.begin, bytes.end);
    if (!writes.empty() && writes.back().bytes.end == bytes.begin && writes.back().epoch == epoch) {
      writes.back().bytes.end = bytes.end;
    } else {
      writes.push_back({bytes, epoch});
    }
  }

  std::size_t listBytes() const {
    return sizeof *this + std::span(readers).size_bytes() + std::span(reads).size_bytes() +
           std::span(writes).size_bytes();
  }

  Submission launch;
  std::vector<Reader> readers;
  std::vector<LoggedRead> reads;
  std::size_t offsetBytes = 0;
  std::vector<Write> writes;
  IntervalSet<std::byte*> written;
};

}  // namespace bangcc
