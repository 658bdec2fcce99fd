#pragma once

#include <array>

#include "bangcc/families/control.h"

namespace bangcc {

constexpr Pipeline pipelines[] = {Pipeline::Io, Pipeline::Move, Pipeline::Compute,
                                  Pipeline::Scalar};

template <class T>
struct PerPipeline : std::array<T, std::size(pipelines)> {
  T& of(Pipeline pipeline) { return (*this)[static_cast<std::size_t>(pipeline)]; }
  const T& of(Pipeline pipeline) const { return (*this)[static_cast<std::size_t>(pipeline)]; }
};

// What a sync does to a core's pipelines. A time is a number or a vector clock, and Later gives
// the earliest that is after both of its arguments.
template <class Time, auto Later>
struct PipelineOrder {
  PerPipeline<Time> start{};  // what a pipeline's next work comes after
  PerPipeline<Time> end{};    // when its work so far is over

  void sync(PipelineSet producers, PipelineSet consumers) {
    Time ready{};
    for (const Pipeline each : pipelines) {
      if ((producers & only(each)) != 0) ready = Later(ready, Later(start.of(each), end.of(each)));
    }
    for (const Pipeline each : pipelines) {
      if ((consumers & only(each)) != 0) start.of(each) = Later(start.of(each), ready);
    }
  }
};

}  // namespace bangcc
