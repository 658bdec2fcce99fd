// What the translator makes of inline assembly.
#ifndef BANGCC_ASSEMBLY_H
#define BANGCC_ASSEMBLY_H

#include <initializer_list>

#include "families/all.h"

namespace bangcc {
namespace assembly {

// An operand is a register, so an integer given for a float, or the reverse, stands for its bits.
template <class T, class Value>
inline Step step(Op op, Value value) {
  const bool isFloatValue = std::is_floating_point<Value>::value || isFloat(elementType<Value>());
  return isFloatValue == isFloat(elementType<T>()) ? scalarStep(op, static_cast<T>(value))
                                                   : scalarStep(op, value);
}

template <class T>
inline void fuse(void* dst, unsigned count, const void* src, std::initializer_list<Step> steps,
                 BANGCC_SITE) {
  operations::chain({"the assembly", site, false}, elementType<T>(), dst, src, count, steps.begin(),
                    static_cast<unsigned>(steps.size()));
}

inline void barrier(CountedKind kind, unsigned id, unsigned count, BANGCC_SITE) {
  operations::countedBarrier({{"the assembly", site, false}, kind}, id, count);
}

inline void gather(void* dst, const void* src, const void* offsets, unsigned size, unsigned count,
                   unsigned stride, BANGCC_SITE) {
  operations::copyScattered(
      {"the assembly", site, false}, dst, src, size, NRAM2NRAM,
      {IndexedCopy::Gather, ElementType::Uint32, offsets, nullptr, stride, count});
}

inline void sync(BANGCC_SITE) {
  operations::syncPipelines({"the assembly", site, false}, allPipelines);
}

template <class T, class Start, class Stride>
inline void index(VectorRegister<T>& dst, Start start, Stride step) {
  RegisterIndex{}(dst, static_cast<T>(start), static_cast<T>(step));
}

template <class T>
inline void findLastOne(T& position, std::uint32_t bits) {
  position = static_cast<T>(bits == 0 ? -1 : 31 - __builtin_clz(bits));
}

}  // namespace assembly
}  // namespace bangcc

#endif
