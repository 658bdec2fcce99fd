// One kernel's profile, as every format shows it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "observers/profile/profile.h"

namespace bangcc {

struct Summary {
  struct Line {
    const Origin* origin;
    const char* family;
    LineTally tally;
  };
  struct Direction {
    std::string name;
    Traffic traffic;
  };
  struct Memory {
    Space space;
    std::size_t used;
    std::vector<Buffer> buffers;  // the largest first
  };

  explicit Summary(const KernelProfile& profile);

  const KernelProfile& kernel;
  std::vector<Line> lines;  // the costliest first
  LineTally total;
  std::map<std::string, LineTally> families;
  std::vector<Direction> directions;
  std::vector<CoreTally> cores;
  std::vector<CoreTally> computeCores;  // those that had a task
  CoreTally allComputeCores;
  std::uint64_t barriers = 0;
  std::vector<Memory> memories;

  std::optional<Picoseconds> estimate;
  // What the estimate leaves out, or why there is none.
  std::vector<std::string> caveats;

 private:
  void gatherLines(const KernelTally& tally);
  void gatherMemories(const KernelTally& tally);
  void judgeEstimate(const KernelTally& tally);
};

// "cluster 0, core 1", for an index of KernelTally::cores.
std::string nameOfCore(std::size_t index);
double microseconds(Picoseconds time);

}  // namespace bangcc
