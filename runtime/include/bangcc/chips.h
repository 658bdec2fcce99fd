// Facts about each chip, read by the translator and by the runtime. It needs C++20.
#ifndef BANGCC_CHIPS_H
#define BANGCC_CHIPS_H

#include <strings.h>

#include <cstddef>

#include "space.h"

namespace bangcc {

// What the chips of one generation have in common.
struct Generation {
  const char* computeName;  // as --bang-arch spells it

  // What lengths and addresses must be multiples of; in bytes, unless it says otherwise.
  unsigned vectorAddressMultiple = 1;
  unsigned vectorLengthMultiple = 1;
  unsigned matrixSideMultiple = 1;        // also of a fill
  unsigned elementCountMultiple = 1;      // of conversions and look-ups
  unsigned byteElementCountMultiple = 1;  // of conversions to or from 8 bits; at least 2 for 4 bits
  unsigned bitCountMultiple = 8;
  unsigned packedBitCountMultiple = 1;  // of a selection by bits
  unsigned convOutputChannelMultiple = 1;
  unsigned stridedMoveMultiple = 1;

  // A call this short reads all of its source before it writes. An MLU370 was seen to do that for
  // 1,020 bytes, and not for 4,092.
  unsigned readAheadBytes = 1024;
  unsigned wramLanes = 16;  // unless the program asks for another count
  bool saturates = false;   // arithmetic gives the largest number, never Inf or NaN
  bool truncatesScalarHalf = false;
  bool sumsPoolsInHalf = false;            // in two running sums, each rounded at every step
  bool searchKeepsLeadingNan = false;      // a maximum or minimum that starts at NaN stays NaN
  bool zeroesRestOfBlock = false;          // a result shorter than 128 bytes is followed by zeros
  bool convertsNanToZero = false;          // rather than to the largest integer
  bool convertsThroughSignedByte = false;  // to an unsigned one, unless it has a scratch vector
  bool copiesBetweenClusters = false;
};

// clang-format off
constexpr Generation generation2xx = {
    .computeName = "compute_20", .vectorAddressMultiple = 64, .vectorLengthMultiple = 128,
    .matrixSideMultiple = 64, .elementCountMultiple = 64, .byteElementCountMultiple = 128,
    .bitCountMultiple = 512, .packedBitCountMultiple = 512, .convOutputChannelMultiple = 64,
    .stridedMoveMultiple = 128, .readAheadBytes = 128,
    .wramLanes = 64, .saturates = true, .truncatesScalarHalf = true,
    .searchKeepsLeadingNan = true, .zeroesRestOfBlock = true, .convertsThroughSignedByte = true,
    .copiesBetweenClusters = true};
constexpr Generation generation3xx = {
    .computeName = "compute_30", .packedBitCountMultiple = 8, .stridedMoveMultiple = 128,
    .sumsPoolsInHalf = true, .searchKeepsLeadingNan = true, .copiesBetweenClusters = true};
constexpr Generation generation5xx = {.computeName = "compute_50", .convertsNanToZero = true};
// clang-format on

// Peak figures; zero where none is published. Bandwidths, the vector width and the 1 GHz are those
// that Cambricon/mlu-ops measures its operators against. An MLU370-M8 reports 1300 MHz.
struct Speeds {
  unsigned clockMhz;
  unsigned gdramMbPerSecond;
  unsigned vectorBytesPerCycle;  // of one core
};

// What the profile's model needs besides. All zero for a chip that it does not cover.
struct Timing {
  // In one cycle of one core, from Cambricon/mlu-ops' test harness. Int4 has twice the rate of
  // int8, and int16 half.
  unsigned int8MultiplyAdds;
  unsigned halfMultiplyAdds;
  unsigned floatMultiplyAdds;
  // Between a cluster and GDRAM. The MLU370's is from the same harness. The MLU270's is taken to be
  // a quarter of the chip's, which is also the figure of the one-cluster MLU220.
  unsigned clusterMbPerSecond;
  // These three are fitted to the GEMM tutorial's steps 3, 4 and 5 on an MLU270. The MLU370 is
  // taken to have the same latency, no loss in a cluster, and writes faster by its bandwidth.
  unsigned latencyNs;         // of a transfer to or from GDRAM; also a barrier's time
  unsigned contendedPercent;  // of a cluster's bandwidth, when its cores compete for it
  unsigned scatteredWriteNs;  // of the chip's GDRAM, for a write that does not follow the last
  // A guess: mlu-ops' guide says only that each instruction takes time to start.
  unsigned startCycles;
};

struct Chip {
  int arch;  // the value of __BANG_ARCH__
  const char* product;
  const char* archName;
  Generation generation;
  int clusters;
  std::size_t nramKib;  // per core
  std::size_t wramKib;  // per core
  std::size_t sramKib;  // per cluster
  std::size_t gdramGib;
  Speeds speeds = {};
  Timing timing = {};

  // Zero where the space is off chip.
  constexpr std::size_t capacity(Space space) const {
    return 1024 * (space == Space::Nram   ? nramKib
                   : space == Space::Wram ? wramKib
                   : space == Space::Sram ? sramKib
                                          : 0);
  }
  // The name that people use for the target.
  constexpr const char* name() const { return arch < 300 ? product : archName; }
  // In any case of letters. The name of a generation stands for each of its chips.
  bool isNamed(const char* text) const {
    const auto is = [&](const char* own) { return strcasecmp(own, text) == 0; };
    return is(product) || is(archName) || is(generation.computeName) ||
           (arch < 300 && is("MLU200"));
  }
};

// clang-format off
constexpr Chip chips[] = {
    {.arch = 220, .product = "MLU220", .archName = "mtp_220", .generation = generation2xx,
     .clusters = 1, .nramKib = 512, .wramKib = 512, .sramKib = 2048, .gdramGib = 4,
     .speeds = {.clockMhz = 1000, .gdramMbPerSecond = 25600, .vectorBytesPerCycle = 128}},
    {.arch = 270, .product = "MLU270", .archName = "mtp_270", .generation = generation2xx,
     .clusters = 4, .nramKib = 512, .wramKib = 1024, .sramKib = 2048, .gdramGib = 16,
     .speeds = {.clockMhz = 1000, .gdramMbPerSecond = 102400, .vectorBytesPerCycle = 128},
     .timing = {.int8MultiplyAdds = 4096, .halfMultiplyAdds = 0, .floatMultiplyAdds = 0,
     .clusterMbPerSecond = 25600, .latencyNs = 200, .contendedPercent = 40, .scatteredWriteNs = 23,
     .startCycles = 30}},
    {.arch = 290, .product = "MLU290", .archName = "mtp_290", .generation = generation2xx,
     .clusters = 16, .nramKib = 512, .wramKib = 512, .sramKib = 2048, .gdramGib = 32,
     .speeds = {.clockMhz = 1000, .gdramMbPerSecond = 1024000, .vectorBytesPerCycle = 128}},
    {.arch = 372, .product = "MLU370", .archName = "mtp_372", .generation = generation3xx,
     .clusters = 8, .nramKib = 768, .wramKib = 1024, .sramKib = 4096, .gdramGib = 24,
     .speeds = {.clockMhz = 1300, .gdramMbPerSecond = 307200, .vectorBytesPerCycle = 128},
     .timing = {.int8MultiplyAdds = 4096, .halfMultiplyAdds = 1536, .floatMultiplyAdds = 384,
     .clusterMbPerSecond = 128000, .latencyNs = 200, .contendedPercent = 100, .scatteredWriteNs = 8,
     .startCycles = 30}},
    {.arch = 592, .product = "MLU590", .archName = "mtp_592", .generation = generation5xx,
     .clusters = 12, .nramKib = 512, .wramKib = 512, .sramKib = 2048, .gdramGib = 48},
};
// clang-format on

constexpr int defaultArch = 270;

inline const Chip* findChip(int arch) {
  for (const Chip& chip : chips) {
    if (chip.arch == arch) return &chip;
  }
  return nullptr;
}

}  // namespace bangcc

#endif
