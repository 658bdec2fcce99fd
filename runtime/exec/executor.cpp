#include "exec/executor.h"

#include <fmt/core.h>

#include <cstring>

#include "exec/job.h"
#include "report/regions.h"

namespace bangcc {
namespace {

// A copy of a long source would double the memory in use. The gap after an allocation belongs to
// nobody, so it can hold the undefined bytes instead.
bool padInPlace(const Operand& source) {
  constexpr std::size_t minBytes = std::size_t{1} << 20;
  const Region& region = *source.region;
  if (region.name != nullptr || source.segments() != 1 || source.size < minBytes) return false;
  const std::size_t excess = region.offsetOf(source.data) + source.size - region.size;
  if (excess >= region.gapAfter) return false;
  std::memset(region.begin + region.size, undefinedByte, excess);
  return true;
}

Report explainMisaligned(const Call& call, const Operand& operand, const Chip& chip) {
  const Region& region = *operand.region;
  Report report{Check::Misaligned,
                call.site,
                fmt::format("the {} of {} starts at byte {} of {}, but {} needs a multiple of {}",
                            operand.role, call.name, region.offsetOf(operand.data), nameOf(region),
                            chip.name(), operand.addressMultiple),
                {describe(region)}};
  report.address = operand.data;
  if (operand.space == Space::Nram && chip.generation.vectorAddressMultiple != 1)
    nameChipWithout(&Generation::vectorAddressMultiple, report);
  return report;
}

Report explainOverlap(const Call& call, const Operand& source) {
  Report report{Check::Overlap,
                call.site,
                fmt::format("the destination of {} overlaps its {}", call.name, source.role),
                {describe(*source.region)}};
  report.address = source.data;
  if (source.overlap == Overlap::Apart) {
    report.notes.emplace_back("the vendor's manual forbids this; bangcc reads the source first");
  } else if (source.overlap != Overlap::Forbidden) {
    report.message =
        fmt::format("{} overwrites its {} before it has read it", call.name, source.role);
    report.notes.emplace_back(
        "the card works from front to back, and would read its own results; bangcc reads the "
        "source first");
  }
  return report;
}

}  // namespace

void nameChipWithout(unsigned Generation::* rule, Report& report) {
  const Chip* chip =
      std::ranges::find(chips, 1U, [&](const Chip& each) { return each.generation.*rule; });
  if (chip == std::end(chips)) return;
  report.notes.push_back(
      fmt::format("{0} has no such rule; --bang-mlu-arch={0} builds for it", chip->name()));
}

void Executor::beginTask(Core& core) {
  const Grid& grid = core.grid();
  core_ = &core;
  memory_.beginTask(*grid.kernel.source.module, core.job().sram(core.cluster()));
  for (RangeCache* cache : {&nram_, &ldram_, &readOnly_}) cache->clear();
  log_.clear();
  loggable_.clear();
  reads_.clear();
  origins_.begin(grid.kernel);
  while (observers_.size() < grid.tools.size())
    observers_.push_back(grid.tools[observers_.size()]->makeObserver());
  active_.clear();
  counter_ = nullptr;
  interests_ = 0;
  for (const std::unique_ptr<Observer>& observer : observers_) {
    observer->core = &core;
    if (!observer->beginTask()) continue;
    active_.push_back(observer.get());
    if ((observer->interests & interest::commands) != 0) counter_ = observer.get();
    interests_ |= observer->interests;
  }
}

std::byte* Executor::addressOf(const Variable& variable) {
  for (const auto& [known, address] : memory_.variables()) {
    if (known == &variable) return address;
  }
  const Region* region = memory_.place(variable);
  if (region == nullptr) return nullptr;
  notify(&Observer::declare, *region);
  // The memory core has no NRAM, so each of its accesses there must be looked at.
  if (variable.space == Space::Nram && !core_->isMemoryCore() &&
      !(region->startsUndefined && core_->isSanitized()))
    unwatchAround(operandOf(region->bytes(), *region));
  return region->begin;
}

BANGCC_INLINE bool Executor::locate(Operand& operand) {
  if (operand.region == nullptr) operand.region = memory_.find(operand.data);
  return isInPlace(operand, operand.region) && operand.isAligned();
}

// Throws if the operand is invalid in a way that the kernel cannot go on after.
Report Executor::explainOverRead(const Command& command, Operand& operand) {
  const Chip& chip = core_->grid().chip;
  if (isInPlace(operand, operand.region)) throw explainMisaligned(command.call, operand, chip);
  if (operand.base != nullptr) operand.region = memory_.find(operand.base);
  Report report = explainMisplaced(command.call, operand, operand.region);
  if (command.boundsHint != nullptr && report.check == Check::OutOfBounds)
    report.notes.push_back(command.boundsHint(operand));
  // No padding explains a read that is longer than the whole memory.
  const bool isTooLong = !isOffChip(operand.space) && operand.size > chip.capacity(operand.space);
  report.isWarning = (report.isWarning || operand.base != nullptr) && !isTooLong;
  if (!report.isWarning) throw std::move(report);
  if (!operand.isAligned()) throw explainMisaligned(command.call, operand, chip);
  report.isWarning = core_->recovers();
  return report;
}

std::byte* Executor::copyOf(const Operand& source) {
  std::byte* copy = memory_.scratch(source.totalSize());
  copyWhatExists(source, *source.region, copy);
  return copy;
}

Operand Executor::peek(const Call& call, Operand operand) {
  if (locate(operand)) return operand;
  explainOverRead({.call = call}, operand);
  operand.moveTo(copyOf(operand));
  return operand;
}

template <void (Observer::*Event)(const Command&)>
BANGCC_INLINE void Executor::tell(unsigned interest) {
  if (!wants(interest)) return;
  unsigned interests = 0;
  for (Observer* observer : active_) {
    if ((observer->interests & interest) != 0) (observer->*Event)(command_);
    interests |= observer->interests;
  }
  interests_ = interests;
}

BANGCC_INLINE void Executor::handleOverlaps() {
  for (const Operand& dst : command_.operands) {
    if (!dst.writes()) continue;
    for (CheckedOperand& source : command_.operands) {
      if (!clashes(dst, source)) continue;
      if (source.overlap == Overlap::Forbidden && source.copy == nullptr)
        throw explainOverlap(command_.call, source);
      const bool isInStep = source.flow == Flow::Elementwise || source.flow == Flow::Cyclic;
      if (core_->isSanitized() &&
          (source.overlap == Overlap::Apart
               ? firstShared(dst, source).has_value()
               : isInStep && overtakes(dst, source, core_->generation().readAheadBytes)))
        core_->raiseRecoverable(explainOverlap(command_.call, source));
      if (source.copy == nullptr) source.copy = copyOf(source);
    }
  }
}

bool Executor::isLoggable(const Operand& source) {
  if (!isShared(source.space) || source.writes() || source.isAtomic || !wants(interest::readLog))
    return false;
  if (onlyNeedsLogging(source)) return true;
  unwatchAround(source);
  return onlyNeedsLogging(source);
}

bool Executor::define(Bytes bytes, bool isReadSoon) {
  if (wants(interest::before) || !wants(interest::watchedResults) || core_->isMemoryCore())
    return false;
  const Region* region = memory_.findOwn(bytes.begin);
  if (region == nullptr || region->space != Space::Nram || region->isConstant ||
      bytes.size() == 0 || !region->bytes().contains(bytes))
    return false;
  for (Observer* observer : active_) {
    if ((observer->interests & interest::watchedResults) != 0) observer->unpoison(*region, bytes);
  }
  if (isReadSoon) nram_.add(bytes);
  return true;
}

void Executor::begin(const Call& call, std::size_t operandCount, bool isFast) {
  command_.call = {call.name, {call.site.file, call.site.line}, call.isAsync};
  command_.operands = std::span(operands_).first(operandCount);
  path_ = isFast ? Path::Fast : Path::Slow;
  if (isFast) return;
  traits_ = interest::before | interest::after | (command_.isAsync() ? interest::asyncCommands : 0);
  bool logsReads = false;
  for (CheckedOperand& operand : command_.operands) {
    if (!operand.isPresent()) continue;
    const Bytes hull = operand.hull();
    const bool isCached = operand.space == Space::Nram && operand.isAligned() &&
                          nram_.contains(hull.begin, hull.size());
    if (isCached) {
      operand.region = memory_.find(operand.data);
    } else if (!locate(operand)) [[unlikely]] {
      core_->raise(explainOverRead(command_, operand));
      if (!padInPlace(operand)) operand.copy = copyOf(operand);
      continue;
    }
    operand.isExact = !operand.isSparse;
    if (isCached || operand.isSparse) continue;
    const bool isPlainStore = isShared(operand.space) && operand.writes() && !operand.isAtomic;
    if (isLoggable(operand)) {
      logsReads = true;
      continue;
    }
    operand.isWatched = true;
    traits_ |= (operand.reads() ? interest::watchedSources : 0) |
               (isShared(operand.space) ? interest::watchedSharedMemory : 0) |
               (operand.writes() && !isPlainStore ? interest::watchedResults : 0);
  }
  if (operandCount > 1) handleOverlaps();
  if (command_.cost.kind == CostClass::Copy && command_.pipeline != Pipeline::Compute &&
      !command_.isDeferred && coalescer_.startsCopies(command_, core_->time())) {
    path_ = Path::Coalesced;
    return;
  }
  for (const CheckedOperand& source : command_.operands) {
    if (logsReads && source.isExact && !source.isWatched && isShared(source.space))
      logRead(source, origins_.find(command_.call), command_.scalarSize());
  }
  tell<&Observer::before>(traits_ & ~(interest::after | interest::watchedResults));
}

void Executor::finish() {
  if (path_ == Path::Fast) count(&Observer::after, command_);
  if (path_ != Path::Slow) return;
  tell<&Observer::after>((traits_ & (interest::after | interest::watchedResults)) |
                         interest::commands);
  const bool isScalar = command_.pipeline == Pipeline::Scalar;
  if (command_.isAsync()) return;
  if (command_.blocks() && !isScalar)
    sync(only(command_.pipeline) | only(Pipeline::Compute), allPipelines);
  for (const CheckedOperand& operand : command_.operands) {
    if (operand.isExact && !isOffChip(operand.space) && (isScalar || !command_.blocks())) {
      Operand row = operand;
      for (std::size_t index = 0; index < operand.rows; ++index, row.data += row.rowStride)
        log_.add(command_.call, origins_.chain(), command_.pipeline, row);
    }
    if (operand.isWatched &&
        (operand.space == Space::Nram || (operand.space == Space::Ldram && isScalar)))
      unwatchAround(operand);
  }
}

bool Executor::allowsDeferring(const Command& command, std::shared_ptr<void>& hold) {
  return std::ranges::all_of(active_,
                             [&](Observer* each) { return each->allowsDeferring(command, hold); });
}

void Executor::checkDeferred(const Command& command, std::span<const Operand> done,
                             OriginId caller) {
  const std::size_t scratchUsed = memory_.scratchUsed;
  command_ = command;
  command_.isDeferred = true;
  for (std::size_t index = 0; index < done.size(); ++index) {
    operands_[index] = {done[index]};
    operands_[index].region = nullptr;
  }
  asCalledFrom(caller, [&] {
    begin(command.call, done.size(), false);
    finish();
  });
  memory_.scratchUsed = scratchUsed;
}

// Null if the host has just freed it.
BANGCC_INLINE ReadLog::Buffer* Executor::logOf(const std::byte* address) {
  if (reads_.isFull()) notify(&Observer::checkReads);
  if (ReadLog::Buffer* buffer = reads_.find(address)) return buffer;
  const Region* region = memory_.find(address);
  return region == nullptr ? nullptr : &reads_.open(region->bytes());
}

void Executor::logRead(const Operand& source, OriginId origin, std::uint8_t elementSize) {
  for (std::size_t row = 0; row < source.rows; ++row) {
    std::byte* data = source.data + (static_cast<std::ptrdiff_t>(row) * source.rowStride);
    ReadLog::Buffer* buffer = logOf(data);
    if (buffer == nullptr) return;
    if (source.count == 1 && buffer->extendLatest({data, data + source.size}, origin)) continue;
    const Bytes known =
        reads_.add(*buffer, {data, source.size, source.count, source.stride, origin, elementSize});
    if (elementSize != 0 && known.size() != 0 && loggable_.covers(known.begin, known.end))
      readOnly_.add(known);
  }
}

void Executor::logGather(const Operand& source, const LoggedRead& piece,
                         std::vector<std::uint32_t> offsets) {
  if (ReadLog::Buffer* buffer = logOf(source.data))
    reads_.addGather(*buffer, source.hull(), piece, std::move(offsets));
}

bool Executor::loadIfLoggable(std::byte* address, ScalarAccess access, const Call& call) {
  if (access.writes() || !loggable_.covers(address, address + access.size)) return false;
  logRead({.data = address, .size = access.size}, origins_.find(call),
          scalarCommand(access).elementSize);
  return true;
}

Operand Executor::scalarOperand(std::byte* address, ScalarAccess access, const Region* region) {
  const Access ifWritten = access.reads() ? Access::Update : Access::Write;
  Operand operand =
      Operand::of("access", access.writes() ? ifWritten : Access::Read,
                  region != nullptr ? region->space : Space::Gdram, address, access.size);
  operand.flow = (access.bits & scalarMayHaveGaps) == 0 ? Flow::ToScalar : Flow::None;
  operand.region = region;
  return operand;
}

std::optional<Operand> Executor::scalarOperand(std::byte* address, ScalarAccess access) {
  const Operand operand = scalarOperand(address, access, memory_.find(address));
  if (!isInPlace(operand, operand.region) || operand.space == Space::Wram ||
      (operand.space == Space::Nram && core_->isMemoryCore()))
    return std::nullopt;
  return operand;
}

void Executor::logScalar(std::byte* address, std::size_t size, bool writes, Site site) {
  log_.add(
      {scalarCode, site, false}, origins_.chain(), Pipeline::Scalar,
      Operand::of("access", writes ? Access::Write : Access::Read, Space::Nram, address, size));
}

void Executor::unwatchAround(const Operand& operand) {
  Bytes range = operand.region->bytes();
  const unsigned asked = interest::narrowing | (isShared(operand.space) ? interest::readLog : 0);
  if (range.size() == 0 || !std::ranges::all_of(active_, [&](Observer* each) {
    return (each->interests & asked) == 0 || each->narrow(operand, range);
  }))
    return;
  isShared(operand.space) ? loggable_.assign(range.begin, range.end)
                          : cacheOf(operand.space).add(range);
}

}  // namespace bangcc
