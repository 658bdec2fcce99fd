#pragma once

namespace bangcc::compute {

// Whether the byte dot product exists for vectors of each width. Highway has no target for that
// instruction alone.
struct Processor {
  bool hasDotProduct256;
  bool hasDotProduct512;
};

extern const Processor processor;

}  // namespace bangcc::compute
