// Makes one command of many small ones, so that a loop is checked once and not in every turn.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "bangcc/counted_loop.h"
#include "bangcc/scalar_window.h"
#include "exec/command.h"
#include "report/origin.h"

namespace bangcc {

class Executor;

// When a line steps evenly through memory, the coalescer opens a run: it checks the bounds of the
// accesses to come, and asks the observers to let them go ahead. The part that has happened is
// checked as one strided command when the run closes, which is before the core does anything else
// that could matter. Scalar code follows a run without a call, through its ScalarWindow.
//
// Whatever may close a run throws a Report.
class Coalescer : boost::noncopyable {
 public:
  // It stays the same while a task calls no intrinsic, and goes down by one when it does.
  using Time = std::uint64_t;

  explicit Coalescer(Executor& executor) : executor_(executor) {}

  ScalarWindow* windows() { return windows_.data(); }
  bool isOpen() const { return isOpen_; }
  bool hasCopies() const { return copies_.run.isOpen; }
  void flush();
  // A core that waits for a lease must hold none.
  void closeSharedStores();
  // Drops all runs unchecked, for a core that has failed.
  void abandon();

  // Whether the access's slot has made another since the last intrinsic.
  bool isInLoop(ScalarAccess access, std::byte* address, Time time) {
    if (access.window() == noWindow) return false;
    Stream& stream = streams_[access.window()];
    if (std::exchange(stream.time, time) == time) return true;
    stream.last = address;
    stream.misses = 0;
    stream.accesses = 0;
    stream.readsBack = false;
    return false;
  }
  // For an access that its window has not admitted. False if it must be a command of its own.
  bool admit(const Call& call, std::byte* address, ScalarAccess access, bool isInLoop);
  // Opens a run for each access of a counted loop, as if it had ended already, or else none.
  bool admitLoop(Call call, std::span<const LoopAccess> accesses, std::size_t turns);
  // No access there needs a check: until the next flush, or else at any time.
  void allow(ScalarAccess access, Bytes range, bool isForGood = false);

  // Each is true if the copy is part of a run. The second takes one that has been validated.
  BANGCC_INLINE bool continuesCopies(const Call& call, Operand& dst, const Operand& src) {
    const auto& [to, from] = copies_.run.operands;
    if (copies_.left == 0 || dst.data != copies_.dst || src.data != copies_.src ||
        dst.size != to.size || dst.segments() != 1 || dst.space != to.space ||
        src.space != from.space || !isSame(call, copies_.run.command.call))
      return false;
    --copies_.left;
    copies_.dst += to.stride;
    copies_.src += from.stride;
    dst.region = to.region;
    return true;
  }
  bool startsCopies(const Command& command, Time time);

 private:
  static constexpr std::size_t maxOpenRuns = 32;
  static constexpr std::uint32_t minLength = 8;
  static constexpr std::uint32_t minMarks = 1024;

  struct Run {
    Command command;
    std::array<CheckedOperand, 2> operands;  // all that it may come to
    OriginId caller = 0;
    bool isOpen = false;
    bool isObserved = false;  // or else it only goes in a log
    std::shared_ptr<void> hold;
  };
  // Accesses without a stride are marked, element by element, within a range.
  struct ScalarRun : Run {
    unsigned window = 0;
    unsigned hits = 0;  // by other slots
    std::vector<std::uint8_t> marks;
  };
  // What one window has seen.
  struct Stream {
    Time time = 0;
    std::byte* last = nullptr;
    std::ptrdiff_t step = 0;
    ScalarRun* run = nullptr;
    std::uint32_t length = minLength;  // of the next run
    std::uint32_t marks = minMarks;    // of the next range
    int misses = 0;                    // accesses that no long run has taken
    std::uint32_t accesses = 0;        // that no window has admitted, in this loop
    bool isRegular = false;
    bool readsBack = false;  // what the core has just stored to shared memory
    // Of the hits of its window.
    OriginId origin = 0;
    Space space = Space::Nram;
  };
  struct Copies {
    Run run;
    std::size_t left = 0;
    std::byte* dst = nullptr;  // in a run the next, and otherwise the last
    std::byte* src = nullptr;
    Time time = 0;
    std::size_t length = minLength;
  };

  static BANGCC_INLINE bool isSame(const Call& a, const Call& b) {
    return a.site.line == b.site.line && a.name == b.name && a.site.file == b.site.file;
  }
  bool open(Run& run);
  void commit(const Run& run, std::span<const Operand> done);
  void setWindow(unsigned index, const ScalarWindow& window);
  void allowCounted(const Call& call, std::byte* address, ScalarAccess access, Bytes range);

  const ScalarRun* findCovering(Bytes bytes, ScalarAccess access);
  ScalarRun* prepare(const Call& call, std::byte* address, ScalarAccess access);
  bool openStrided(const Call& call, std::byte* address, ScalarAccess access);
  bool openWhole(const Call& call, const LoopAccess& loopAccess, std::size_t turns);
  bool openMarked(const Call& call, std::byte* address, ScalarAccess access);
  void start(ScalarRun& run, const ScalarWindow& window);
  Operand doneIn(const ScalarRun& run) const;
  std::size_t commitMarks(ScalarRun& run);
  // The address is that of the access which ends it, if one does.
  void close(ScalarRun& run, const std::byte* address = nullptr);
  void release(ScalarRun& run);
  template <class Test>
  void closeIf(Test test);
  void closeCopies();

  Executor& executor_;
  bool isOpen_ = false;
  Copies copies_;
  std::vector<ScalarRun*> openRuns_;
  std::vector<unsigned> allowed_;  // windows
  std::vector<std::uint8_t> unusedMarks_;
  std::array<ScalarRun, maxOpenRuns> runs_;
  std::array<ScalarWindow, noWindow> windows_{};
  std::array<Stream, noWindow> streams_;
};

// For the host, and for kernels that are not sanitized.
extern std::array<ScalarWindow, noWindow> openWindows;

}  // namespace bangcc
