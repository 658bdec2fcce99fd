#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "checks/operand.h"
#include "checks/report.h"

namespace bangcc {

// The bytes of a core's NRAM where the card would hold garbage, because an activation's input was
// out of range. Padding is often out of range too, so the warning waits until such a result leaves
// NRAM. Elementwise calls pass the mark on; after any other, it cannot be told from padding.
class UnreliableResults {
 public:
  bool isEmpty() const { return runs_.empty(); }

  void mark(const std::byte* begin, const std::byte* end,
            const std::shared_ptr<const Report>& report);
  // The marks of a source go to the same elements of the destination, at the next overwrite.
  void carry(const Operand& dst, const Operand& source);
  void overwrite(const Operand& dst);
  // Each report is given out once.
  std::vector<Report> takeReportsFor(const Operand& source);

 private:
  struct Run {
    const std::byte* begin;
    const std::byte* end;
    std::shared_ptr<const Report> report;
  };

  std::vector<Run> runs_;
  std::vector<Run> carried_;
};

}  // namespace bangcc
