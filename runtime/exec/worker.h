#pragma once

#include <array>
#include <chrono>
#include <memory>
#include <vector>

#include "exec/executor.h"
#include "exec/fiber.h"
#include "exec/grid.h"
#include "exec/queue_order.h"

namespace bangcc {

// What a core needs while it runs a task.
struct CoreResources {
  explicit CoreResources(OnChipMemory::User user) : user(user), executor(user) {}

  OnChipMemory::User user;
  std::uint64_t resumes = 0;
  Fiber fiber;
  Executor executor;
};

// The right to run device work, held by one thread at a time. The resources returned last are
// lent first, so tasks that run one after another stay in the same warm memory.
class Worker {
 public:
  // How long a kernel that spins keeps the worker from other queues, and then they from it.
  static constexpr std::chrono::milliseconds turn{1};

  explicit Worker(std::size_t index) : index_(index) {}

  std::size_t index() const { return index_; }
  std::unique_ptr<CoreResources> lend(OnChipMemory::User user) {
    auto& spare = spare_[static_cast<std::size_t>(user)];
    if (spare.empty()) {
      // Taking it back must not fail.
      spare.reserve(++made_);
      return std::make_unique<CoreResources>(user);
    }
    std::unique_ptr<CoreResources> resources = std::move(spare.back());
    spare.pop_back();
    return resources;
  }
  void takeBack(std::unique_ptr<CoreResources> resources) {
    resources->executor.memory().endTask();
    spare_[static_cast<std::size_t>(resources->user)].push_back(std::move(resources));
  }
  void forgetShared() {
    for (const auto& spare : spare_) {
      for (const auto& resources : spare) resources->executor.memory().forgetShared();
    }
  }
  // After memory has run out, so that a smaller launch can follow.
  void dropSpare() {
    for (auto& spare : spare_) spare.clear();
  }

  // The scheduler's: the threads that have given way and need this worker back, and their line.
  std::size_t lenders = 0;
  std::uint64_t ticketsTaken = 0;
  std::uint64_t ticketsServed = 0;

 private:
  std::size_t index_;
  std::size_t made_ = 0;
  std::array<std::vector<std::unique_ptr<CoreResources>>, 2> spare_;  // by user
};

// Something in a queue that takes time, and that several workers may share.
class Work : boost::noncopyable {
 public:
  virtual ~Work() = default;

  // How many workers it can use.
  virtual std::size_t width() const = 0;
  virtual bool isHostFunction() const { return false; }
  // Returns when this worker has done its part and no part is left to take. A host function gets no
  // worker.
  virtual void participate(Worker* worker) = 0;
  // Called once, after the last participant has returned. False if the work failed.
  virtual bool finish() = 0;
  virtual CardTime cardTime() const { return {}; }

  Submission submission;  // set as it is submitted
  ReportList* const reports = ReportScope::current();
};

}  // namespace bangcc
