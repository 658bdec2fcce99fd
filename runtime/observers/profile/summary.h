// One kernel's profile, as every format shows it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "observers/profile/profile.h"

namespace bangcc {

enum class Bound : std::uint8_t { Memory, Compute, Scalar, Latency };
constexpr const char* boundNames[] = {"memory", "compute", "scalar", "latency"};

struct Summary {
  struct Line {
    const Origin* origin;
    const char* family;
    LineTally tally;
    double busiestShare = 0;  // of its time, that falls on one core

    bool isOnMemoryCore() const { return 2 * tally.memoryCore > tally.time.contended; }
    bool isScalar() const { return tally.kind == CostClass::None; }
  };
  struct Direction {
    std::string name;
    Traffic traffic;
  };
  struct Part {
    std::string name;
    std::size_t touched;
  };
  struct Buffer {
    const Footprint* variable;
    std::size_t touched;
    std::vector<Part> parts;  // that are carved from it and touched, in their order
  };
  struct Memory {
    Space space;
    std::size_t touched = 0;
    std::size_t declared = 0;
    std::vector<Buffer> buffers = {};  // the most touched first
  };

  explicit Summary(const KernelProfile& profile);

  // Where the estimate lies between the two.
  Picoseconds expected(TimeBounds time) const;

  const KernelProfile& kernel;
  const Timing& timing;
  std::vector<Line> lines;  // the costliest first
  LineTally total;
  std::map<std::string, LineTally> families;
  std::vector<Direction> directions;
  std::vector<CoreTally> computeCores;  // those that had a task
  CoreTally allComputeCores;
  // The longest that any compute core, and any memory core, has each pipeline busy.
  std::array<PerPipeline<TimeBounds>, 2> busiest{};
  std::uint64_t barriers = 0;
  std::vector<Memory> memories;

  std::optional<Picoseconds> estimate;
  // What the estimate leaves out, or why there is none.
  std::vector<std::string> caveats;
  // These mean something only with an estimate. The last two are at the whole chip's peak.
  Bound bound = Bound::Latency;
  Picoseconds trafficTime = 0;
  Picoseconds arithmeticTime = 0;

 private:
  void gatherCores();
  void gatherLines();
  void gatherMemories();
  void findBound();
  void judgeEstimate();
};

// In the order of their first launches. The caller holds the lock of OpenProfiles while it uses
// them.
std::vector<Summary> summarise(const Profile& profile);

// "cluster 0, core 1", for an index of KernelTally::cores.
std::string nameOfCore(std::size_t index);
// "BLOCK" or "UNION1"
std::string typeOf(const LaunchShape& shape);
double microseconds(Picoseconds time);

}  // namespace bangcc
