// Most buffers are only read by a launch, or have each byte written once. Such accesses cannot
// conflict, so they are only listed. They reach the grid if a later one must be compared with them.
#pragma once

#include <atomic>
#include <ranges>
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
    position_ =
        precedes(launch)
            ? launch.position
            : QueuePosition{UINT32_MAX, std::max(position_.load().serial, launch.position.serial)};
  }

 private:
  alignas(std::uint64_t) std::atomic<QueuePosition> position_ = QueuePosition{};
};

// One launch's reads of a buffer, or else its writes.
struct Backlog {
  struct Reader {
    Clock clock;
    std::uint32_t readCount;
    std::uint32_t gatherCount;
  };
  struct Write {
    Bytes bytes;
    Epoch epoch;
  };
  // Those who take turns with a buffer can leave gaps, for a while.
  static constexpr std::size_t maxWrittenRanges = 512;
  static constexpr std::size_t maxWritesLookedBack = 16;

  explicit Backlog(Submission launch) : launch(std::move(launch)) {}

  void addReads(const Clock& clock, std::span<const LoggedRead> more,
                std::span<LoggedGather> moreGathers) {
    reads.append_range(more);
    for (LoggedGather& gather : moreGathers) {
      offsetBytes += sizeof gather + std::span(gather.offsets).size_bytes();
      gathers.push_back(std::move(gather));
    }
    readers.emplace_back(clock.boundTo(launch), more.size(), moreGathers.size());
  }

  bool isUnwritten(Bytes bytes) const {
    return written.all().size() < maxWrittenRanges && !written.meets(bytes.begin, bytes.end);
  }
  bool wasLatelyWrittenBy(const Clock& clock, Bytes bytes) const {
    return std::ranges::any_of(writes | std::views::reverse | std::views::take(maxWritesLookedBack),
                               [&](const Write& write) {
      return write.bytes.contains(bytes) && clock.kinshipWith(write.epoch) == Kinship::Core;
    });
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
  std::vector<Write> writes;
  IntervalSet<std::byte*> written;
  std::vector<Reader> readers;
  std::vector<LoggedRead> reads;
  std::vector<LoggedGather> gathers;
  std::size_t offsetBytes = 0;
};

}  // namespace bangcc
