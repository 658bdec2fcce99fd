// Intrinsics whose values come from outside device memory, or go there.
#include <cstring>

#include "compute/element_size.h"
#include "compute/move.h"
#include "compute/series.h"
#include "intrinsics/direction.h"

namespace bangcc {
namespace {

// All access to DRAM is in order, so a scalar one need not be told from scalar code.
constexpr Pipeline pipelineOfScalarIn(Space space) {
  return space == Space::Nram   ? Pipeline::Compute
         : space == Space::Sram ? Pipeline::Move
                                : Pipeline::Scalar;
}

// The memory core has no NRAM, but reaches the other spaces.
template <class Body>
BANGCC_INLINE void accessScalar(const Call& call, Access access, const void* address, unsigned size,
                                Body body) {
  performQuickly<true>(call, [=](Operation& operation) BANGCC_INLINED {
    const auto space = static_cast<Space>(operation.call().op);
    if (space == Space::Nram && operation.core().isMemoryCore()) return;
    operation.runOn(pipelineOfScalarIn(space));
    if (access == Access::Read && space == Space::Nram) operation.returnValue();
    operation.core().fenceStreamingStores();
    if (access == Access::Read && space != Space::Nram) operation.core().noteRead(address);
    Operand operand = Direction::side(access == Access::Read ? "source" : "destination", access,
                                      space, address, size);
    operation.checkPlace(operand);
    if (TaskProfile* profile = operation.profile()) profile->noteAccess(Operand(operand));
    if (!operation.isInDoubt()) body(operation, operand);
  });
}

// Shared memory is compared with what is stored, so the values must first exist elsewhere.
void fillWatched(Operation operation, Operand dst, std::size_t size, std::uint64_t value) {
  const std::size_t most = std::min(dst.size, std::size_t{64} << 10);
  Operand values = operation.reads("value", operation.scratch(most), most);
  compute::fill(size, values.data, value, most / size);
  Operand part = dst;
  part.count = part.rows = 1;
  for (std::size_t segment = 0; segment < dst.segments(); ++segment) {
    for (std::size_t done = 0; done < dst.size; done += most) {
      part.data = dst.segment(segment) + done;
      part.size = values.size = std::min(most, dst.size - done);
      operation.copy(part, values);
    }
  }
}

}  // namespace

void operations::fill(const Call& call, ElementType type, void* dstData, unsigned count,
                      std::uint64_t value, const Pieces* pieces) {
  performQuickly<true>(call, [=](Operation& operation) BANGCC_INLINED {
    auto rule = static_cast<FillRule>(operation.call().op);
    if (rule == FillRule::ValueUnlessStrided && pieces != nullptr) rule = FillRule::Nram;
    if (!isCallersWork(operation, rule == FillRule::Sram, "a fill of SRAM")) return;
    operation.requireCount("length", count);
    Operand dst = operation.writes(dstData, count * sizeOf(type));
    if (rule >= FillRule::Value) {
      operation.requireMultiple("length", dst.size, "bytes",
                                rule == FillRule::Zero ? &Generation::vectorLengthMultiple
                                                       : &Generation::matrixSideMultiple);
    } else {
      dst.space = static_cast<Space>(rule);
      dst.addressMultiple = 1;
      operation.runOn(Direction{dst.space, dst.space}.pipeline());
    }
    if (pieces != nullptr) operation.shape(dst, *pieces);
    operation.checkPlace(dst);
    if (operation.isInDoubt()) return;
    if (TaskProfile* profile = operation.profile()) profile->noteAccess(Operand(dst));
    if (operation.isSanitized() && dst.history != nullptr) {
      fillWatched(operation, dst, sizeOf(type), value);
      return;
    }
    operation.noteResult(dst);
    for (std::size_t segment = 0; segment < dst.segments(); ++segment)
      compute::fill(sizeOf(type), dst.segment(segment), value, count);
  });
}

void operations::generate(const Call& call, ElementType type, void* dstData, unsigned count) {
  perform(call, [&](Operation& operation) {
    Operand dst = operation.writes(dstData, operation.vectorBytes("length", count, type));
    const bool isRandom = static_cast<Series>(call.op) == Series::Random;
    if (isRandom) operation.requireMultiple("length", count, "elements", 64);
    operation.check(Overlap::ReadFirst, dst);
    if (isRandom) {
      compute::drawRandom(operation.core().random(), reinterpret_cast<std::uint16_t*>(dst.data),
                          count);
    } else {
      compute::countUp(type, dst.data, count);
    }
  });
}

void operations::load(const Call& call, void* value, const void* src, unsigned size) {
  compute::withElementOfSize(size,
                             [&]<class T>(T) { std::memset(value, undefinedByte, sizeof(T)); });
  accessScalar(call, Access::Read, src, size,
               [=](Operation& operation, const Operand& checked) BANGCC_INLINED {
                 operation.requireDefined(size);
                 compute::withElementOfSize(
                     size, [&]<class T>(T) { std::memcpy(value, checked.data, sizeof(T)); });
               });
}

void operations::store(const Call& call, void* dst, const void* value, unsigned size) {
  accessScalar(call, Access::Write, dst, size,
               [=](Operation& operation, const Operand& checked) BANGCC_INLINED {
                 operation.copy(checked, operation.reads("value", value, size));
               });
}

// Whatever is not on chip is in DRAM, as far as the hardware can tell.
bool operations::isIn(const Call& call, const void* address) {
  const Region* region = Core::current(call).memory().find(address);
  const Space space =
      region == nullptr || region->space == Space::Ldram ? Space::Gdram : region->space;
  return space == static_cast<Space>(call.op);
}

}  // namespace bangcc
