#pragma once

#include <cstring>
#include <vector>

#include "sanitizer/watch.h"

namespace bangcc {

// Follows undefined data from the sources of one intrinsic to its result. Where no rule says which
// part of the result it reaches, the result counts as defined unless a whole source is not.
class UndefinedFlow {
 public:
  void begin() {
    found_.clear();
    source_.clear();
    result_.clear();
    isAllUndefined_ = false;
  }

  // These are about the source that was read last.
  void read(Watch& watch, const Call& call, const Operand& source);
  const std::vector<Bytes>& inSource() const { return found_; }
  // Each of its parts goes to the same part of the result, or of each stretch of that many bytes.
  void carry(const Operand& dst, std::size_t period = 0);
  // A byte for each of its bytes, which is nonzero if that is undefined.
  void fillMask(std::byte* mask) const;
  std::size_t sourceSize() const { return sourceSize_; }

  bool reachesResult() const { return isAllUndefined_ || !result_.empty(); }
  void dropResult() {
    result_.clear();
    isAllUndefined_ = false;
  }
  // The elements of a contiguous result that have come out as zero count as defined.
  void dropZeros(const Operand& dst, std::size_t elementSize, std::byte* scratch);
  void setResult(const std::byte* mask, std::size_t size);
  // Marks the parts that are undefined, in a result that has been marked as defined.
  void markResult(Watch& watch, const Operand& dst);

 private:
  // Counted through an operand's segments, as if they lay side by side.
  struct Stretch {
    std::size_t begin;
    std::size_t end;
  };

  std::vector<Bytes> found_;
  std::vector<Stretch> source_;
  std::size_t sourceSize_ = 0;
  std::vector<Stretch> result_;
  bool isAllUndefined_ = false;
};

}  // namespace bangcc
