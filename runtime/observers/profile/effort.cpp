#include "observers/profile/effort.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace bangcc {
namespace {

// That many pieces, each at such an offset in its line.
void addPieces(Access access, std::size_t offset, std::size_t size, std::size_t count,
               Effort& effort) {
  const std::size_t lines =
      (roundUp(offset + size, gdramLineBytes) / gdramLineBytes) - (offset / gdramLineBytes);
  effort.pieces += count;
  effort.pieceSize = size;
  if (access == Access::Read) {
    effort.bytesRead += count * size;
    effort.linesRead += count * lines;
    return;
  }
  const std::size_t looseEnds =
      (offset % gdramLineBytes != 0 ? 1 : 0) + ((offset + size) % gdramLineBytes != 0 ? 1 : 0);
  effort.bytesWritten += count * size;
  effort.linesWritten += count * lines;
  effort.linesWrittenInPart += count * std::min(looseEnds, lines);
  if (size < gdramLineBytes) effort.shortStores += count;
}

void addScattered(const Cost& cost, Effort& effort) {
  const bool reads = cost.kind == CostClass::Scattered && isOffChip(cost.from);
  if (reads) addPieces(Access::Read, 0, cost.pieceSize, cost.amount, effort);
  if (isOffChip(cost.to)) {
    addPieces(Access::Write, 0, cost.pieceSize, cost.amount, effort);
    effort.scatteredWrites = cost.amount;
  } else if (!reads) {
    effort.pieces = cost.amount;
    effort.pieceSize = cost.pieceSize;
  }
}

// Zero unless it does arithmetic.
std::size_t elementSizeOf(const Command& command) {
  if (command.pipeline != Pipeline::Compute) return 0;
  const auto sizeIfKnown = [](ElementType type) -> std::size_t {
    return type == ElementType::Other ? 0 : bitsOf(type) / 8;
  };
  return command.elementSize != 0
             ? command.elementSize
             : std::max(sizeIfKnown(command.resultType), sizeIfKnown(command.sourceType));
}

}  // namespace

void EffortMeter::addOffChip(const Operand& operand, bool isCutIntoLanes, Effort& effort) {
  const auto offsetOf = [&](std::size_t piece) -> std::size_t {
    return operand.region->offsetOf(operand.segment(piece));
  };
  const std::size_t count = operand.segments();
  if (count == 1 || (isCutIntoLanes && operand.isDense())) {
    addPieces(operand.access, offsetOf(0), operand.totalSize(), 1, effort);
  } else if (keepsAlignment(operand.stride) && keepsAlignment(operand.rowStride)) {
    addPieces(operand.access, offsetOf(0), operand.size, count, effort);
  } else {
    for (std::size_t piece = 0; piece < count; ++piece)
      addPieces(operand.access, offsetOf(piece), operand.size, 1, effort);
  }
  if (operand.writes()) {
    const bool follows =
        std::exchange(lastWriteEnd_, operand.bytesOf(count - 1).end) == operand.data;
    effort.scatteredWrites += (operand.isDense() ? 1 : count) - (follows ? 1 : 0);
  } else {
    effort.source = operand.region;
    if (operand.region->size <= cacheBytes_) effort.linesCached = effort.linesRead;
  }
}

Effort EffortMeter::measure(const Command& command, std::span<const CheckedOperand> operands) {
  const Cost& cost = command.cost;
  Effort effort = {
      .kind = cost.kind, .pipeline = command.pipeline, .from = cost.from, .to = cost.to};
  if (cost.kind == CostClass::Copy) {
    effort.from = operands[1].space;
    effort.to = operands[0].space;
  }
  for (const Operand& operand : operands) {
    if (!operand.isPresent() || operand.isSparse) continue;
    effort.bytes = std::max<std::uint64_t>(effort.bytes, operand.totalSize());
    if (isOffChip(operand.space) && cost.kind != CostClass::Scattered)
      addOffChip(operand, effort.from == Space::Wram || effort.to == Space::Wram, effort);
  }
  switch (cost.kind) {
    case CostClass::Copy:
      effort.isTransfer = true;
      if (effort.pieces == 0 && operands[0].segments() > 1) {
        effort.pieces = operands[0].segments();
        effort.pieceSize = operands[0].size;
      }
      break;
    case CostClass::Transfer:
      effort.isTransfer = true;
      effort.bytes = cost.amount;
      break;
    case CostClass::Scattered:
      effort.isTransfer = true;
      effort.bytes = cost.amount * cost.pieceSize;
      [[fallthrough]];
    case CostClass::ScatteredUpdate: addScattered(cost, effort); break;
    case CostClass::Product:
      effort.multiplyAdds = cost.amount;
      effort.operations = 2 * cost.amount;
      effort.factorType = cost.factorType;
      break;
    case CostClass::Pool:
      effort.pieces = cost.amount;
      effort.pieceSize = cost.pieceSize;
      effort.operations = cost.amount * cost.pieceSize / elementSizeOf(command);
      break;
    case CostClass::Vector:
    case CostClass::Activation:
      // Sizes are powers of two.
      if (const std::size_t size = elementSizeOf(command))
        effort.operations = effort.bytes >> std::countr_zero(size);
      break;
    case CostClass::None: break;
  }
  return effort;
}

}  // namespace bangcc
