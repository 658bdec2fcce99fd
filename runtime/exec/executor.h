// The one path of every command: validate it, tell the observers, run it.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "exec/access_log.h"
#include "exec/coalescer.h"
#include "exec/observer.h"
#include "exec/read_log.h"
#include "memory/core_memory.h"
#include "support/hash.h"
#include "support/interval_map.h"
#include "support/range_cache.h"

namespace bangcc {

// One core's. Its checks throw a Report.
//
// A short call's checks could take longer than its work. So the executor remembers the ranges that
// are valid and that no observer watches, and a command within those takes the fast path.
class Executor {
 public:
  explicit Executor(OnChipMemory::User user) : memory_(user) {}

  void beginTask(Core& core);
  CoreMemory& memory() { return memory_; }
  Coalescer& coalescer() { return coalescer_; }
  // Null if the variable does not fit.
  std::byte* addressOf(const Variable& variable);

  // Calls run with the operands, once they are safe to compute on. A source may then be a copy.
  template <std::size_t Count, class Run>
  BANGCC_INLINE void execute(const Call& call, Command command, const Operand (&given)[Count],
                             Run run) {
    static_assert(Count <= CoreMemory::maxOperands);
    command.call.isAsync = command.pipeline != Pipeline::Compute && call.isAsync;
    [&]<std::size_t... Index>(std::index_sequence<Index...>) BANGCC_ALWAYS_INLINE {
      Operand operands[] = {given[Index]...};
      const auto clashesWithAny = [&](const Operand& source) BANGCC_ALWAYS_INLINE {
        return (clashes(operands[Index], source) || ...);
      };
      bool isCoalesced = false;
      if (!command.isScalarCode() && coalescer_.isOpen()) [[unlikely]] {
        if constexpr (Count == 2) {
          isCoalesced = command.cost.kind == CostClass::Copy &&
                        coalescer_.continuesCopies(call, operands[0], operands[1]);
        }
        if (!isCoalesced) coalescer_.flush();
      }
      const bool isFast = !isCoalesced && !command.isAsync() &&
                          !(command.blocks() && wants(interest::syncs)) &&
                          (operands[Index].misalignment() | ...) == 0 &&
                          ((Index == 0 || isUnwatched(operands[Index])) && ...) &&
                          (command.blocks() || ((operands[Index].rows == 1) && ...)) &&
                          !(clashesWithAny(operands[Index]) || ...) &&
                          (isUnwatched(operands[0]) ||
                           (isPlainResult(operands[0]) && define(operands[0].hull(), true)));
      if (isFast) [[likely]] {
        if (!command.blocks()) {
          log_.add(call, origins_.chain(), command.pipeline, operands[Index]...);
        } else if (command.pipeline != Pipeline::Scalar) {
          log_.clear();
        }
        (logIfShared(call, command.scalarSize(), operands[Index]), ...);
      }
      bool isObserved = !isCoalesced && !isFast;
      if (wants(interest::commands) && isFast) [[unlikely]] {
        isObserved = command.blocks() || command.cost.kind == CostClass::Copy ||
                     !counter_->countRepeat(
                         call, (signatureOf(command) + ... + signatureOf(operands[Index], Index)),
                         operands[0].hull());
      }
      if (isObserved) [[unlikely]] {
        command_ = command;
        ((operands_[Index] = {operands[Index]}), ...);
        begin(call, Count, isFast);
        (follow(operands[Index], operands_[Index]), ...);
      }
      run(std::as_const(operands[Index])...);
      if (isObserved) [[unlikely]]
        finish();
    }(std::make_index_sequence<Count>());
  }

  // Scalar code does not know the space of an address.
  static Command scalarCommand(ScalarAccess access) {
    return {.pipeline = Pipeline::Scalar,
            .elementSize = static_cast<std::uint8_t>(access.size <= UINT8_MAX ? access.size : 0),
            .cost = {CostClass::None}};
  }
  static Operand scalarOperand(std::byte* address, ScalarAccess access, const Region* region);
  // Nothing unless this core can make the access.
  std::optional<Operand> scalarOperand(std::byte* address, ScalarAccess access);
  // Whether it is enough to log the access: in the ReadLog if it is to shared memory.
  BANGCC_INLINE bool onlyNeedsLogging(const Operand& operand) const {
    const auto [begin, end] = operand.hull();
    if (operand.space == Space::Nram) return nram_.contains(begin, end - begin);
    return !operand.writes() && !operand.isAtomic && loggable_.covers(begin, end);
  }
  // The element size is that of scalar code, and otherwise 0.
  void logRead(const Operand& source, OriginId origin, std::uint8_t elementSize);
  void logGather(const Operand& source, const LoggedRead& piece,
                 std::vector<std::uint32_t> offsets);
  // A range around it where such accesses matter to nobody, or null.
  BANGCC_INLINE const Bytes* rangeWithoutChecks(std::byte* address, ScalarAccess access) const {
    // A load from NRAM matters only as a wait for Compute work.
    if (!access.writes() && !log_.hasCompute() && nram_.contains(address, access.size))
      return &nram_.at(address);
    if (!access.writes() && readOnly_.contains(address, access.size)) return &readOnly_.at(address);
    return ldram_.contains(address, access.size) ? &ldram_.at(address) : nullptr;
  }
  // The fast path. False if it must use execute.
  BANGCC_INLINE bool accessIfUnwatched(std::byte* address, ScalarAccess access, Site site) {
    if (!nram_.contains(address, access.size) &&
        (access.reads() || !define({address, address + access.size}, false)))
      return rangeWithoutChecks(address, access) != nullptr;
    if (access.writes() || log_.hasCompute())
      logScalar(address, access.size, access.writes(), site);
    return true;
  }

  // The same for shared memory. It may throw.
  bool loadIfLoggable(std::byte* address, ScalarAccess access, const Call& call);

  // For the coalescer. The second checks what a command has done.
  bool allowsDeferring(const Command& command, std::shared_ptr<void>& hold);
  void checkDeferred(const Command& command, std::span<const Operand> done, OriginId caller);

  // For an operand that others depend on, such as a mask. Returns it as execute will pass it, but
  // gives no warning and tells no observer.
  Operand peek(const Call& call, Operand operand);

  void sync(PipelineSet producers, PipelineSet consumers) {
    const bool endsCompute = (producers & only(Pipeline::Compute)) != 0 &&
                             (consumers | only(Pipeline::Compute)) == allPipelines;
    if (!endsCompute || wants(interest::syncs | interest::commands))
      [=, this]() __attribute__((noinline)) { notify(&Observer::sync, producers, consumers); }();
    if (endsCompute) log_.clear();
  }

  bool wants(unsigned interest) const { return (interests_ & interest) != 0; }
  template <class... Parameters>
  void notify(void (Observer::*event)(Parameters...),
              std::type_identity_t<Parameters>... arguments) {
    unsigned interests = 0;
    for (Observer* observer : active_) {
      (observer->*event)(arguments...);
      interests |= observer->interests;
    }
    interests_ = interests;
  }

  // For an event that needs interest::commands, which only one observer may have.
  template <class... Parameters>
  void count(void (Observer::*event)(Parameters...),
             std::type_identity_t<Parameters>... arguments) {
    if (counter_ != nullptr) (counter_->*event)(arguments...);
  }

  // For observers. After the first two, accesses to those bytes no longer take the fast path.
  void watch(Bytes bytes, Space space) {
    cacheOf(space).remove(bytes);
    if (isShared(space)) loggable_.erase(bytes.begin, bytes.end);
  }
  void watchSharedMemory() {
    readOnly_.clear();
    loggable_.clear();
  }
  // Lets the fast path have as much around the operand as all observers allow.
  void unwatchAround(const Operand& operand);
  AccessLog& log() { return log_; }
  ReadLog& reads() { return reads_; }
  // For the check of an earlier access. If that throws, the chain of calls stays its, for the
  // report.
  void asCalledFrom(OriginId caller, auto check) {
    const Frame* frame = std::exchange(callStack.innermost, nullptr);
    const OriginId outermost = std::exchange(origins_.outermost, caller);
    check();
    origins_.outermost = outermost;
    callStack.innermost = frame;
  }
  OriginCache& origins() { return origins_; }

  // For a program's constants, which are in no region.
  void allowReads(Bytes bytes) { readOnly_.add(bytes); }

 private:
  BANGCC_INLINE bool isUnwatched(Operand& operand) {
    if (!operand.isPresent()) return true;
    if (operand.space == Space::Nram) return onlyNeedsLogging(operand);
    if (wants(interest::otherSpaces) && (operand.writes() || operand.isAtomic)) return false;
    if (operand.region == nullptr) operand.region = memory_.find(operand.data);
    return isInPlace(operand, operand.region) &&
           (!wants(interest::otherSpaces) || isLoggable(Operand(operand)));
  }
  static BANGCC_INLINE bool isPlainResult(const Operand& operand) {
    return operand.space == Space::Nram && !operand.reads() && !operand.isSparse &&
           operand.isDense();
  }
  // Makes bytes of NRAM defined, if that is all that writing them would mean to the observers.
  bool define(Bytes bytes, bool isReadSoon);
  BANGCC_INLINE void logIfShared(const Call& call, std::uint8_t elementSize,
                                 const Operand& operand) {
    if (isShared(operand.space) && wants(interest::readLog) && operand.isPresent() &&
        !operand.isSparse)
      logRead(Operand(operand), origins_.find(call), elementSize);
  }
  static BANGCC_INLINE bool clashes(const Operand& dst, const Operand& source) {
    const bool copesInPlace = source.overlap == Overlap::InOrder ||
                              (source.overlap == Overlap::Elementwise && source.size == dst.size);
    return dst.writes() && !source.writes() && (source.data != dst.data || !copesInPlace) &&
           source.hull().meets(dst.hull());
  }
  static BANGCC_INLINE std::uint64_t signatureOf(const Command& command) {
    return hashCombine(hashCombine(command.cost.amount, command.cost.pieceSize),
                       (std::to_underlying(command.resultType) << 16) +
                           (std::to_underlying(command.sourceType) << 8) + command.elementSize);
  }
  static BANGCC_INLINE std::uint64_t signatureOf(const Operand& operand, std::size_t index) {
    const bool isPlain = index == 0 ? operand.writes() && operand.count == 1 : !operand.writes();
    return hashCombine(
        hashCombine(operand.size, index),
        operand.count + (isPlain ? 0 : reinterpret_cast<std::uintptr_t>(operand.data) << 16));
  }
  static BANGCC_INLINE void follow(Operand& operand, const CheckedOperand& checked) {
    operand.region = checked.region;
    if (!operand.writes() && checked.copy != nullptr) operand.moveTo(checked.copy);
  }
  RangeCache& cacheOf(Space space) {
    return space == Space::Nram ? nram_ : space == Space::Ldram ? ldram_ : readOnly_;
  }

  // The slow path, before and after the command runs.
  void begin(const Call& call, std::size_t operandCount, bool isFast);
  void finish();
  void handleOverlaps();
  ReadLog::Buffer* logOf(const std::byte* address);
  bool isLoggable(const Operand& source);
  template <void (Observer::*Event)(const Command&)>
  void tell(unsigned interest);
  bool locate(Operand& operand);
  Report explainOverRead(const Command& command, Operand& operand);
  void logScalar(std::byte* address, std::size_t size, bool writes, Site site);
  std::byte* copyOf(const Operand& source);

  unsigned interests_ = 0;
  Core* core_ = nullptr;
  RangeCache nram_;
  CoreMemory memory_;
  AccessLog log_;
  // Only scalar code uses these two.
  RangeCache ldram_;
  RangeCache readOnly_;
  IntervalSet<std::byte*> loggable_;
  ReadLog reads_;
  OriginCache origins_;
  std::vector<std::unique_ptr<Observer>> observers_;
  std::vector<Observer*> active_;
  Observer* counter_ = nullptr;
  Command command_;
  unsigned traits_ = 0;  // the interests that it meets
  enum class Path : std::uint8_t { Fast, Slow, Coalesced } path_ = Path::Slow;
  std::array<CheckedOperand, CoreMemory::maxOperands> operands_;
  Coalescer coalescer_{*this};
};

// Adds a note for a rule that some chip lacks: a kernel written for that one meets the rule when it
// is built without a target.
void nameChipWithout(unsigned Generation::* rule, Report& report);

}  // namespace bangcc
