// How long one call would take on the card, and how a core's pipelines overlap. Times are whole
// numbers, so that their sums do not depend on the order in which cores finish.
#pragma once

#include <algorithm>
#include <cstdint>

#include "exec/grid.h"
#include "exec/pipeline_order.h"

namespace bangcc {

using Picoseconds = std::uint64_t;

constexpr std::size_t pipelineCount = std::size(pipelines);
constexpr std::size_t gdramLineBytes = 64;

// What one call does.
struct Effort {
  std::uint64_t bytes = 0;            // of its largest operand
  std::uint64_t offChipBytes = 0;     // in whole lines
  std::uint64_t scatteredWrites = 0;  // pieces off chip that do not follow the one before
  std::uint64_t multiplyAdds = 0;
  ElementType factorType = ElementType::Other;  // the wider of the two
};

struct Duration {
  Picoseconds busy = 0;     // of its pipeline
  Picoseconds latency = 0;  // from then until the result is there
  Picoseconds gdram = 0;    // of the chip's memory
};

// Every core that a launch runs at once is taken to compete for GDRAM all the time.
class CardModel {
 public:
  explicit CardModel(const Grid& grid);

  static bool covers(const Chip& chip) { return chip.timing.latencyNs != 0; }
  // All zero on a chip that it does not cover.
  Duration durationOf(const Effort& effort, bool isMemoryCore) const;
  Picoseconds barrierTime() const { return latency_; }

  std::size_t jobs() const { return jobs_; }
  // Job j runs after job j - jobsAtOnce, on the same cores.
  std::size_t jobsAtOnce() const { return jobsAtOnce_; }

 private:
  struct Share {
    double picosecondsPerByte = 0;
    Picoseconds perScatteredWrite = 0;
  };

  Share shareOf(std::size_t inCluster, std::size_t onChip) const;

  const Chip& chip_;
  std::size_t jobs_;
  std::size_t jobsAtOnce_;
  Picoseconds latency_;
  Share core_;
  Share memoryCore_;
};

// The time on one core, from the start of its job.
class CoreClock {
 public:
  struct Span {
    Picoseconds start;
    Picoseconds length;
    Picoseconds overlap;  // between IO and Compute
  };

  // A call that blocks waits for the Compute work before it, and holds up what follows.
  Span run(Pipeline pipeline, const Duration& duration, bool blocks);
  void sync(PipelineSet producers, PipelineSet consumers) { order_.sync(producers, consumers); }
  // Waits for all of the core's work.
  Picoseconds drain();
  void waitUntil(Picoseconds time);

 private:
  PipelineOrder<Picoseconds, std::ranges::max> order_;
};

}  // namespace bangcc
