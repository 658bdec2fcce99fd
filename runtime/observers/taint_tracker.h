#pragma once

#include "observers/taint.h"

namespace bangcc {

// Follows bytes of a core's NRAM that hold something doubtful, and gives the reason when they leave
// NRAM or reach scalar code. Until then they may be padding.
class TaintTracker : public Observer {
 public:
  bool beginTask() override {
    tainted.clear();
    carried.clear();
    return true;
  }

  void before(const Command& command) override {
    if (tainted.empty()) return;
    const Operand& result = command.result();
    for (const CheckedOperand& source : command.operands) {
      if (!source.isWatched || !source.reads() || source.space != Space::Nram ||
          source.flow == Flow::None)
        continue;
      if (source.flow == Flow::ToScalar || (result.writes() && result.space != Space::Nram)) {
        reportWithin(source);
      } else {
        carry(command, source);
      }
    }
  }

  void after(const Command& command) override {
    for (const CheckedOperand& dst : command.operands) {
      if (!dst.isWatched || !dst.writes() || !tainted.meets(dst.hull().begin, dst.hull().end))
        continue;
      for (std::size_t index = 0; index < dst.segments(); ++index)
        tainted.erase(dst.bytesOf(index).begin, dst.bytesOf(index).end);
    }
    for (const auto& [bytes, why] : std::exchange(carried, {})) mark(bytes, why);
  }

  bool allowsDeferring(const Command& command, std::shared_ptr<void>& /*hold*/) override {
    const Bytes hull = command.result().hull();
    return !command.isScalarCode() || !tainted.meets(hull.begin, hull.end);
  }

  bool narrow(const Operand& operand, Bytes& range) override {
    return std::ranges::all_of(tainted.within(range.begin, range.end), [&](const auto& each) {
      return range.trim({each.begin, each.end}, operand.hull());
    });
  }

 protected:
  using Reason = std::shared_ptr<const Report>;

  void mark(Bytes bytes, const Reason& why) {
    tainted.assign(bytes.begin, bytes.end, why);
    core->executor().watch(bytes, Space::Nram);
  }

  IntervalMap<std::byte*, Reason> tainted;
  std::vector<std::pair<Bytes, Reason>> carried;  // to the result of the command under way

 private:
  // Each report is given once.
  void reportWithin(const Operand& source) {
    for (std::size_t index = 0; index < source.segments(); ++index) {
      const auto [begin, end] = source.bytesOf(index);
      while (tainted.meets(begin, end)) {
        const Reason why = tainted.within(begin, end).front().value;
        tainted.eraseAll(why);
        core->raise(*why);
      }
    }
  }

  void carry(const Command& command, const CheckedOperand& source) {
    std::vector<Reason> reasons;
    for (const auto& each : tainted.within(source.hull().begin, source.hull().end)) {
      if (!std::ranges::contains(reasons, each.value)) reasons.push_back(each.value);
    }
    for (const Reason& why : reasons) {
      const Taint taint = taintOf(source, [&](Bytes segment, auto add) {
        for (const auto& each : tainted.within(segment.begin, segment.end)) {
          if (each.value == why) add(segment.within({each.begin, each.end}));
        }
      });
      std::vector<Bytes> reached;
      propagate(*core, command, source, taint, reached);
      for (const Bytes& bytes : reached) carried.emplace_back(bytes, why);
    }
  }
};

}  // namespace bangcc
