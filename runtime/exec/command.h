// exec/ runs things: queues on threads, cores on fibers, and a core's commands in its executor.
//
// A command is one call of an intrinsic, or one load or store of scalar code, described as data.
#pragma once

#include <span>
#include <string>

#include "bangcc/families/control.h"
#include "memory/operand.h"

namespace bangcc {

// What decides how long the card takes.
enum class CostClass : std::uint8_t {
  Vector,           // the largest operand, and all that is off chip
  Activation,       // the same, through a table
  Pool,             // amount places in windows, with pieceSize bytes of channels each
  Copy,             // from the second operand to the first
  Transfer,         // amount bytes between two spaces
  Scattered,        // amount pieces between two spaces
  ScatteredUpdate,  // amount elements of GDRAM
  Product,          // amount multiply-adds, with filters of pieceSize bytes
  None,             // it is part of another command, or scalar code
};

struct Cost {
  CostClass kind = CostClass::Vector;
  Space from = Space::Nram;
  Space to = Space::Nram;
  ElementType factorType = ElementType::Other;  // the wider one of a product
  unsigned pieceSize = 0;
  std::uint64_t amount = 0;
};

// Calls a function that outlives it with two masks, as (result, source), and with the source's
// index if it takes that. A mask has a byte for each of its operand's, which is 1 where that is
// undefined. The result's starts as zeros.
class SpreadFunction {
 public:
  SpreadFunction() = default;
  template <class Function>
  explicit SpreadFunction(const Function* function)
      : function_(function),
        call_([](const void* same, std::byte* result, std::byte* source, std::size_t index) {
          const Function& spread = *static_cast<const Function*>(same);
          if constexpr (requires { spread(result, source, index); }) {
            spread(result, source, index);
          } else {
            spread(result, source);
          }
        }) {}

  void operator()(std::byte* result, std::byte* source, std::size_t index) const {
    call_(function_, result, source, index);
  }

 private:
  const void* function_ = nullptr;
  void (*call_)(const void*, std::byte*, std::byte*, std::size_t) = nullptr;
};

// An operand that the executor has validated.
struct CheckedOperand : Operand {
  std::byte* copy = nullptr;  // of a source that overlaps a destination or runs over its buffer
  bool isExact = false;       // present, not sparse and within its buffer
  bool isWatched = false;     // exact, and not where every observer is known to be indifferent
};

struct Command {
  Pipeline pipeline = Pipeline::Compute;
  bool returnsValue = false;     // scalar code waits for it
  bool synchronises = false;     // its atomic operand may be a flag or a lock
  bool masks = false;            // an element of the result that comes out as zero is defined
  std::uint8_t elementSize = 0;  // for that, for reports and for the profile
  // Of arithmetic: its result, and its first source. Its other sources in NRAM are like the result.
  ElementType resultType = ElementType::Other;
  ElementType sourceType = ElementType::Other;
  Cost cost = {};
  SpreadFunction spread = {};
  Bytes value = {};  // what it stores, over and over, if that is not an operand
  std::string (*boundsHint)(const Operand&) = nullptr;

  // The executor fills these in. If the first operand is written, it is the result.
  std::span<CheckedOperand> operands = {};
  Call call = {};
  bool isDeferred = false;  // it has run already: see Coalescer
  std::uint16_t calls = 1;  // that it stands for, if it is a run of copies

  BANGCC_INLINE bool isAsync() const { return call.isAsync && pipeline != Pipeline::Compute; }
  BANGCC_INLINE bool isScalarCode() const {
    return pipeline == Pipeline::Scalar && cost.kind == CostClass::None;
  }
  BANGCC_INLINE std::uint8_t scalarSize() const { return isScalarCode() ? elementSize : 0; }
  // Whether all that follows waits for it.
  BANGCC_INLINE bool blocks() const {
    return !isAsync() && (pipeline != Pipeline::Compute || returnsValue);
  }
  const CheckedOperand& result() const { return operands.front(); }
};

}  // namespace bangcc
