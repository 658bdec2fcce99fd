#include <array>
#include <cstring>
#include <mutex>

#include "compute/map.h"
#include "intrinsics/scattered.h"
#include "sanitizer/findings.h"

namespace bangcc {
namespace {

// One allocation always has the same lock, so updates that overlap exclude each other.
std::mutex& lockFor(const Operand& target) {
  static std::array<std::mutex, 61> locks;
  return locks[reinterpret_cast<std::uintptr_t>(target.regionBegin) % locks.size()];
}

class Update {
 public:
  Update(Operation& operation, const AtomicUpdate& update, bool isScattered)
      : operation_(operation),
        update_(update),
        isScattered_(isScattered),
        old_{"buffer for the old values", Access::Write, Space::Nram,
             update.old == nullptr ? nullptr : asBytes(*update.old),
             update.count * sizeOf(update.type)},
        operand_{"operand", Access::Read, Space::Nram, asBytes(update.operand.vector), old_.size} {
    operation.requireCount("length", update.count);
    operation.runOn(Pipeline::Io);
    // Kernels build flags and locks of atomics.
    operation.core().fenceStreamingStores();
    operation.core().noteRead(update.target);
  }

  void checkOnChip(const AtomicPieces* pieces) {
    if (update_.old != nullptr) {
      if (pieces != nullptr) operation_.shape(old_, pieces->old);
      operation_.checkPlace(old_);
    }
    if (update_.operand.kind == Step::Vector) {
      if (pieces != nullptr) operation_.shape(operand_, pieces->operand);
      update_.old != nullptr ? operation_.checkSource(Overlap::ReadFirst, old_, operand_)
                             : operation_.checkPlace(operand_);
      if (!isScattered_) operation_.warnOfUndefinedSource();
      operation_.core().flow().dropResult();
    }
    if (update_.old != nullptr) operation_.noteResult(old_);
  }

  Operand target(std::size_t offset, std::size_t count) const {
    const std::size_t size = sizeOf(update_.type);
    return {
        "target", Access::Write, Space::Gdram, asBytes(update_.target) + offset, count * size, 1,
        0,        size};
  }

  // A short update may be a flag, which orders what came before it for those who use its old value.
  void watch(Operand target) const {
    if (!operation_.isSanitized()) return;
    Watch& watch = operation_.core().watch();
    target.isAtomic = true;
    std::vector<Bytes> undefined;
    watch.updateAtomically(operation_.call(), target, undefined);
    if (!undefined.empty() && update_.operand.op != Op::Replace) {
      operation_.core().raise(
          explainUndefinedResult(operation_.call(), target.history->region(), undefined.front()));
    }
    if (isScattered_ || target.size * target.segments() > flagSize) return;
    watch.setFlag(target.data);
    if (update_.old != nullptr) watch.readFlag(target.data, old_.hull());
  }

  // Updates one segment of the target, from some bytes into that segment on chip.
  void apply(const Operand& target, std::size_t segment, std::size_t onChipOffset) const {
    std::byte* values = target.segment(segment);
    Step step = update_.operand;
    if (step.kind == Step::Vector) step.vector = operand_.segment(segment) + onChipOffset;
    const std::lock_guard lock(lockFor(target));
    if (update_.old != nullptr)
      std::memcpy(old_.segment(segment) + onChipOffset, values, target.size);
    if (update_.expected != nullptr && std::memcmp(values, update_.expected, target.size) != 0)
      return;
    compute::map(update_.type, operation_.generation().saturates, values, values,
                 target.size / sizeOf(update_.type), {&step, 1});
  }

 private:
  Operation& operation_;
  const AtomicUpdate& update_;
  bool isScattered_;  // so a mask may leave parts of the operand out
  Operand old_;
  Operand operand_;
};

}  // namespace

void operations::atomic(const Call& call, const AtomicUpdate& request, const AtomicPieces* pieces) {
  perform(call, [&](Operation& operation) {
    Update update(operation, request, false);
    Operand target = update.target(0, request.count);
    if (pieces != nullptr) operation.shape(target, pieces->target);
    operation.checkPlace(target);
    update.checkOnChip(pieces);
    update.watch(target);
    for (std::size_t segment = 0; segment < target.segments(); ++segment)
      update.apply(target, segment, 0);
  });
}

void operations::atomicScattered(const Call& call, const AtomicUpdate& request,
                                 ElementType offsetType, const void* offsetData,
                                 const void* const* mask) {
  perform(call, [&](Operation& operation) {
    Update update(operation, request, true);
    const Offsets offsets(operation, offsetType, offsetData, mask, request.count);
    update.checkOnChip(nullptr);
    for (std::size_t index = 0; index < request.count; ++index) {
      if (!offsets.isChosen(index)) continue;
      Operand target = update.target(offsets[index], 1);
      operation.checkPlace(target);
      update.watch(target);
      update.apply(target, 0, index * target.size);
    }
  });
}

}  // namespace bangcc
