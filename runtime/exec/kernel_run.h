#pragma once

#include <atomic>
#include <limits>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "exec/event.h"
#include "exec/grid.h"
#include "exec/job.h"
#include "exec/kernel_stdio.h"
#include "exec/shuffle.h"
#include "exec/worker.h"
#include "report/report.h"

namespace bangcc {

// One launch of a kernel. Workers take its groups in order and keep each until it is done.
class KernelRun final : public Work {
 public:
  // Copies the arguments.
  KernelRun(const Kernel& kernel, cnrtDim3_t dim, cnrtFunctionType_t type, void* const* arguments,
            std::span<const Tool* const> tools);

  std::size_t width() const override { return grid_.groups(); }
  void participate(Worker* worker) override;
  bool finish() override;
  CardTime cardTime() const override { return grid_.cardTime; }

 private:
  struct Group {
    std::size_t index;
    std::shared_ptr<Job> job;
    std::span<Core> cores;
  };
  struct Turn {
    bool ran = false;
    bool yielded = false;
  };
  // What a worker does while none of its cores can run: it looks again for a while, and then asks
  // to be told of progress. Telling nobody is cheap.
  class Idling : boost::noncopyable {
   public:
    explicit Idling(std::atomic<unsigned>& listeners) : listeners_(listeners) {}
    ~Idling() { end(); }

    // False once the worker has listened for a whole turn, and so may sleep.
    bool looksAgain(bool isWorthIt);
    void end();

   private:
    std::atomic<unsigned>& listeners_;
    int turns_ = 0;
    bool listens_ = false;
  };
  enum class Claim : std::uint8_t { Any, OfStartedJob, IfChipHasRoom };

  static constexpr std::size_t none = std::numeric_limits<std::size_t>::max();

  void runGroups(std::vector<Group>& mine, Worker& worker);
  bool claim(std::vector<Group>& mine, Claim rule);
  bool advance(const Group& group, Worker& worker, const KernelStdio& stdio, Turn& turn);
  void waitForOthers(std::vector<Group>& mine, Worker& worker, std::uint64_t seen,
                     std::optional<Event::Clock::time_point>& patience);
  void announceProgress() {
    if (listeners_ != 0) progress_.notifyAll();
  }
  Event::Clock::time_point start();
  void fail(std::size_t group, Report report, std::shared_ptr<Job> lateJob = nullptr);
  void conclude();
  bool givesUp(const std::vector<Group>& mine, bool spins);
  bool hasFailed() const { return failedGroup_ != none; }

  const Grid grid_;
  std::vector<std::byte> argumentBytes_;
  std::vector<void*> arguments_;

  std::unique_ptr<std::mt19937_64> random_;  // with a seed, when there is one worker
  Shuffle jobOrder_;
  Shuffle groupOrder_;

  std::mutex mutex_;
  std::atomic<std::size_t> claimed_ = 0;
  std::shared_ptr<Job> startedJob_;  // while some of its groups are unclaimed
  std::optional<Report> fault_;
  std::optional<Event::Clock::time_point> start_;
  std::shared_ptr<Job> lateJob_;  // described once all its cores have stopped
  std::atomic<std::size_t> done_ = 0;
  std::atomic<bool> isOutOfMemory_ = false;
  std::atomic<bool> hasGivenUpEarlierJob_ = false;
  std::atomic<std::size_t> failedGroup_ = none;
  std::atomic<unsigned> listeners_ = 0;
  Event progress_;
};

}  // namespace bangcc
