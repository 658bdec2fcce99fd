// bang-range: the bytes of a core's NRAM where the card would hold garbage, because an activation's
// input was out of range.
//
// Padding is often out of range too, so the warning waits until such a result leaves NRAM.
// Elementwise calls pass the taint on; after any other, it cannot be told from padding.
#include "observers/taint.h"

namespace bangcc {
namespace {

// Each slow call looks at every interval, so only the first few are followed.
constexpr std::size_t maxIntervals = 64;

using Reason = std::shared_ptr<const Report>;

class OutOfRange final : public Observer {
 public:
  bool beginTask() override {
    tainted_.clear();
    carried_.clear();
    interests = 0;
    return true;
  }

  void markUnspecified(Bytes bytes, const Reason& why) override {
    if (tainted_.all().size() >= maxIntervals) return;
    tainted_.assign(bytes.begin, bytes.end, why);
    core->executor().watch(bytes, Space::Nram);
    interests = interest::pieces;
  }

  void before(const Command& command) override {
    if (tainted_.empty() || !command.result().writes()) return;
    for (const CheckedOperand& source : command.operands.subspan(1)) {
      if (!source.isWatched || source.writes() || source.space != Space::Nram ||
          source.flow == Flow::None)
        continue;
      if (command.result().space != Space::Nram) {
        reportWithin(source);
      } else if (source.flow == Flow::Elementwise && source.segments() == 1) {
        carry(command, source);
      }
    }
  }

  void after(const Command& command) override {
    if (interests == 0) return;
    for (const CheckedOperand& dst : command.operands) {
      if (dst.isWatched && dst.writes() && command.pipeline != Pipeline::Scalar)
        tainted_.erase(dst.hull().begin, dst.hull().end);
    }
    for (const auto& [bytes, why] : std::exchange(carried_, {})) markUnspecified(bytes, why);
    if (tainted_.empty()) interests = 0;
  }

  bool narrow(const Operand& operand, Bytes& range) override {
    return std::ranges::all_of(tainted_.all(), [&](const auto& each) {
      return range.trim({each.begin, each.end}, operand.hull());
    });
  }

 private:
  // Each report is given once.
  void reportWithin(const Operand& source) {
    for (std::size_t index = 0; index < source.segments(); ++index) {
      const auto [begin, end] = source.bytesOf(index);
      while (tainted_.meets(begin, end)) {
        const Reason why = tainted_.within(begin, end).front().value;
        tainted_.eraseAll(why);
        core->raise(*why);
      }
    }
  }

  void carry(const Command& command, const Operand& source) {
    for (const auto& each : tainted_.within(source.data, source.data + source.size)) {
      const Taint taint = taintOf(
          source, [&](Bytes segment, auto add) { add(segment.within({each.begin, each.end})); });
      std::vector<Bytes> reached;
      propagate(*core, command, source, taint, reached);
      for (const Bytes& bytes : reached) carried_.emplace_back(bytes, each.value);
    }
  }

  IntervalMap<std::byte*, Reason> tainted_;
  std::vector<std::pair<Bytes, Reason>> carried_;  // to the result of the command under way
};

}  // namespace

extern const Tool outOfRangeTool = {make<OutOfRange>};

}  // namespace bangcc
