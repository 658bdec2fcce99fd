// How long one call would take on the card, and how a core's pipelines overlap. Times are whole
// numbers, so that their sums do not depend on the order in which cores finish.
#pragma once

#include <algorithm>
#include <cstdint>

#include "exec/grid.h"
#include "exec/pipeline_order.h"
#include "observers/profile/effort.h"

namespace bangcc {

using Picoseconds = std::uint64_t;

constexpr Picoseconds nanosecond = 1000;
constexpr std::size_t pipelineCount = std::size(pipelines);

// The card's time lies between these two.
struct TimeBounds {
  Picoseconds contended = 0;  // if all cores want GDRAM at the same moments
  Picoseconds alone = 0;      // if the core never waits for another's use of it

  static TimeBounds of(Picoseconds time) { return {time, time}; }
  TimeBounds operator+(TimeBounds other) const {
    return {contended + other.contended, alone + other.alone};
  }
  TimeBounds& operator+=(TimeBounds other) { return *this = *this + other; }
  // Never below zero.
  TimeBounds operator-(TimeBounds other) const {
    return {contended - std::min(contended, other.contended), alone - std::min(alone, other.alone)};
  }
  TimeBounds operator*(std::uint64_t times) const { return {contended * times, alone * times}; }
  TimeBounds scaled(double factor) const {
    return {static_cast<Picoseconds>(contended * factor), static_cast<Picoseconds>(alone * factor)};
  }
};

inline TimeBounds later(TimeBounds a, TimeBounds b) {
  return {std::max(a.contended, b.contended), std::max(a.alone, b.alone)};
}

struct Duration {
  TimeBounds busy = {};       // of its pipeline
  TimeBounds forPieces = {};  // the part of that which longer pieces would save
  Picoseconds startUp = 0;    // the part that any call takes
  Picoseconds latency = 0;    // from then until the result is there
  Picoseconds gdram = 0;      // of the chip's memory
  Picoseconds atPeak = 0;     // of its arithmetic
};

class CardModel {
 public:
  explicit CardModel(const Grid& grid);

  static bool covers(const Chip& chip) { return chip.speeds.clockMhz != 0; }
  // A chip that it does not cover has the MLU370's figures, which serve only to rank lines.
  static const Chip& figuresOf(const Chip& chip) {
    return *findChip(covers(chip) ? chip.arch : 372);
  }
  // From the bounds of the slowest core, and the time that the chip's GDRAM is busy.
  static Picoseconds estimate(const Timing& timing, TimeBounds cores, Picoseconds gdram);

  const Timing& timing() const { return timing_; }
  Duration durationOf(const Effort& effort, bool isMemoryCore) const {
    return effort.linesRead + effort.linesWritten != 0 ? offChip(effort, isMemoryCore)
                                                       : onChip(effort);
  }
  Picoseconds turnIn(Space space) const;
  Picoseconds gdramTimeOf(std::uint64_t bytes) const {
    return bytes / gdramLineBytes * chipPerLine_;
  }

  std::size_t jobs() const { return jobs_; }
  // Job j runs after job j - jobsAtOnce, on the same cores.
  std::size_t jobsAtOnce() const { return jobsAtOnce_; }
  std::size_t coresAtOnce(bool areMemoryCores) const { return shares_[areMemoryCores].cores; }

 private:
  struct Share {
    std::size_t cores;
    Picoseconds perLine;
    Picoseconds perLineToWram;
  };

  Duration offChip(const Effort& effort, bool isMemoryCore) const;
  Duration onChip(const Effort& effort) const;
  Share shareOf(std::size_t cores, std::size_t clusters, unsigned mostMbPerSecond) const;

  const Timing& timing_;
  std::size_t jobs_;
  std::size_t jobsAtOnce_;
  Picoseconds cycle_;
  unsigned vectorShift_;  // from bytes to cycles
  Picoseconds chipPerLine_;
  std::array<Share, 2> shares_;  // of a compute core and of a memory core
};

// The time on one core, from the start of its job.
class CoreClock {
 public:
  struct Span {
    Picoseconds start;  // contended, as the next two
    Picoseconds length;
    Picoseconds overlap;  // between IO and Compute
    Picoseconds latency;  // that nothing before it in the pipeline hides
  };

  // Runs that many calls in a row. One that blocks waits for the Compute work before it, and holds
  // up what follows.
  Span run(Pipeline pipeline, const Duration& duration, std::uint64_t calls, bool blocks) {
    // Two syncs, written out because short calls would spend much of their time in them.
    const TimeBounds start =
        later(order_.start.of(pipeline), blocks ? order_.end.of(Pipeline::Compute) : TimeBounds{});
    const TimeBounds latency = TimeBounds::of(duration.latency);
    const TimeBounds end = start + ((blocks ? duration.busy + latency : duration.busy) * calls);
    const Picoseconds otherEnd =
        pipeline == Pipeline::Io        ? order_.end.of(Pipeline::Compute).contended
        : pipeline == Pipeline::Compute ? order_.end.of(Pipeline::Io).contended
                                        : 0;
    const bool wasIdle = order_.end.of(pipeline).contended <= start.contended;
    order_.start.of(pipeline) = end;
    order_.end.of(pipeline) = later(order_.end.of(pipeline), blocks ? end : end + latency);
    if (blocks) {
      for (TimeBounds& next : order_.start) next = later(next, order_.end.of(pipeline));
    }
    return {start.contended, end.contended - start.contended,
            std::clamp(otherEnd, start.contended, end.contended) - start.contended,
            duration.latency * (blocks ? calls : wasIdle)};
  }
  void sync(PipelineSet producers, PipelineSet consumers) { order_.sync(producers, consumers); }
  // Waits for all of the core's work.
  TimeBounds drain() {
    order_.sync(allPipelines, allPipelines);
    return order_.start.of(Pipeline::Scalar);
  }
  void waitUntil(TimeBounds time) { order_.start.fill(later(drain(), time)); }

 private:
  PipelineOrder<TimeBounds, later> order_;
};

}  // namespace bangcc
