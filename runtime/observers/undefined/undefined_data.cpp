// bang-uninitialized: memory that was never written, and whatever is computed from it.
//
// A core's own memory has a bit for each byte. Shared memory has its shadow.
#include <fmt/core.h>

#include "observers/shadow/shadow_memory.h"
#include "observers/taint.h"
#include "observers/undefined/byte_bitmap.h"
#include "report/regions.h"
#include "support/process_state.h"

namespace bangcc {
namespace {

// How far around an operand it looks for more defined bytes.
constexpr std::ptrdiff_t maxLookedAround = 4096;

class UndefinedData final : public Observer {
 public:
  bool beginTask() override {
    reached_.clear();
    interests = interest::watchedSources | interest::watchedResults | interest::narrowing |
                interest::otherSpaces | interest::pieces;
    if (isSanitizing && !core->isSanitized()) ShadowMemory::assumeGdramWritten();
    return core->isSanitized();
  }

  void declare(const Region& region) override {
    if (isShared(region.space)) return;
    bitmaps_.resize(std::max<std::size_t>(bitmaps_.size(), region.serial + 1));
    bitmaps_[region.serial].reset(region.bytes(), region.startsUndefined);
  }

  void before(const Command& command) override {
    for (const CheckedOperand& source : command.operands) {
      if (!source.isWatched || !source.reads() || !hasUndefined(source)) continue;
      if (source.flow == Flow::None) continue;
      const Taint taint =
          taintOf(source, [&](Bytes segment, auto add) { list(*source.region, segment, add); });
      if (taint.empty()) continue;
      if (source.flow == Flow::ToScalar) core->raiseRecoverable(explainUse(command, source, taint));
      propagate(*core, command, source, taint, reached_);
      if (reached_.empty() || command.result().space != Space::Gdram) continue;
      Report report = explainUse(command, source, taint);
      report.message += ", and the result goes to GDRAM";
      report.isWarning = true;
      core->raise(std::move(report));
      reached_.clear();
    }
    if (!reached_.empty()) interests |= interest::after;
  }

  void after(const Command& command) override {
    for (const CheckedOperand& dst : command.operands) {
      // The shadow has recorded a plain store to shared memory already.
      if (dst.isWatched && dst.writes() && (!isShared(dst.space) || dst.isAtomic)) define(dst);
    }
    if (reached_.empty()) return;
    const Operand& result = command.result();
    for (const Bytes& bytes : reached_) {
      command.masks ? poisonNonzero(result, bytes, command.elementSize)
                    : set(*result.region, bytes, true);
    }
    core->executor().watch(result.hull(), result.space);
    reached_.clear();
    interests &= ~interest::after;
  }

  // A load cannot wait, since a store that follows it would hide what it has read.
  bool allowsDeferring(const Command& command, std::shared_ptr<void>& /*hold*/) override {
    return !command.isScalarCode() || !command.result().reads() || !hasUndefined(command.result());
  }

  bool narrow(const Operand& operand, Bytes& range) override {
    const auto [begin, end] = operand.hull();
    if (isShared(operand.space)) {
      if (!ShadowMemory::of(*operand.region).mayHaveUndefined()) return true;
      range = range.within({begin - maxLookedAround, end + maxLookedAround});
      bool isDefined = operand.isDense();
      if (isDefined)
        list(*operand.region, range,
             [&](Bytes each) { isDefined &= range.trim(each, {begin, end}); });
      return isDefined;
    }
    const ByteBitmap& bitmap = bitmaps_[operand.region->serial];
    range.end = bitmap.find({begin, std::min(range.end, end + maxLookedAround)}, true);
    if (range.end < end) return false;
    range.begin = std::max(range.begin, begin - maxLookedAround);
    if (bitmap.find({range.begin, begin}, true) != begin) range.begin = begin;
    return true;
  }

  void unpoison(const Region& region, Bytes bytes) override {
    if (!isShared(region.space) || ShadowMemory::of(region).mayHaveUndefined())
      set(region, bytes, false);
  }

 private:
  void define(const Operand& dst) {
    if (dst.isDense()) return unpoison(*dst.region, dst.hull());
    for (std::size_t index = 0; index < dst.segments(); ++index)
      unpoison(*dst.region, dst.bytesOf(index));
  }

  // It may be true for what lies between the segments.
  bool hasUndefined(const Operand& source) const {
    if (isShared(source.space))
      return !ShadowMemory::of(*source.region).undefinedIn(source).empty();
    return source.space == Space::Wram ||
           bitmaps_[source.region->serial].find(source.hull(), true) != source.hull().end;
  }

  void list(const Region& region, Bytes bytes, auto add) const {
    if (isShared(region.space)) {
      const IntervalSet<std::byte*> found =
          ShadowMemory::of(region).undefinedIn(operandOf(bytes, region));
      for (const auto& each : found.all()) add({each.begin, each.end});
      return;
    }
    const ByteBitmap& bitmap = bitmaps_[region.serial];
    while ((bytes.begin = bitmap.find(bytes, true)) != bytes.end) {
      const Bytes undefined = {bytes.begin, bitmap.find(bytes, false)};
      add(undefined);
      bytes.begin = undefined.end;
    }
  }

  void set(const Region& region, Bytes bytes, bool isUndefined) {
    isShared(region.space)
        ? ShadowMemory::of(region).setUndefined(operandOf(bytes, region), isUndefined)
        : bitmaps_[region.serial].set(bytes, isUndefined);
  }

  void poisonNonzero(const Operand& result, Bytes bytes, std::size_t elementSize) {
    for (std::byte* at = bytes.begin - ((bytes.begin - result.data) % elementSize); at < bytes.end;
         at += elementSize) {
      if (std::any_of(at, at + elementSize, [](std::byte each) { return each != std::byte{0}; }))
        set(*result.region, bytes.within({at, at + elementSize}), true);
    }
  }

  static Report explainUse(const Command& command, const Operand& source, const Taint& taint) {
    const Taint::Entry& first = taint.all().front();
    const std::size_t within = first.begin % source.size;
    std::byte* begin = source.segment(first.begin / source.size) + within;
    const Bytes bytes =
        command.call.name == scalarCode
            ? source.hull()
            : Bytes{begin, begin + std::min(first.end - first.begin, source.size - within)};
    Report report{
        Check::Uninitialized,
        command.call.site,
        fmt::format("{} reads undefined data from {}", command.call.name,
                    describe(bytes, source.flow == Flow::ToScalar ? command.elementSize : 0,
                             *source.region)),
        {describe(*source.region),
         "it was never written, or was computed from data that never was"}};
    report.address = begin;
    return report;
  }

  std::vector<ByteBitmap> bitmaps_;  // by the variables' serials
  std::vector<Bytes> reached_;       // by the command under way
};

}  // namespace

extern const Tool undefinedDataTool = {make<UndefinedData>};

}  // namespace bangcc
