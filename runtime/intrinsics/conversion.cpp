#include "compute/convert.h"
#include "compute/map.h"
#include "intrinsics/operation.h"

namespace bangcc {

namespace {

// With null pieces it folds to much less.
BANGCC_INLINE void convertPieces(const Call& call, const ConversionForm& form, void* dstData,
                                 const void* srcData, unsigned count, const Pieces* dstPieces,
                                 const Pieces* srcPieces) {
  performQuickly(call, [=, &form](Operation& operation) BANGCC_INLINED {
    const Generation& generation = operation.generation();
    const std::size_t leastBits = std::min(bitsOf(form.to), bitsOf(form.from));
    operation.requireCount("length", count);
    operation.requireMultiple("length", count, "elements", &Generation::elementCountMultiple);
    if (leastBits == 4 || (leastBits == 8 && generation.elementCountMultiple != 1)) {
      operation.requireMultiple("length", count, "elements",
                                std::size_t{2} * generation.elementCountMultiple);
    }
    operation.requirePosition(form.toPosition);
    operation.requirePosition(form.fromPosition);

    Operand dst = operation.writes(dstData, bytesOf(count, form.to));
    Operand src = operation.reads("source", srcData, bytesOf(count, form.from));
    if (dstPieces != nullptr) {
      operation.runOn(Pipeline::Move);
      operation.shape(dst, *dstPieces);
      operation.shape(src, *srcPieces);
      operation.requireMultiple("destination stride", dst.lastInRow() == 0 ? 0 : dst.stride,
                                "bytes", &Generation::vectorAddressMultiple);
    }
    operation.checkPlace(dst);
    operation.checkSource(dstPieces == nullptr ? Overlap::Elementwise : Overlap::ReadFirst, dst,
                          src);
    if (dstPieces != nullptr && operation.isSanitized())
      operation.core().flow().carry(Operand(dst));
    operation.noteResult(dst);
    if (operation.isInDoubt()) return;

    const compute::ConvertTask task = {form.to,
                                       form.from,
                                       static_cast<Rounding>(operation.call().op),
                                       form.fromPosition - form.toPosition,
                                       generation.saturates,
                                       generation.convertsNanToZero};
    for (std::size_t segment = 0; segment < dst.segments(); ++segment) {
      std::byte* results = dst.segment(segment);
      compute::convert(task, results, src.segment(segment), count);
      // Without a scratch vector the 2xx chips go through a signed byte.
      if (generation.saturates && form.to == ElementType::Uint8 && !form.hasScratch)
        compute::map(form.to, false, results, results, count, scalarStep(Op::MinFirst, 127));
    }
  });
}

}  // namespace

void operations::convert(const Call& call, const ConversionForm& form, void* dst, const void* src,
                         unsigned count) {
  convertPieces(call, form, dst, src, count, nullptr, nullptr);
}

void operations::convert(const Call& call, const ConversionForm& form, void* dst, const void* src,
                         unsigned count, const Pieces& dstPieces, const Pieces& srcPieces) {
  convertPieces(call, form, dst, src, count, &dstPieces, &srcPieces);
}

std::uint64_t operations::convertScalar(ElementType to, ElementType from, Rounding mode,
                                        std::uint64_t bits) noexcept {
  const Core* core = Core::current();
  // The host, and the chips that have bfloat16, follow IEEE.
  const bool isIeee = core == nullptr || to == ElementType::Bfloat16;
  const Generation& generation = isIeee ? generation3xx : core->grid().chip.generation;
  return compute::convertScalar(
      {to, from, mode, 0, generation.saturates, generation.convertsNanToZero},
      static_cast<std::uint32_t>(bits));
}

}  // namespace bangcc
