// Each piece of advice takes some time out of the model's sums, and estimates the kernel again.
#include "observers/profile/advice.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "support/units.h"

namespace bangcc {
namespace {

using Line = Summary::Line;

constexpr unsigned minSavedPercent = 2;
constexpr std::uint64_t minRun = 8;

// What would be gone of a line's time, summed over all cores.
struct Cut {
  TimeBounds time = {};
  Picoseconds gdram = 0;
};

Cut partOf(const LineTally& tally, double part) {
  return {(tally.time - TimeBounds::of(tally.overhead)).scaled(part),
          static_cast<Picoseconds>(tally.gdram * part)};
}

double callsInTask(const LineTally& tally) {
  // A call that moves nothing is not counted.
  return std::max(1.0, static_cast<double>(tally.calls) / tally.tasks);
}

// Of its start-ups and latencies, if each task made that many times fewer calls.
Cut overheadOf(const LineTally& tally, double fewer) {
  return {TimeBounds::of(tally.overhead).scaled(1 - (1 / std::min(fewer, callsInTask(tally))))};
}

class Adviser {
 public:
  explicit Adviser(const Summary& summary) : summary_(summary), kernel_(summary.kernel) {}

  std::vector<Advice> advise() {
    onScalarLoops();
    onShortCalls();
    onPieces();
    onTiles();
    onOverlap();
    onLaunch();
    std::ranges::stable_sort(advice_, std::greater(), &Advice::saving);
    return advice_;
  }

 private:
  void add(const char* kind, Site site, std::string message, TimeBounds onCores,
           Picoseconds gdram) {
    const Picoseconds now =
        CardModel::estimate(summary_.timing, kernel_.onCores, kernel_.gdramTime);
    const Picoseconds saving =
        now - std::min(now, CardModel::estimate(summary_.timing, onCores, gdram));
    if (saving >= kernel_.time / 100 * minSavedPercent)
      advice_.push_back({kind, site, std::move(message), saving});
  }

  // One piece of advice for all the lines that it suits, given at the one that gains most.
  void addForLines(const char* kind, auto cutOf, auto messageOf) {
    auto busiest = summary_.busiest;
    TimeBounds onCores = kernel_.onCores;
    Picoseconds gdram = kernel_.gdramTime;
    std::vector<std::pair<Picoseconds, const Line*>> gains;
    for (const Line& line : summary_.lines) {
      const Cut cut = cutOf(line);
      const TimeBounds time = cut.time.scaled(line.busiestShare);
      if (time.contended + time.alone == 0) continue;
      TimeBounds& pipeline = busiest[line.isOnMemoryCore()].of(line.tally.pipeline);
      pipeline = pipeline - time;
      onCores = onCores - time;
      gdram -= std::min(gdram, cut.gdram);
      gains.emplace_back(summary_.expected(time), &line);
    }
    if (gains.empty()) return;
    std::ranges::stable_sort(gains, std::greater(), [](const auto& gain) { return gain.first; });
    const auto [most, line] = gains.front();
    const auto others = std::ranges::count_if(
        gains | std::views::drop(1), [&](const auto& gain) { return 10 * gain.first >= most; });
    std::string message = messageOf(line->tally);
    if (others != 0)
      message += fmt::format(" (here and at {} more line{})", others, others == 1 ? "" : "s");
    // Work that ran beside it is still there.
    add(kind, line->origin->site(), message, later(onCores, longestOf(busiest)), gdram);
  }

  static TimeBounds longestOf(const std::array<PerPipeline<TimeBounds>, 2>& busiest) {
    return std::ranges::fold_left(busiest | std::views::join, TimeBounds{}, later);
  }

  void onScalarLoops() {
    // A vector call does 32 floats in a cycle, but has to start.
    constexpr double gone = 0.99;
    addForLines("scalar-loop", [](const Line& line) {
      return Cut{line.tally.forPieces.scaled(line.isScalar() ? gone : 0)};
    }, [](const LineTally& tally) {
      return fmt::format(
          "a scalar loop takes up to {} turns, one element at a time; a vector call or a copy does "
          "them all at once",
          tally.longestRun.count);
    });
  }

  void onShortCalls() {
    addForLines("short-calls", [](const Line& line) {
      const LineTally& tally = line.tally;
      const bool isShort = !tally.isOffChip() && callsInTask(tally) >= minRun && !hasRuns(tally) &&
                           4 * tally.overhead >= tally.time.alone;
      return isShort ? overheadOf(tally, callsInTask(tally)) : Cut{};
    }, [](const LineTally& tally) {
      return fmt::format(
          "{:.0f} calls in each task work on {} each, and spend {} of their time starting; make "
          "fewer, longer calls",
          callsInTask(tally), sizeText(1.0 * tally.bytes / tally.calls),
          percentText(tally.overhead, tally.time.alone));
    });
    addForLines("small-copies", [&](const Line& line) {
      const LineTally& tally = line.tally;
      return Cut{
          TimeBounds::of(tally.overhead)
              .scaled(hasRuns(tally) ? static_cast<double>(tally.evenCopies) / tally.calls : 0)};
    }, [](const LineTally& tally) {
      return fmt::format(
          "{} copies of {} bytes in a row step evenly; one strided copy can replace them",
          tally.longestRun.count, tally.longestRun.bytes);
    });
  }

  static bool hasRuns(const LineTally& tally) {
    return tally.kind == CostClass::Copy && 2 * tally.evenCopies >= tally.calls;
  }

  void onPieces() {
    addForLines("narrow-pool", [](const Line& line) {
      return Cut{line.tally.kind == CostClass::Pool ? line.tally.forPieces : TimeBounds{}};
    }, [](const LineTally& tally) {
      return fmt::format(
          "the pool has {} bytes of channels, but any width up to 128 bytes takes as long; make "
          "the "
          "channels the innermost dimension, or pool several images at once",
          tally.pieceBytes / tally.pieces);
    });
    addForLines("short-rows", [](const Line& line) {
      const LineTally& tally = line.tally;
      return Cut{tally.kind != CostClass::Pool && tally.pieces > tally.calls ? tally.forPieces
                                                                             : TimeBounds{}};
    }, [](const LineTally& tally) {
      return fmt::format(
          "it copies pieces of {}, and waits for each; use wider tiles, or copy whole rows and "
          "rearrange them with vector calls",
          sizeText(1.0 * tally.pieceBytes / tally.pieces));
    });
  }

  void onTiles() {
    const std::size_t touched = std::max<std::size_t>(1, summary_.memories.front().touched);
    const std::size_t capacity = kernel_.chip->capacity(Space::Nram);
    if (2 * touched <= capacity) {
      addForLines("small-tiles", [&](const Line& line) {
        const LineTally& tally = line.tally;
        return tally.isOffChip() && !hasRuns(tally)
                   ? overheadOf(tally, static_cast<double>(capacity) / touched)
                   : Cut{};
      }, [&](const LineTally& tally) {
        return fmt::format(
            "each task waits for {:.0f} copies of {}, and uses {} of NRAM; larger tiles need fewer",
            callsInTask(tally), sizeText(1.0 * tally.bytes / tally.calls),
            percentText(touched, capacity));
      });
    }
    const auto timesRead = [&](const LineTally& tally) {
      return tally.sourceSize == 0
                 ? 0
                 : static_cast<double>(tally.bytesRead) / kernel_.launches / tally.sourceSize;
    };
    addForLines("repeated-loads", [&](const Line& line) {
      return partOf(line.tally, timesRead(line.tally) >= 2 ? 0.5 : 0);
    }, [&](const LineTally& tally) {
      return fmt::format(
          "it reads a buffer of {} about {:.0f} times over; tiles that use each load twice as much "
          "would halve that",
          sizeText(tally.sourceSize), timesRead(tally));
    });
    addForLines("same-loads", [](const Line& line) {
      const std::uint64_t cores =
          std::clamp<std::uint64_t>(line.tally.sameLoads.count, 1, coresPerCluster);
      // The memory core would wait as long for short pieces.
      return partOf(line.tally, line.tally.forPieces.alone == 0 ? 1 - (1.0 / cores) : 0);
    }, [](const LineTally& tally) {
      return fmt::format(
          "{} cores each load the same {} bytes of GDRAM; a cluster can load them once, into SRAM",
          tally.sameLoads.count, tally.sameLoads.bytes);
    });
  }

  void onOverlap() {
    // A line that a task comes to once has nothing to overlap with.
    const auto repeatedCopy = [&](bool isOnMemoryCore) {
      return std::ranges::find_if(summary_.lines, [&](const Line& line) {
        return line.tally.isOffChip() && line.isOnMemoryCore() == isOnMemoryCore &&
               callsInTask(line.tally) >= 2;
      });
    };
    const auto& [own, ofMemoryCore] = summary_.busiest;
    const auto addWithOverlap = [&](const Line& line, const char* message, TimeBounds io,
                                    TimeBounds other) {
      // The first tile's copy overlaps nothing.
      const TimeBounds hidden =
          (io + other - later(io, other)).scaled(1 - (1 / callsInTask(line.tally)));
      add("no-overlap", line.origin->site(), message,
          later(kernel_.onCores - hidden, longestOf(summary_.busiest)), kernel_.gdramTime);
    };
    const CoreTally& cores = summary_.allComputeCores;
    if (const auto line = repeatedCopy(false); line != summary_.lines.end() && cores.overlap == 0) {
      addWithOverlap(*line,
                     "copies to and from GDRAM never overlap compute; with two buffers, "
                     "__memcpy_async can move one tile while the other is worked on",
                     own.of(Pipeline::Io), own.of(Pipeline::Compute));
    }
    if (const auto line = repeatedCopy(true);
        line != summary_.lines.end() &&
        cores.waiting.contended >= 0.95 * coresPerCluster * summary_.total.memoryCore) {
      addWithOverlap(*line,
                     "the cores wait while the memory core copies; with two buffers in SRAM it can "
                     "fill one while they work from the other",
                     ofMemoryCore.of(Pipeline::Io),
                     cores.busy.scaled(1.0 / summary_.computeCores.size()));
    }
  }

  void onLaunch() {
    const Site site = {kernel_.file.c_str(), kernel_.line};
    const std::size_t onChip = static_cast<std::size_t>(kernel_.chip->clusters) * coresPerCluster;
    const std::size_t used = summary_.computeCores.size();
    if (used == 0) return;
    // The more cores share the work, the more they wait for GDRAM.
    const auto addSpread = [&](std::string message, double part) {
      const Picoseconds alone = kernel_.onCores.scaled(part).alone;
      add("idle-cores", site, std::move(message),
          {std::min(kernel_.onCores.contended, alone + kernel_.gdramTime), alone},
          kernel_.gdramTime);
    };
    if (used < onChip) {
      addSpread(
          fmt::format("it is launched on {} of the {} cores of {}; more tasks would use the rest",
                      used, onChip, kernel_.chip->name()),
          static_cast<double>(used) / onChip);
    }
    const auto workOf = [](const CoreTally& core) { return core.busy.alone; };
    const Picoseconds most = workOf(std::ranges::max(summary_.computeCores, {}, workOf));
    if (const auto idle = std::ranges::count_if(summary_.computeCores, [&](const CoreTally& core) {
      return 2 * workOf(core) < most;
    })) {
      addSpread(fmt::format("the work of {} of its {} cores is less than half that of the busiest",
                            idle, used),
                static_cast<double>(workOf(summary_.allComputeCores)) / used / most);
    }
    add("short-tasks", site,
        fmt::format(
            "its {} tasks take turns on {} cores, and each takes {} to start; launch one for "
            "each core, with a loop",
            kernel_.tasks / kernel_.launches, used, timeText(summary_.timing.nextJobNs / 1e3)),
        kernel_.onCores -
            TimeBounds::of(kernel_.laterRounds * summary_.timing.nextJobNs * nanosecond),
        kernel_.gdramTime);
  }

  const Summary& summary_;
  const KernelProfile& kernel_;
  std::vector<Advice> advice_;
};

}  // namespace

std::vector<Advice> adviseOn(const Summary& summary) {
  if (summary.kernel.failedLaunches != 0) return {};
  return Adviser(summary).advise();
}

}  // namespace bangcc
