#pragma once

#include <memory>
#include <vector>

#include "device/core_memory.h"
#include "profile/task_profile.h"
#include "sanitizer/undefined_flow.h"
#include "sanitizer/watch.h"
#include "scheduler/fiber.h"

namespace bangcc {

// What a core needs while it runs a task.
struct CoreResources {
  Fiber fiber;
  CoreMemory memory;
  Watch watch;
  UndefinedFlow flow;
  TaskProfile profile;
};

// The right to run device work, held by one thread at a time. The resources returned last are
// lent first, so tasks that run one after another stay in the same warm memory.
class Worker {
 public:
  explicit Worker(std::size_t index) : index_(index) {}

  std::size_t index() const { return index_; }
  std::unique_ptr<CoreResources> lend() {
    if (spare_.empty()) return std::make_unique<CoreResources>();
    std::unique_ptr<CoreResources> resources = std::move(spare_.back());
    spare_.pop_back();
    return resources;
  }
  void takeBack(std::unique_ptr<CoreResources> resources) {
    spare_.push_back(std::move(resources));
  }
  void forgetShared() {
    for (const auto& resources : spare_) resources->memory.forgetShared();
  }

 private:
  std::size_t index_;
  std::vector<std::unique_ptr<CoreResources>> spare_;
};

// Something in a queue that takes time, and that several workers may share.
class Work {
 public:
  Work() = default;
  Work(const Work&) = delete;
  Work& operator=(const Work&) = delete;
  virtual ~Work() = default;

  // How many workers it can use.
  virtual std::size_t width() const = 0;
  // Returns when this worker has done its part and no part is left to take.
  virtual void participate(Worker& worker) = 0;
  // Called once, after the last participant has returned. False if the work failed.
  virtual bool finish() = 0;

  Order order;  // set as it is submitted
};

}  // namespace bangcc
