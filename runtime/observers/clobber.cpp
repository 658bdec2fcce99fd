// bang-clobber: a write through one pointer runs into the part that another was carved for, and
// destroys data that is then used.
//
// Kernels also write several parts at once on purpose. So it takes all of this: the part's own
// write was longer than any that ran into it, and a read of the part then gets bytes of both.
#include "observers/clobber.h"

#include <fmt/core.h>

#include "exec/core.h"
#include "report/regions.h"

namespace bangcc {
namespace {

constexpr std::size_t maxParts = 128;

std::string nameOfPart(const Carvings& carvings, const std::byte* address, const Region& region) {
  const Carving* carving = carvings.at(address, region);
  return carving == nullptr ? nameOf(region) : fmt::format("'{}'", carving->name);
}

class Clobber final : public Observer {
 public:
  bool beginTask() override {
    parts_.clear();
    interests = 0;
    return core->isSanitized();
  }

  void beginCarving() override { interests = interest::before; }

  void before(const Command& command) override {
    if (command.isScalarCode()) return;
    for (const CheckedOperand& source : command.operands) {
      if (isFollowed(source) && source.reads()) checkRead(command, source);
    }
    if (isFollowed(command.result()) && command.result().writes()) noteWrite(command);
  }

  // It must hear of what starts at either end of an overrun.
  bool narrow(const Operand& operand, Bytes& range) override {
    return std::ranges::all_of(parts_, [&](const Part& part) {
      return part.writer == 0 ||
             (range.trim({part.begin, part.begin + 1}, operand.hull()) &&
              range.trim({part.overrunEnd, part.overrunEnd + 1}, operand.hull()));
    });
  }

 private:
  struct Part {
    std::byte* begin;
    std::byte* ownEnd = begin;      // of the last write that started here
    std::byte* overrunEnd = begin;  // of the furthest that started before
    OriginId writer = 0;            // of an overrun that has destroyed something
    std::byte* writerBegin = nullptr;
  };

  static bool isFollowed(const CheckedOperand& operand) {
    return operand.isExact && operand.space == Space::Nram &&
           operand.totalSize() == operand.hull().size();
  }

  void checkRead(const Command& command, const Operand& source) {
    const auto part = std::ranges::find(parts_, source.data, &Part::begin);
    if (part == parts_.end() || part->writer == 0 || source.hull().end <= part->overrunEnd) return;
    const Carvings& carvings = core->memory().carvings;
    const OriginId writer = std::exchange(part->writer, 0);
    const std::string own = nameOfPart(carvings, part->begin, *source.region);
    const std::string other = nameOfPart(carvings, part->writerBegin, *source.region);
    const std::ptrdiff_t size = part->overrunEnd - part->begin;
    Report report{Check::Clobber,
                  command.call.site,
                  fmt::format("{} reads {}, but a write to {} has run {} byte{} into it",
                              command.call.name, own, other, size, size == 1 ? "" : "s"),
                  {describe(*source.region)}};
    report.address = part->begin;
    addOther(writer, fmt::format("{} writes past the end of {} here", originOf(writer).name, other),
             report);
    core->raiseRecoverable(std::move(report));
  }

  void noteWrite(const Command& command) {
    const Bytes written = command.result().hull();
    // What follows an overrun at once is its padding.
    for (Part& part : parts_) {
      if (part.begin <= written.begin && written.begin <= part.overrunEnd) part.writer = 0;
    }
    for (const Carving& carving : core->memory().carvings.all()) {
      if (carving.begin < written.begin || carving.begin >= written.end) continue;
      auto part = std::ranges::find(parts_, carving.begin, &Part::begin);
      if (part == parts_.end() && parts_.size() == maxParts) continue;
      if (part == parts_.end()) part = parts_.insert(part, {carving.begin});
      if (carving.begin == written.begin) {
        part->ownEnd = written.end;
      } else {
        noteOverrun(command, *part);
      }
    }
  }

  void noteOverrun(const Command& command, Part& part) {
    const Bytes written = command.result().hull();
    part.overrunEnd = std::max(part.overrunEnd, written.end);
    const bool isInPlace =
        std::ranges::any_of(command.operands.subspan(1), [&](const Operand& source) {
      return source.isPresent() && source.hull().meets({part.begin, part.begin + 1});
    });
    if (part.overrunEnd >= part.ownEnd || written.end < part.overrunEnd) part.writer = 0;
    if (part.overrunEnd >= part.ownEnd || written.end < part.overrunEnd || isInPlace) return;
    part.writer = core->executor().origins().find(command.call);
    part.writerBegin = written.begin;
    interests |= interest::narrowing;
    core->executor().watch({part.begin, part.overrunEnd + 1}, Space::Nram);
  }

  std::vector<Part> parts_;
};

}  // namespace

void explainAsOverrun(const Carvings& carvings, const Region& region, CallExtent one,
                      CallExtent other, Report& report) {
  if (other.bytes.begin < one.bytes.begin) std::swap(one, other);
  const Carving* entered = carvings.at(other.bytes.begin, region);
  const std::ptrdiff_t size = one.bytes.end - other.bytes.begin;
  if (entered == nullptr || entered->begin != other.bytes.begin ||
      one.bytes.end >= other.bytes.end || 2 * size >= static_cast<std::ptrdiff_t>(one.bytes.size()))
    return;
  report.check = Check::Clobber;
  report.message =
      fmt::format("{} runs {} byte{} from {} into '{}', while {} may be using that", one.call, size,
                  size == 1 ? "" : "s", nameOfPart(carvings, one.bytes.begin, region),
                  entered->name, other.call);
  report.notes = {describe(region)};
}

extern const Tool clobberTool = {make<Clobber>};

}  // namespace bangcc
