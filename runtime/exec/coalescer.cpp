#include "exec/coalescer.h"

#include <cstring>

#include "exec/executor.h"

namespace bangcc {
namespace {

// A longer run would gain little, and hold more of what other cores may want.
constexpr std::size_t maxLength = 4096;
constexpr std::uint32_t maxMarks = 1 << 20;
constexpr std::ptrdiff_t maxStride = INT32_MAX;
// A run that is shorter than this costs more than marks would.
constexpr std::size_t shortRun = 32;
constexpr std::uint32_t accessesBeforeRuns = 16;
constexpr int missesBeforeMarks = 8;
constexpr int missesAfterSparseMarks = 10000;
constexpr unsigned maxHits = 32;
constexpr std::ptrdiff_t maxCountedAround = std::ptrdiff_t{128} << 10;

std::uintptr_t numberOf(const std::byte* address) {
  return reinterpret_cast<std::uintptr_t>(address);
}

bool isSharedStore(const Operand& operand) {
  return operand.access == Access::Write && isShared(operand.space);
}

Bytes hullOf(const LoopAccess& access) {
  const auto [low, high] = std::minmax(access.address.first, access.address.last);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): they were pointers
  return {reinterpret_cast<std::byte*>(low), reinterpret_cast<std::byte*>(high) + access.size};
}

// How many of the operand's segments lie in its region.
std::size_t segmentsWithin(const Operand& operand) {
  if (operand.stride == 0) return maxLength;
  const Bytes region = operand.region->bytes();
  const std::ptrdiff_t room =
      operand.stride > 0 ? region.end - operand.data - operand.size : operand.data - region.begin;
  return (room / std::abs(operand.stride)) + 1;
}

// The same bytes, in rising order and in as few segments as can be.
Operand normalised(Operand operand) {
  operand.data += operand.low();
  operand.stride = std::abs(operand.stride);
  if (operand.stride == static_cast<std::ptrdiff_t>(operand.size)) {
    operand.size *= operand.count;
    operand.stride = 0;
  }
  if (operand.stride == 0) operand.count = 1;
  return operand;
}

// A loop tends to be as long as it was last time.
std::size_t nextLength(std::size_t done, bool hasGoneOn) {
  return std::clamp<std::size_t>(hasGoneOn ? 4 * done : done, 2, maxLength);
}

}  // namespace

constinit std::array<ScalarWindow, noWindow> openWindows = [] {
  std::array<ScalarWindow, noWindow> all{};
  for (ScalarWindow& window : all) window.size = UINTPTR_MAX;
  return all;
}();
__thread ScalarWindow* scalarWindows = openWindows.data();

template <class Test>
void Coalescer::closeIf(Test test) {
  const auto matches = [&](const ScalarRun* run) { return test(*run); };
  while (const auto found = std::ranges::find_last_if(openRuns_, matches)) close(*found.front());
}

void Coalescer::flush() {
  closeCopies();
  // Loads first, so that a store which follows one is known for an update.
  closeIf([&](const ScalarRun& run) {
    return !run.operands[0].writes() && !streams_[run.window].readsBack;
  });
  closeIf([](const ScalarRun& /*run*/) { return true; });
  for (const unsigned window : allowed_) setWindow(window, {});
  allowed_.clear();
  isOpen_ = false;
}

void Coalescer::abandon() {
  for (ScalarRun& run : runs_) run = {};
  copies_ = {};
  windows_ = {};
  streams_ = {};
  openRuns_.clear();
  allowed_.clear();
  isOpen_ = false;
}

bool Coalescer::open(Run& run) {
  run.hold = nullptr;
  if (run.isObserved && !executor_.allowsDeferring(run.command, run.hold)) {
    run.hold = nullptr;
    return false;
  }
  run.caller = executor_.origins().chain();
  return isOpen_ = run.isOpen = true;
}

void Coalescer::commit(const Run& run, std::span<const Operand> done) {
  if (run.command.isScalarCode() && done[0].writes())
    executor_.count(&Observer::noteScalarStore, done[0]);
  if (run.isObserved) return executor_.checkDeferred(run.command, done, run.caller);
  const Call& call = run.command.call;
  const Operand& access = done.front();
  if (access.space == Space::Nram)
    return executor_.log().add(call, run.caller, Pipeline::Scalar, access);
  executor_.logRead(access, executor_.origins().find(call.name, call.site, run.caller),
                    run.command.elementSize);
}

// Copies.

bool Coalescer::startsCopies(const Command& command, Time time) {
  const CheckedOperand& dst = command.operands[0];
  const CheckedOperand& src = command.operands[1];
  Run& run = copies_.run;
  const bool follows =
      std::exchange(copies_.time, time) == time + 1 && isSame(command.call, run.command.call);
  const std::ptrdiff_t dstStride = dst.data - std::exchange(copies_.dst, dst.data);
  const std::ptrdiff_t srcStride = src.data - std::exchange(copies_.src, src.data);
  run.command.call = command.call;
  if (!follows) return false;
  // Two steps that are alike, though the first may be from the last time that the loop ran.
  const bool isRegular = (std::exchange(run.operands[0].stride, dstStride) == dstStride) +
                             (std::exchange(run.operands[1].stride, srcStride) == srcStride) ==
                         2;
  if (!isRegular || dst.segments() != 1 || !dst.isExact || !src.isExact ||
      dst.region->begin == src.region->begin || std::abs(dstStride) < std::ptrdiff_t(dst.size) ||
      std::max(std::abs(dstStride), std::abs(srcStride)) > maxStride ||
      executor_.memory().find(dst.data) == nullptr)
    return false;

  run.command = command;
  run.command.operands = run.operands = {dst, src};
  run.operands[0].stride = dstStride;
  run.operands[1].stride = srcStride;
  run.isObserved = true;
  for (std::size_t count = std::min(
           {copies_.length, segmentsWithin(run.operands[0]), segmentsWithin(run.operands[1])});
       count > 1; count /= 4) {
    run.operands[0].count = run.operands[1].count = count;
    if (!open(run)) continue;
    copies_.left = count - 1;
    copies_.dst += dstStride;
    copies_.src += srcStride;
    return true;
  }
  copies_.length = 2;
  return false;
}

void Coalescer::closeCopies() {
  Run& run = copies_.run;
  if (!run.isOpen) return;
  std::array<Operand, 2> done = {run.operands[0], run.operands[1]};
  const std::size_t count = done[0].count = done[1].count -= copies_.left;
  copies_.length = copies_.left == 0 ? nextLength(count, true) : std::min(count + 1, maxLength);
  run.command.calls = count;
  copies_.left = 0;
  copies_.time -= count - 1;
  copies_.dst -= done[0].stride;
  copies_.src -= done[1].stride;
  if (done[0].stride == std::ptrdiff_t(done[0].size) && done[1].stride == done[0].stride)
    done = {normalised(done[0]), normalised(done[1])};
  commit(run, done);
  run.hold = nullptr;
  run.isOpen = false;
}

// Scalar code.

void Coalescer::setWindow(unsigned index, const ScalarWindow& window) {
  const std::uint64_t hits = std::exchange(windows_[index], window).hits;
  if (hits == 0) return;
  const Stream& stream = streams_[index];
  executor_.count(&Observer::countScalar, stream.origin, index % slotCount, stream.space, hits);
}

void Coalescer::allow(ScalarAccess access, Bytes range, bool isForGood) {
  const unsigned window = access.window();
  if (window == noWindow || streams_[window].run != nullptr || range.size() < access.size) return;
  setWindow(window, {.begin = numberOf(range.begin), .size = range.size() - access.size + 1});
  if (isForGood) return;
  if (std::ranges::find(allowed_, window) == allowed_.end()) allowed_.push_back(window);
  isOpen_ = true;
}

// Only a window with marks counts its hits.
void Coalescer::allowCounted(const Call& call, std::byte* address, ScalarAccess access,
                             Bytes range) {
  const Region* region = executor_.memory().find(address);
  if (region == nullptr) return allow(access, range);
  allow(access, range.within({address - maxCountedAround, address + maxCountedAround}));
  unusedMarks_.resize(2 * maxCountedAround);
  windows_[access.window()].marks = unusedMarks_.data();
  streams_[access.window()].origin = executor_.origins().find(call);
  streams_[access.window()].space = region->space;
}

bool Coalescer::admit(const Call& call, std::byte* address, ScalarAccess access, bool isInLoop) {
  closeCopies();
  Stream* stream = isInLoop ? &streams_[access.window()] : nullptr;
  if (stream != nullptr && stream->run != nullptr) close(*stream->run, address);
  const ScalarRun* covering = findCovering({address, address + access.size}, access);
  if (stream == nullptr) return covering != nullptr;

  const std::ptrdiff_t step = address - std::exchange(stream->last, address);
  if (!stream->isRegular)
    stream->isRegular = std::exchange(stream->step, step) == step || step == 0;
  if (covering != nullptr && covering->operands[0].writes()) {
    stream->readsBack = isSharedStore(covering->operands[0]);
    return true;
  }
  if (const Bytes* range = executor_.rangeWithoutChecks(address, access)) {
    executor_.wants(interest::commands) ? allowCounted(call, address, access, *range)
                                        : allow(access, *range);
    return true;
  }
  // Only a store to shared memory costs as much alone as a run does.
  if (++stream->accesses < accessesBeforeRuns && stream->length < shortRun &&
      (!access.writes() || executor_.memory().isOwn(address)))
    return covering != nullptr;
  if (stream->misses >= missesBeforeMarks && openMarked(call, address, access)) return true;
  if (stream->isRegular && openStrided(call, address, access)) return true;
  stream->isRegular = false;
  ++stream->misses;
  return covering != nullptr;
}

// The open run that has already made the same access as a load, or null. It closes the stores that
// the load would otherwise not know of.
const Coalescer::ScalarRun* Coalescer::findCovering(Bytes bytes, ScalarAccess access) {
  if (!access.reads()) return nullptr;
  for (std::size_t index = openRuns_.size(); index-- != 0;) {
    ScalarRun& run = *openRuns_[index];
    if (!run.operands[0].hull().meets(bytes)) continue;
    const Operand done = doneIn(run);
    if (!done.hull().meets(bytes)) continue;
    const std::size_t offset = bytes.begin - done.data;
    const std::uint8_t* marks = windows_[run.window].marks;
    const bool isWithin = done.hull().contains(bytes);
    bool isCovered = isWithin;
    if (marks != nullptr) {
      const bool isElement =
          isWithin && bytes.size() == run.command.elementSize && offset % bytes.size() == 0;
      isCovered = isElement && marks[offset / bytes.size()] != 0;
      if (isElement && !isCovered) continue;
    } else if (isWithin && done.count > 1) {
      const std::size_t within = offset % done.stride;
      isCovered = within + bytes.size() <= done.size;
      if (within >= done.size && within + bytes.size() <= std::size_t(done.stride)) continue;
    }
    if (isCovered && !access.writes() && (!done.writes() || ++run.hits < maxHits)) return &run;
    if (done.access == Access::Write) close(run);
  }
  return nullptr;
}

// Null if the access is not one that a run can have.
Coalescer::ScalarRun* Coalescer::prepare(const Call& call, std::byte* address,
                                         ScalarAccess access) {
  if (openRuns_.size() == maxOpenRuns) close(*openRuns_.front());
  const std::optional<Operand> operand = executor_.scalarOperand(address, access);
  if (!operand) return nullptr;
  ScalarRun& run = *std::ranges::find(runs_, false, &Run::isOpen);
  run.command = Executor::scalarCommand(access);
  run.command.call = call;
  run.command.operands = std::span(run.operands).first(1);
  run.operands[0] = {*operand, nullptr, true, true};
  run.window = access.window();
  run.hits = 0;
  return &run;
}

void Coalescer::start(ScalarRun& run, const ScalarWindow& window) {
  setWindow(run.window, window);
  Stream& stream = streams_[run.window];
  stream.run = &run;
  if (executor_.wants(interest::commands)) {
    stream.origin = executor_.origins().find(run.command.call);
    stream.space = run.operands[0].space;
  }
  std::erase(allowed_, run.window);
  openRuns_.push_back(&run);
}

bool Coalescer::openStrided(const Call& call, std::byte* address, ScalarAccess access) {
  Stream& stream = streams_[access.window()];
  const std::ptrdiff_t step = stream.step;
  if (std::abs(step) > maxStride || (step != 0 && std::abs(step) < access.size)) return false;
  // A load there starts again, and so finds out whether it comes after this store.
  if (!access.reads()) {
    closeIf([&](const ScalarRun& load) {
      const Operand& loaded = load.operands[0];
      return !loaded.writes() && isShared(loaded.space) && !streams_[load.window].readsBack &&
             loaded.hull().meets({address, address + access.size});
    });
  }
  ScalarRun* run = prepare(call, address, access);
  if (run == nullptr) return false;
  Operand& operand = run->operands[0];
  Operand first = operand;
  first.stride = step;
  for (first.count = std::min<std::size_t>(stream.length, segmentsWithin(first)); first.count > 1;
       first.count /= 4) {
    operand = normalised(first);
    run->isObserved = !executor_.onlyNeedsLogging(operand);
    if (!open(*run)) continue;
    const std::uintptr_t limit = step == 0 ? 0 : numberOf(first.segment(first.count));
    start(*run, {.next = numberOf(address + step), .limit = limit, .stride = std::uintptr_t(step)});
    return true;
  }
  stream.length = 2;
  return false;
}

bool Coalescer::admitLoop(Call call, std::span<const LoopAccess> accesses, std::size_t turns) {
  const auto needsNoCheck = [&](const LoopAccess& access) {
    const Bytes hull = hullOf(access);
    const Bytes* range = executor_.rangeWithoutChecks(hull.begin, {access.size, access.bits, 0});
    return range != nullptr && range->contains(hull);
  };
  if (turns > UINT32_MAX || !std::ranges::all_of(accesses, [](const LoopAccess& access) {
    return access.address.isExact && std::min(access.address.first, access.address.last) > 0;
  }))
    return false;
  closeCopies();
  if (std::ranges::all_of(accesses, needsNoCheck)) return true;
  flush();
  for (const LoopAccess& access : accesses) {
    call.site.line = access.line;
    if (needsNoCheck(access) || openWhole(call, access, turns)) continue;
    while (!openRuns_.empty()) release(*openRuns_.back());
    return false;
  }
  return true;
}

bool Coalescer::openWhole(const Call& call, const LoopAccess& loopAccess, std::size_t turns) {
  const ScalarAccess access = {loopAccess.size, loopAccess.bits,
                               static_cast<std::uint16_t>(openRuns_.size())};
  ScalarRun* run = prepare(call, hullOf(loopAccess).begin, access);
  if (run == nullptr) return false;
  Operand& operand = run->operands[0];
  operand.stride = (hullOf(loopAccess).size() - access.size) / (turns - 1);
  operand.count = turns;
  if (operand.stride != 0 && (operand.stride > maxStride || segmentsWithin(operand) < turns))
    return false;
  operand = normalised(operand);
  // Loads are committed first, so a load of what the turn has stored would pass for an update.
  const auto isStoredBefore = [&](const ScalarRun* other) {
    return other->operands[0].writes() && other->operands[0].hull().meets(operand.hull());
  };
  if (operand.reads() && isShared(operand.space) && std::ranges::any_of(openRuns_, isStoredBefore))
    return false;
  run->isObserved = !executor_.onlyNeedsLogging(operand);
  if (!open(*run)) return false;
  streams_[run->window].readsBack = false;
  start(*run, {});
  return true;
}

bool Coalescer::openMarked(const Call& call, std::byte* address, ScalarAccess access) {
  Stream& stream = streams_[access.window()];
  ScalarRun* run = prepare(call, address, access);
  if (run == nullptr) return false;
  Operand& operand = run->operands[0];
  // The hold on a whole range would keep other cores' stores waiting.
  if (isSharedStore(operand)) return false;
  const Bytes region = operand.region->bytes();
  for (std::size_t count = stream.marks; count >= shortRun; count /= 8) {
    const std::size_t before =
        std::min<std::size_t>(count / 2, (address - region.begin) / access.size);
    const std::size_t after =
        std::min<std::size_t>(count - before, (region.end - address) / access.size);
    operand.data = address - (before * access.size);
    operand.size = (before + after) * access.size;
    run->isObserved = !executor_.onlyNeedsLogging(operand);
    if (!open(*run)) continue;
    if (run->marks.size() < before + after) run->marks.resize(before + after);
    run->marks[before] = 1;
    start(*run, {.begin = numberOf(operand.data),
                 .size = operand.size - access.size + 1,
                 .marks = run->marks.data()});
    return true;
  }
  stream.misses = -8 * missesBeforeMarks;
  return false;
}

// With marks, all that it may have done.
Operand Coalescer::doneIn(const ScalarRun& run) const {
  const ScalarWindow& window = windows_[run.window];
  Operand done = run.operands[0];
  const auto stride = static_cast<std::ptrdiff_t>(window.stride);
  if (stride == 0) return done;
  done.size = run.command.elementSize;
  done.data = stride > 0 ? done.data : run.operands[0].hull().end - done.size;
  done.stride = stride;
  done.count = static_cast<std::ptrdiff_t>(window.next - numberOf(done.data)) / stride;
  return normalised(done);
}

// Returns how many there were, and leaves none.
std::size_t Coalescer::commitMarks(ScalarRun& run) {
  const std::size_t size = run.command.elementSize;
  std::uint8_t* const marks = run.marks.data();
  std::uint8_t* const end = marks + (run.operands[0].size / size);
  const auto find = [&](std::uint8_t* from, int value) {
    void* found = std::memchr(from, value, end - from);
    return found == nullptr ? end : static_cast<std::uint8_t*>(found);
  };
  std::size_t count = 0;
  for (std::uint8_t* first = find(marks, 1); first != end;) {
    std::uint8_t* last = find(first, 0);
    Operand done = run.operands[0];
    done.data += (first - marks) * size;
    done.size = (last - first) * size;
    commit(run, {&done, 1});
    count += last - first;
    std::fill(first, last, 0);
    first = find(last, 1);
  }
  return count;
}

void Coalescer::close(ScalarRun& run, const std::byte* address) {
  const ScalarWindow& window = windows_[run.window];
  Stream& stream = streams_[run.window];
  if (stream.readsBack) closeSharedStores();
  if (window.marks != nullptr) {
    const bool isSparse = commitMarks(run) * minMarks < stream.marks;
    if (address == nullptr) {
      if (isSparse) stream.marks = std::max(minMarks, stream.marks / 4);
    } else if (stream.marks < maxMarks) {
      stream.marks *= 4;
    } else if (isSparse) {
      stream.marks = minMarks;
      stream.misses = -missesAfterSparseMarks;
    }
  } else {
    const Operand done = doneIn(run);
    commit(run, {&done, 1});
    const std::size_t count = done.totalSize() / run.command.elementSize;
    const bool goesOn = numberOf(address) == window.next;
    if (window.stride != 0 && address != nullptr) stream.length = nextLength(count, goesOn);
    if (window.stride != 0 && address == nullptr)
      stream.length = std::max<std::size_t>(count, stream.length / 2 + 1);
    stream.last = done.data + (window.next - window.stride - numberOf(done.data));
    stream.isRegular = count > 1;
    if (!goesOn) stream.misses = count < shortRun ? stream.misses + 1 : 0;
  }
  release(run);
}

void Coalescer::release(ScalarRun& run) {
  setWindow(run.window, {});
  streams_[run.window].run = nullptr;
  run.hold = nullptr;
  run.isOpen = false;
  std::erase(openRuns_, &run);
}

void Coalescer::closeSharedStores() {
  closeIf([](const ScalarRun& run) { return isSharedStore(run.operands[0]); });
}

}  // namespace bangcc
