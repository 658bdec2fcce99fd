// The interface of the checks and the profile. Nothing below observers/ knows which there are.
#pragma once

#include <memory>

#include "exec/command.h"
#include "report/origin.h"

namespace bangcc {

class Barrier;
class Core;
struct Grid;

// What the executor would otherwise keep to itself, to save time.
namespace interest {
constexpr unsigned syncs = 1 << 0;  // those that end all Compute work, and commands that block
constexpr unsigned otherSpaces = 1 << 1;  // commands with an operand outside NRAM
constexpr unsigned pieces = 1 << 2;       // a command for each piece of a watched, sparse operand
constexpr unsigned barriers = 1 << 3;
constexpr unsigned commands = 1 << 4;  // after for the fast path too, syncs, polls, all scalar code
constexpr unsigned readLog = 1 << 5;   // unwatched reads of shared memory, and narrow for those
constexpr unsigned narrowing = 1 << 6;
// These get before: for each command of the slow path, or only for some.
constexpr unsigned before = 1 << 7;
constexpr unsigned asyncCommands = 1 << 8;
constexpr unsigned watchedSources = 1 << 9;
constexpr unsigned watchedSharedMemory = 1 << 10;
// The same for after.
constexpr unsigned after = 1 << 11;
constexpr unsigned watchedResults = 1 << 12;  // on chip or atomic; it may get unpoison instead
constexpr unsigned slowPath = before | after | narrowing;
}  // namespace interest

// Follows one core, task after task. A finding goes to Core::raise, which may throw.
class Observer : boost::noncopyable {
 public:
  virtual ~Observer() = default;

  // False if it wants to hear nothing of this task.
  virtual bool beginTask() = 0;
  virtual void endTask() {}
  // A variable has got its place.
  virtual void declare(const Region& /*region*/) {}
  // The task has carved a buffer for the first time.
  virtual void beginCarving() {}

  virtual void before(const Command& /*command*/) {}
  virtual void after(const Command& /*command*/) {}
  // Whether it may hear of the command, or of a first part of it, only after that has run. What it
  // puts in the hold lives until then.
  virtual bool allowsDeferring(const Command& /*command*/, std::shared_ptr<void>& /*hold*/) {
    return true;
  }
  // Shrinks a range around the operand until no access to it would matter, or returns false. The
  // range is then unwatched: commands within it take the fast path, until Executor::watch.
  virtual bool narrow(const Operand& /*operand*/, Bytes& /*range*/) { return true; }

  // The consumers' later work waits for the producers' earlier work.
  virtual void sync(PipelineSet /*producers*/, PipelineSet /*consumers*/) {}
  virtual void arrive(Barrier& /*barrier*/, std::uint32_t /*round*/) {}
  virtual void leave(Barrier& /*barrier*/, std::uint32_t /*round*/, const Call& /*call*/) {}
  virtual void acquire(const void* /*lock*/) {}
  virtual void release(const void* /*lock*/) {}
  virtual void poll() {}
  // It must empty the ReadLog.
  virtual void checkReads() {}
  // For Compute work of the fast path, in place of after if it returns true. Calls of one line with
  // the same signature differ only in their addresses, and write nothing new but the result.
  virtual bool countRepeat(const Call& /*call*/, std::uint64_t /*signature*/, Bytes /*result*/) {
    return false;
  }
  // One load or store in a line's scalar code, told from the others by its slot, has run so often.
  virtual void countScalar(OriginId /*origin*/, unsigned /*slot*/, Space /*space*/,
                           std::uint64_t /*accesses*/) {}
  virtual void noteScalarStore(const Operand& /*stored*/) {}
  // The core has come to a call that the memory core carries out, and the others skip.
  virtual void reachMemoryCoreWork(const Call& /*call*/) {}

  // Those bytes get defined values: from the fast path, or from code that is not instrumented.
  virtual void unpoison(const Region& /*region*/, Bytes /*bytes*/) {}
  // The card would hold garbage there, for the reason that the report gives.
  virtual void markUnspecified(Bytes /*bytes*/, const std::shared_ptr<const Report>& /*why*/) {}

  Core* core = nullptr;    // set before each task
  unsigned interests = 0;  // read after each event
};

// A check or the profile, as it is registered.
struct Tool {
  std::unique_ptr<Observer> (*makeObserver)();
  void (*submitLaunch)(const Grid& grid) = nullptr;
  void (*endLaunch)(const Grid& grid, bool hasFailed) = nullptr;
};

template <class T>
std::unique_ptr<Observer> make() {
  return std::make_unique<T>();
}

}  // namespace bangcc
