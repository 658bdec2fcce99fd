// Most buffers are only read by a launch, or have each byte written once. Such accesses cannot
// conflict, so they are only listed. They reach the grid if a later one must be compared with them.
#pragma once

#include <atomic>
#include <list>
#include <ranges>
#include <vector>

#include "exec/read_log.h"
#include "observers/shadow/clock.h"
#include "support/interval_map.h"
#include "support/spin_lock.h"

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
struct LaunchAccesses {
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

  explicit LaunchAccesses(Submission launch) : launch(std::move(launch)) {}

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

// One buffer's, launch after launch. All but isEmpty need its lock.
class Backlog : public SpinLock {
 public:
  bool isEmpty() const { return isEmpty_; }
  // The grid would need less memory or time.
  bool isFull() const { return listBytes_ > maxListBytes || offsetBytes_ > maxOffsetBytes; }
  const LaunchAccesses* first() const { return launches_.empty() ? nullptr : &launches_.front(); }
  // Null unless the last launch is that one, and has written.
  const LaunchAccesses* writesOf(const Submission& launch) const {
    return isLast(launch) && !launches_.back().writes.empty() ? &launches_.back() : nullptr;
  }

  // Calls add with the launch's accesses. Those of retired launches are dropped, but for writes
  // that must be kept.
  void extend(const Submission& launch, bool keepsWrites, auto add) {
    if (isLast(launch)) {
      uncount(launches_.back());
    } else {
      dropRetired(keepsWrites);
      isEmpty_ = false;
      launches_.emplace_back(launch);
    }
    add(launches_.back());
    listBytes_ += launches_.back().listBytes();
    offsetBytes_ += launches_.back().offsetBytes;
  }

  // Calls read(clock, origin, operand) and write(bytes, epoch) for all, in order, and forgets them.
  void drain(auto read, auto write) {
    for (; !launches_.empty(); dropFirst()) {
      const LaunchAccesses& accesses = launches_.front();
      auto plain = accesses.reads.begin();
      auto gather = accesses.gathers.begin();
      for (const auto& [clock, readCount, gatherCount] : accesses.readers) {
        for (const auto end = plain + readCount; plain != end; ++plain)
          read(clock, plain->origin, plain->operand());
        for (const auto end = gather + gatherCount; gather != end; ++gather)
          gather->forEachPiece(
              [&](const Operand& piece) { read(clock, gather->piece.origin, piece); });
      }
      for (const auto& [bytes, epoch] : accesses.writes) write(bytes, epoch);
    }
    isEmpty_ = true;
  }

 private:
  static constexpr std::size_t maxListBytes = std::size_t{256} << 10;
  static constexpr std::size_t maxOffsetBytes = std::size_t{64} << 20;

  bool isLast(const Submission& launch) const {
    return !launches_.empty() && launches_.back().launch.position == launch.position;
  }
  void uncount(const LaunchAccesses& accesses) {
    listBytes_ -= accesses.listBytes();
    offsetBytes_ -= accesses.offsetBytes;
  }
  void dropFirst() {
    uncount(launches_.front());
    launches_.pop_front();
  }
  void dropRetired(bool keepsWrites) {
    if (launches_.empty()) return;
    const Frontier retired = retiredWork();
    while (!launches_.empty() && retired.covers(launches_.front().launch.position) &&
           (launches_.front().writes.empty() || !keepsWrites))
      dropFirst();
  }

  std::atomic<bool> isEmpty_ = true;
  std::size_t listBytes_ = 0;
  std::size_t offsetBytes_ = 0;
  std::list<LaunchAccesses> launches_;
};

}  // namespace bangcc
