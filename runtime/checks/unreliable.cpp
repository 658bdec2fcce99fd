#include "checks/unreliable.h"

#include <algorithm>
#include <utility>

namespace bangcc {
namespace {

// Each call looks at every run, so only the first few are followed.
constexpr std::size_t mostRuns = 64;

}  // namespace

void UnreliableResults::mark(const std::byte* begin, const std::byte* end,
                             const std::shared_ptr<const Report>& report) {
  if (runs_.size() < mostRuns) runs_.push_back({begin, end, report});
}

void UnreliableResults::carry(const Operand& dst, const Operand& source) {
  if (dst.segments() != 1 || source.segments() != 1) return;
  const auto moved = [&](const std::byte* address) {
    const auto offset = std::clamp<std::ptrdiff_t>(address - source.data, 0,
                                                   static_cast<std::ptrdiff_t>(source.size));
    return dst.data + (static_cast<std::size_t>(offset) * dst.size / source.size);
  };
  for (const Run& run : runs_) {
    if (moved(run.begin) < moved(run.end))
      carried_.push_back({moved(run.begin), moved(run.end), run.report});
  }
}

void UnreliableResults::overwrite(const Operand& dst) {
  const std::byte* begin = dst.data + dst.low();
  const std::byte* end = dst.data + dst.high();
  for (const Run& run : std::exchange(runs_, {})) {
    if (run.begin < begin) mark(run.begin, std::min(run.end, begin), run.report);
    if (run.end > end) mark(std::max(run.begin, end), run.end, run.report);
  }
  for (const Run& run : std::exchange(carried_, {})) mark(run.begin, run.end, run.report);
}

std::vector<Report> UnreliableResults::takeReportsFor(const Operand& source) {
  std::vector<Report> reports;
  for (std::size_t segment = 0; segment < source.segments(); ++segment) {
    const std::byte* begin = source.segment(segment);
    const auto isRead = [&](const Run& run) {
      return run.begin < begin + source.size && begin < run.end;
    };
    for (auto found = std::ranges::find_if(runs_, isRead); found != runs_.end();
         found = std::ranges::find_if(runs_, isRead)) {
      const std::shared_ptr<const Report> report = found->report;
      reports.push_back(*report);
      std::erase_if(runs_, [&](const Run& run) { return run.report == report; });
    }
  }
  return reports;
}

}  // namespace bangcc
