// Facts about each chip, read by the translator and by the runtime.
#ifndef BANGCC_CHIPS_H
#define BANGCC_CHIPS_H

#include <cstddef>
#include <cstdint>

namespace bangcc {

enum class Space : std::uint8_t { Nram, Wram, Sram, Ldram, Gdram };

constexpr const char* spaceNames[] = {"NRAM", "WRAM", "SRAM", "LDRAM", "GDRAM"};
constexpr const char* nameOf(Space space) { return spaceNames[static_cast<int>(space)]; }

constexpr int coresPerCluster = 4;
constexpr int memoryCoreId = 0x80;
constexpr std::size_t onChipAlignment = 64;

// What the chips of one generation have in common.
struct Generation {
  const char* computeName;  // as --bang-arch spells it

  // What lengths and addresses must be multiples of; in bytes, unless it says otherwise.
  unsigned vectorAddressMultiple;
  unsigned vectorLengthMultiple;
  unsigned matrixSideMultiple;    // also of a fill
  unsigned elementCountMultiple;  // of conversions and look-ups; twice this with bytes
  unsigned bitCountMultiple;
  unsigned convOutputChannelMultiple;
  unsigned stridedMoveMultiple;

  unsigned wramLanes;  // unless the program asks for another count
  bool saturates;      // arithmetic gives the largest number, never Inf or NaN
  bool truncatesScalarHalf;
  bool searchKeepsLeadingNan;  // a maximum or minimum that starts at NaN stays NaN
  bool zeroesRestOfBlock;      // a result shorter than 128 bytes is followed by zeros
  bool convertsNanToZero;      // rather than to the largest integer
  bool copiesBetweenClusters;
};

constexpr Generation generation2xx = {"compute_20", 64,   128,  64,   64,   512,   64,  128,
                                      64,           true, true, true, true, false, true};
constexpr Generation generation3xx = {"compute_30", 1,     1,     1,    1,     8,     1,   128,
                                      16,           false, false, true, false, false, true};
constexpr Generation generation5xx = {"compute_50", 1,     1,     1,     1,     8,    1,    1,
                                      16,           false, false, false, false, true, false};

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

constexpr Timing mlu270Timing = {4096, 0, 0, 25600, 200, 40, 23, 30};
constexpr Timing mlu370Timing = {4096, 1536, 384, 128000, 200, 100, 8, 30};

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
  Speeds speeds;
  Timing timing;

  // Zero where the space is off chip.
  constexpr std::size_t capacity(Space space) const {
    return 1024 * (space == Space::Nram   ? nramKib
                   : space == Space::Wram ? wramKib
                   : space == Space::Sram ? sramKib
                                          : 0);
  }
  // The name that people use for the target.
  constexpr const char* name() const { return arch < 300 ? product : archName; }
};

constexpr Chip chips[] = {
    {220, "MLU220", "mtp_220", generation2xx, 1, 512, 512, 2048, 4, {1000, 25600, 128}, {}},
    {270,
     "MLU270",
     "mtp_270",
     generation2xx,
     4,
     512,
     1024,
     2048,
     16,
     {1000, 102400, 128},
     mlu270Timing},
    {290, "MLU290", "mtp_290", generation2xx, 16, 512, 512, 2048, 32, {1000, 1024000, 128}, {}},
    {372,
     "MLU370",
     "mtp_372",
     generation3xx,
     8,
     768,
     1024,
     4096,
     24,
     {1300, 307200, 128},
     mlu370Timing},
    {592, "MLU590", "mtp_592", generation5xx, 12, 512, 512, 2048, 48, {0, 0, 0}, {}},
};

constexpr int defaultArch = 270;

inline const Chip* findChip(int arch) {
  for (const Chip& chip : chips) {
    if (chip.arch == arch) return &chip;
  }
  return nullptr;
}

}  // namespace bangcc

#endif
