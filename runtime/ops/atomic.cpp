#include <array>
#include <cstring>
#include <mutex>

#include "compute/map.h"
#include "ops/scattered.h"

namespace bangcc {
namespace {

// One allocation always has the same lock, so updates that overlap exclude each other.
std::mutex& lockFor(const Operand& target) {
  static std::array<std::mutex, 61> locks;
  return locks[reinterpret_cast<std::uintptr_t>(target.region->begin) % locks.size()];
}

struct AtomicOperands {
  BANGCC_INLINE AtomicOperands(Invocation invocation, const AtomicUpdate& update) {
    invocation.requireCount("length", update.count);
    const std::size_t size = update.count * sizeOf(update.type);
    const Access access = update.operand.op == Op::Replace ? Access::Write : Access::Update;
    target = Operand::of("target", access, Space::Gdram, update.target, size, sizeOf(update.type));
    target.flow = Flow::Elementwise;
    target.isAtomic = true;
    if (update.old != nullptr)
      old = Operand::of("buffer for the old values", Access::Write, Space::Nram, *update.old, size);
    if (update.operand.hasVector())
      operand = Operand::of("operand", Access::Read, Space::Nram, update.operand.vector, size)
                    .with(Flow::Elementwise);
    // Kernels build flags and locks of atomics.
    invocation.core().fenceStreamingStores();
    invocation.core().noteRead(update.target);
  }

  Operand target;
  Operand old;
  Operand operand;
};

// The old values and the operand are those for this segment of the target.
BANGCC_INLINE void apply(Invocation invocation, const AtomicUpdate& update, Bytes target,
                         std::byte* old, const std::byte* operand) {
  // So that the old values are still in the nearest cache when they are updated.
  const std::size_t blockBytes = update.old == nullptr ? target.size() : 8192;
  for (std::size_t done = 0; done < target.size(); done += blockBytes) {
    const std::size_t bytes = std::min(blockBytes, target.size() - done);
    std::byte* values = target.begin + done;
    Step step = update.operand.with(update.operand.op);
    if (step.hasVector()) step.vector = operand + done;
    if (update.old != nullptr) std::memcpy(old + done, values, bytes);
    if (update.expected != nullptr && std::memcmp(values, update.expected, bytes) != 0) return;
    compute::map(update.type, invocation.generation().saturates, values, values,
                 bytes >> std::countr_zero(sizeOf(update.type)), step);
  }
}

}  // namespace

void operations::atomic(const Call& call, const AtomicUpdate& update, const AtomicPieces* pieces) {
  invoke(call, [&](Invocation invocation) BANGCC_ALWAYS_INLINE {
    AtomicOperands given(invocation, update);
    if (pieces != nullptr) {
      invocation.shapeInRows(given.target, pieces->target);
      if (given.old.isPresent()) invocation.shapeInRows(given.old, pieces->old);
      invocation.shape(given.operand, pieces->operand);
    }
    invocation.execute(
        {.pipeline = Pipeline::Io, .synchronises = given.target.totalSize() <= flagSize},
        {given.target, given.old, given.operand},
        [&](auto& target, auto& old, auto& operand) BANGCC_ALWAYS_INLINE {
      const std::lock_guard lock(lockFor(target));
      for (std::size_t index = 0; index < target.segments(); ++index)
        apply(invocation, update, target.bytesOf(index), old.segment(index),
              operand.segment(index));
    });
  });
}

void operations::atomicScattered(const Call& call, const AtomicUpdate& update,
                                 ElementType offsetType, const void* offsetData,
                                 const void* const* mask) {
  invoke(call, [&](Invocation invocation) {
    const AtomicOperands given(invocation, update);
    const unsigned size = sizeOf(update.type);
    Offsets offsets(invocation, offsetType, offsetData, mask, update.count);
    offsets.keepFrom(invocation, given.old.hull());
    Operand all = offsets.covering(given.target, size);
    if (invocation.core().executor().wants(interest::pieces) || !canTakeTogether(invocation, all) ||
        offsets.range.anyBits % size != 0)
      all = {};

    const std::byte* values = nullptr;
    invocation.execute(
        {.pipeline = Pipeline::Io,
         .cost = offsets.costOf(Space::Nram, Space::Gdram, size, CostClass::ScatteredUpdate)},
        {all, offsets.vector, offsets.maskVector, given.old, given.operand.with(Flow::None)},
        [&](auto& target, auto&, auto&, auto& old, auto& operand) {
      values = operand.data;
      if (!target.isPresent()) return;
      const std::lock_guard lock(lockFor(target));
      compute::update({update.operand.op, update.type, old.data, asBytes(update.target), values,
                       update.expected},
                      offsets);
    });
    for (std::size_t index = 0; !all.isPresent() && index < update.count; ++index) {
      if (!offsets.isChosen(index)) continue;
      Operand element = given.target;
      element.data += offsets.bytes[index];
      element.size = size;
      invocation.execute({.pipeline = Pipeline::Io, .cost = {CostClass::None}}, {element},
                         [&](auto& target) {
        const std::lock_guard lock(lockFor(target));
        apply(invocation, update, target.hull(), given.old.data + (index * size),
              values + (index * size));
      });
    }
  });
}

}  // namespace bangcc
