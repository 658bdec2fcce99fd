#include <array>
#include <cstring>
#include <mutex>

#include "compute/map.h"
#include "intrinsics/scattered.h"
#include "sanitizer/findings.h"

namespace bangcc {
namespace {

// One allocation always has the same lock, so updates that overlap exclude each other.
std::mutex& lockFor(const std::byte* allocation) {
  static std::array<std::mutex, 61> locks;
  return locks[reinterpret_cast<std::uintptr_t>(allocation) % locks.size()];
}

class Update {
 public:
  BANGCC_INLINE Update(Operation& operation, const AtomicUpdate& update, bool isScattered)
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

  BANGCC_INLINE void checkOnChip(const AtomicPieces* pieces) {
    if (update_.old != nullptr) {
      if (pieces != nullptr) operation_.shape(old_, pieces->old);
      operation_.checkPlace(old_);
    }
    if (update_.operand.kind == Step::Vector) {
      if (pieces != nullptr) operation_.shape(operand_, pieces->operand);
      update_.old != nullptr ? operation_.checkSource(Overlap::ReadFirst, old_, operand_)
                             : operation_.checkPlace(operand_);
      if (!isScattered_) operation_.warnOfUndefinedSource();
      if (operation_.isSanitized()) operation_.core().flow().dropResult();
    }
    if (update_.old != nullptr) operation_.noteResult(old_);
  }

  Bytes oldValues() const { return old_.hull(); }
  Operand target(std::size_t offset, std::size_t count) const {
    const std::size_t size = sizeOf(update_.type);
    return {
        "target", Access::Write, Space::Gdram, asBytes(update_.target) + offset, count * size, 1,
        0,        size};
  }

  // A short update may be a flag, which orders what came before it for those who use its old value.
  void watch(Operand target) const {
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
  BANGCC_INLINE void apply(const Operand& target, std::size_t segment,
                           std::size_t onChipOffset) const {
    // So that the old values are still in the nearest cache when they are updated.
    const std::size_t blockBytes = update_.old == nullptr ? target.size : 8192;
    const std::lock_guard lock(lockFor(target.regionBegin));
    for (std::size_t done = 0; done < target.size; done += blockBytes) {
      const std::size_t bytes = std::min(blockBytes, target.size - done);
      std::byte* values = target.segment(segment) + done;
      Step step = update_.operand.with(update_.operand.op);
      if (step.kind == Step::Vector) step.vector = operand_.segment(segment) + onChipOffset + done;
      if (update_.old != nullptr)
        std::memcpy(old_.segment(segment) + onChipOffset + done, values, bytes);
      if (update_.expected != nullptr && std::memcmp(values, update_.expected, bytes) != 0) return;
      compute::map(update_.type, operation_.generation().saturates, values, values,
                   bytes >> std::countr_zero(sizeOf(update_.type)), step);
    }
  }

  // True if the elements are all in one allocation, and so need no check of their own.
  bool applyTogether(const Offsets& offsets) const {
    const compute::OffsetRange range = compute::rangeOf(offsets);
    if (range.least > range.most || operation_.isSanitized()) return false;
    Operand all = target(range.least, 1);
    all.size += range.most - range.least;
    const Region* region = operation_.core().memory().find(all.data);
    if (!isInPlace(all, region) || !all.isAligned() || range.anyBits % all.addressMultiple != 0)
      return false;
    const std::lock_guard lock(lockFor(region->begin));
    compute::update({update_.operand.op, update_.type, old_.data, asBytes(update_.target),
                     operand_.data, update_.expected},
                    offsets);
    return true;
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
    if (TaskProfile* profile = operation.profile()) profile->noteAccess(Operand(target));
    if (operation.isSanitized()) update.watch(target);
    for (std::size_t segment = 0; segment < target.segments(); ++segment)
      update.apply(target, segment, 0);
  });
}

void operations::atomicScattered(const Call& call, const AtomicUpdate& request,
                                 ElementType offsetType, const void* offsetData,
                                 const void* const* mask) {
  perform(call, [&](Operation& operation) {
    Update update(operation, request, true);
    Offsets offsets(operation, offsetType, offsetData, mask, request.count);
    update.checkOnChip(nullptr);
    if (TaskProfile* profile = operation.profile())
      profile->noteScattered(Space::Gdram, Access::Write, sizeOf(request.type), offsets.chosen());
    offsets.keepFrom(operation, update.oldValues());
    if (update.applyTogether(offsets)) return;
    for (std::size_t index = 0; index < request.count; ++index) {
      if (!offsets.isChosen(index)) continue;
      Operand target = update.target(offsets.bytes[index], 1);
      operation.checkPlace(target);
      if (operation.isSanitized()) update.watch(target);
      update.apply(target, 0, index * target.size);
    }
  });
}

}  // namespace bangcc
