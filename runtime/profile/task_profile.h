#pragma once

#include <vector>

#include "checks/operand.h"
#include "profile/launch_profile.h"

namespace bangcc {

class Core;

// Counts the calls of one task, and moves its clock on.
class TaskProfile {
 public:
  void begin(Core& core, std::size_t worker);
  // Returns when the task would end.
  Picoseconds end();

  // These describe the call that is under way.
  void noteOperand(std::size_t bytes) {
    effort_.bytes = std::max<std::uint64_t>(effort_.bytes, bytes);
  }
  void noteTransfer(Space from, Space to, std::size_t bytes);
  void noteCopy(const Operand& dst, const Operand& src);
  // Both ignore what is on chip.
  void noteAccess(const Operand& operand);
  void noteScattered(Space space, Access access, std::size_t size, std::size_t count);
  void noteProduct(std::uint64_t multiplyAdds, ElementType first, ElementType second);
  // Does nothing for a call that had no operand, as one that is another core's work.
  void finishCall(const Call& call, Pipeline pipeline, bool blocks);

  void order(PipelineSet producers, PipelineSet consumers) { clock_.order(producers, consumers); }
  // Returns when the core gets there.
  Picoseconds arriveAtBarrier();
  void leaveBarrier(const Call& call, Picoseconds lastArrival);
  void notePoll() { ++polls_; }

 private:
  // A plain copy, and the steps from the one before it.
  struct Copy {
    const std::byte* dst;
    const std::byte* src;
    std::size_t size;
    std::ptrdiff_t dstStep;
    std::ptrdiff_t srcStep;
  };

  void followRun(LineTally& line, bool continues);
  void noteLoad(OriginId origin);
  void addSlice(const Slice& slice);

  Core* core_ = nullptr;
  LaunchProfile* launch_ = nullptr;
  KernelTally* tally_ = nullptr;
  std::uint32_t job_ = 0;
  std::uint16_t coreOnChip_ = 0;
  OriginCache origins_;
  CoreClock clock_;
  CoreTally counts_;
  Picoseconds gdramTime_ = 0;
  std::size_t polls_ = 0;

  Effort effort_;
  std::size_t direction_ = 0;
  std::uint64_t transferred_ = 0;
  std::uint64_t loadHash_ = 0;
  Copy copy_{};

  OriginId lastOrigin_ = 0;
  LineTally* lastLine_ = nullptr;
  Copy lastCopy_{};
  std::uint64_t runLength_ = 0;
  const std::byte* lastWriteEnd_ = nullptr;

  std::vector<Loads> loads_;
  std::vector<Slice> slices_;
  std::size_t allowance_ = 0;
  bool isShortened_ = false;
};

}  // namespace bangcc
