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

// What the profile's model needs besides. It covers only chips that have Speeds.
//
// "Fitted" is to the times of 63 contest kernels and six lab programs on MLU370s. docs/profile.md
// names them, and gives the errors.
struct Timing {
  // From Cambricon/mlu-ops' test harness. Multiply-adds are in one cycle of one core. Int4 has
  // twice the rate of int8, and int16 half.
  unsigned int8MultiplyAdds = 0;
  unsigned halfMultiplyAdds = 0;
  unsigned floatMultiplyAdds = 0;
  unsigned clusterMbPerSecond =
      0;  // to GDRAM; before the MLU370, taken to be its share of the chip's

  // Fitted and rounded to two digits, like all that follow unless they say otherwise.
  unsigned launchNs = 2900;
  unsigned nextJobNs = 2500;  // between two jobs on the same cores
  unsigned latencyNs = 340;   // of a transfer to or from GDRAM; and of a barrier between clusters
  unsigned achievedPercent = 88;  // of the peak bandwidth
  // Cores fall out of step, and then one computes while another has the memory. This is how much is
  // left of the wait that they would have in step.
  unsigned inStepPercent = 37;
  unsigned coreMbPerSecond = 15000;  // to GDRAM
  unsigned wramMbPerSecond = 16000;  // from GDRAM to the WRAMs of one cluster
  // An assumption: a smaller buffer is read from GDRAM once. Lab 06 needs at least 1 MiB.
  unsigned cacheKib = 2048;
  // The least time for each piece of a copy, on one core.
  unsigned gdramPieceNs = 44;
  unsigned shortStoreNs = 240;  // of less than 64 bytes
  unsigned onChipPiecePs = 1900;
  // Before each call on chip does any work.
  unsigned vectorStartNs = 20;
  unsigned moveStartNs = 71;    // also the time of a barrier within a cluster
  unsigned poolPlacePs = 1100;  // the least time for one place of a window
  unsigned activationPasses = 12;
  // One turn of a scalar loop, by the memory that it uses.
  unsigned nramTurnNs = 34;
  unsigned sramTurnNs = 98;
  unsigned gdramTurnNs = 620;

  // Only the MLU270 has needed these two.
  unsigned contendedPercent = 100;  // of a cluster's bandwidth, when its cores compete for it
  unsigned scatteredWriteNs = 0;  // of the chip's GDRAM, for a write that does not follow the last
  bool isVerified = false;        // against times on this chip
};

// The latency and the last two are fitted to the GEMM tutorial's steps 3 to 6 on an MLU270. No
// cache is assumed, and the rest is the MLU370's. The other two chips' scattered writes are scaled
// by their bandwidth.
constexpr Timing timing2xx(unsigned int8MultiplyAdds, unsigned clusterMbPerSecond,
                           unsigned scatteredWriteNs, bool isVerified) {
  return {.int8MultiplyAdds = int8MultiplyAdds,
          .clusterMbPerSecond = clusterMbPerSecond,
          .latencyNs = 180,
          .coreMbPerSecond = clusterMbPerSecond,
          .wramMbPerSecond = clusterMbPerSecond,
          .cacheKib = 0,
          .contendedPercent = 35,
          .scatteredWriteNs = scatteredWriteNs,
          .isVerified = isVerified};
}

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
     .speeds = {.clockMhz = 1000, .gdramMbPerSecond = 25600, .vectorBytesPerCycle = 128},
     .timing = timing2xx(2048, 25600, 100, false)},
    {.arch = 270, .product = "MLU270", .archName = "mtp_270", .generation = generation2xx,
     .clusters = 4, .nramKib = 512, .wramKib = 1024, .sramKib = 2048, .gdramGib = 16,
     .speeds = {.clockMhz = 1000, .gdramMbPerSecond = 102400, .vectorBytesPerCycle = 128},
     .timing = timing2xx(4096, 25600, 25, true)},
    {.arch = 290, .product = "MLU290", .archName = "mtp_290", .generation = generation2xx,
     .clusters = 16, .nramKib = 512, .wramKib = 512, .sramKib = 2048, .gdramGib = 32,
     .speeds = {.clockMhz = 1000, .gdramMbPerSecond = 1024000, .vectorBytesPerCycle = 128},
     .timing = timing2xx(4096, 64000, 3, false)},
    {.arch = 372, .product = "MLU370", .archName = "mtp_372", .generation = generation3xx,
     .clusters = 8, .nramKib = 768, .wramKib = 1024, .sramKib = 4096, .gdramGib = 24,
     .speeds = {.clockMhz = 1300, .gdramMbPerSecond = 307200, .vectorBytesPerCycle = 128},
     .timing = {.int8MultiplyAdds = 4096, .halfMultiplyAdds = 1536, .floatMultiplyAdds = 384,
     .clusterMbPerSecond = 128000, .isVerified = true}},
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
