// The operations of one core that the card may still be working on.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "bangcc/families/control.h"
#include "checks/operand.h"
#include "sanitizer/origin.h"

namespace bangcc {

// The compiler orders the calls that are not asynchronous among themselves. So what stays in flight
// is asynchronous IO and Move work, and the Compute work and scalar stores that it can overtake.
class Pipelines {
 public:
  struct Work {
    Bytes hull;
    Operand operand;
    OriginId origin;
    PipelineSet waiters;  // whose later operations come after it
  };
  struct Hazard {
    Work earlier;
    Pipeline pipeline;
    Bytes bytes;
  };

  void begin();
  bool hasAsyncWork() const { return !work_[0].empty() || !work_[1].empty(); }
  // Work that the pipeline has not waited for.
  bool meetsAsyncWork(Bytes bytes, Pipeline pipeline) const {
    for (const std::vector<Work>& list : std::span(work_).first<2>()) {
      for (const Work& work : list) {
        if (bytes.meets(work.hull) && (work.waiters & only(pipeline)) == 0) return true;
      }
    }
    return false;
  }
  bool mayDelayScalars(Bytes bytes) const;

  // Each piece of work is given out once for a pipeline.
  std::optional<Hazard> takeHazard(const Operand& operand, Pipeline pipeline, bool isAsync);
  void add(const Operand& operand, Pipeline pipeline, OriginId origin);
  // The consumers' later operations wait for the producers' earlier ones.
  void order(PipelineSet producers, PipelineSet consumers);

 private:
  std::array<std::vector<Work>, 4> work_;
};

}  // namespace bangcc
