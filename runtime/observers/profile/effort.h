// What one call does, in the amounts that decide its time on the card.
#pragma once

#include <cstdint>
#include <span>

#include "exec/command.h"

namespace bangcc {

constexpr std::size_t gdramLineBytes = 64;

struct Effort {
  CostClass kind = CostClass::Vector;
  Pipeline pipeline = Pipeline::Compute;
  // Of a transfer.
  Space from = Space::Nram;
  Space to = Space::Nram;
  bool isTransfer = false;
  ElementType factorType = ElementType::Other;  // the wider of the two

  std::uint64_t bytes = 0;       // that it moves, or else of its largest operand
  std::uint64_t operations = 0;  // a multiply-add is two
  std::uint64_t multiplyAdds = 0;
  // Off chip if it has any there. Otherwise those of a strided copy, or the places of a pool.
  std::uint64_t pieces = 0;
  std::uint64_t pieceSize = 0;

  // Off chip.
  std::uint64_t bytesRead = 0;
  std::uint64_t bytesWritten = 0;
  std::uint64_t linesRead = 0;
  std::uint64_t linesCached = 0;  // of those
  std::uint64_t linesWritten = 0;
  std::uint64_t linesWrittenInPart = 0;
  std::uint64_t shortStores = 0;      // pieces of less than a line
  std::uint64_t scatteredWrites = 0;  // pieces that do not follow the one before
  const Region* source = nullptr;     // unless it is gathered from
};

// One core's.
class EffortMeter {
 public:
  EffortMeter() = default;
  explicit EffortMeter(std::size_t cacheBytes) : cacheBytes_(cacheBytes) {}

  // The operands are the command's, or those of one call if it stands for several.
  Effort measure(const Command& command, std::span<const CheckedOperand> operands);
  // For calls that were not measured one by one.
  void noteWriteEnd(const std::byte* end) { lastWriteEnd_ = end; }

 private:
  void addOffChip(const Operand& operand, bool isCutIntoLanes, Effort& effort);

  std::size_t cacheBytes_ = 0;
  const std::byte* lastWriteEnd_ = nullptr;
};

// Whether pieces this far apart lie alike in their lines.
constexpr bool keepsAlignment(std::ptrdiff_t stride) {
  return stride % std::ptrdiff_t{gdramLineBytes} == 0;
}

}  // namespace bangcc
