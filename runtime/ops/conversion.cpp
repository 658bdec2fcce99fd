#include "compute/convert.h"
#include "compute/map.h"
#include "ops/invocation.h"

namespace bangcc {

namespace {

// With null pieces it folds to much less.
BANGCC_INLINE void convertPieces(const CallOf<Rounding>& call, const ConversionForm& form,
                                 void* dstData, const void* srcData, unsigned count,
                                 const ConversionPieces* pieces) {
  invoke(call, [&](Invocation invocation) BANGCC_ALWAYS_INLINE {
    const Generation& generation = invocation.generation();
    const std::size_t minBits = std::min(bitsOf(form.to), bitsOf(form.from));
    invocation.requireCount("length", count);
    invocation.requireMultiple("length", count, "elements", &Generation::elementCountMultiple);
    if (minBits <= 8)
      invocation.requireMultiple(
          "length", count, "elements",
          std::max(minBits == 4 ? 2U : 1U, generation.byteElementCountMultiple));
    invocation.requirePosition(form.toPosition);
    invocation.requirePosition(form.fromPosition);

    Operand results = invocation.writes(dstData, bytesOf(count, form.to));
    Operand values = invocation.reads("source", srcData, bytesOf(count, form.from)).elementwise();
    if (pieces != nullptr) {
      values.overlap = Overlap::ReadFirst;
      invocation.shape(results, pieces->dst);
      invocation.shape(values, pieces->src);
      invocation.requireMultiple("destination stride",
                                 results.lastInRow() == 0 ? 0 : results.stride, "bytes",
                                 &Generation::vectorAddressMultiple);
      if (results.count > 1) {
        invocation.requireMultiple("destination stride", results.stride, "bytes",
                                   bytesOf(1, form.to));
        invocation.requireMultiple("source stride", values.stride, "bytes", bytesOf(1, form.from));
        invocation.require(values.stride <= 0 || values.stride >= std::ptrdiff_t(values.size),
                           Check::BadSize,
                           "the source stride of {} is {}, but must be 0 or at least a row, {}",
                           values.stride, values.size);
      }
    }
    invocation.execute({.pipeline = pieces == nullptr ? Pipeline::Compute : Pipeline::Move,
                        .resultType = form.to,
                        .sourceType = form.from},
                       {results, values}, [&](auto& dst, auto& src) BANGCC_ALWAYS_INLINE {
      const compute::ConvertTask task = {form.to,
                                         form.from,
                                         call.semantics,
                                         form.fromPosition - form.toPosition,
                                         generation.saturates,
                                         generation.convertsNanToZero};
      for (std::size_t segment = 0; segment < dst.segments(); ++segment) {
        std::byte* out = dst.segment(segment);
        compute::convert(task, out, src.segment(segment), count);
        if (generation.convertsThroughSignedByte && form.to == ElementType::Uint8 &&
            !form.hasScratch)
          compute::map(form.to, false, out, out, count, scalarStep(Op::MinFirst, 127));
      }
    });
  });
}

}  // namespace

void operations::convert(const CallOf<Rounding>& call, const ConversionForm& form, void* dst,
                         const void* src, unsigned count, const ConversionPieces* pieces) {
  pieces == nullptr ? convertPieces(call, form, dst, src, count, nullptr)
                    : convertPieces(call, form, dst, src, count, pieces);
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
