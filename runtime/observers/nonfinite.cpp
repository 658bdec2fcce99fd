// bang-nonfinite: the call that first made an Inf or a NaN of finite numbers.
#include <fmt/core.h>

#include "observers/taint_tracker.h"
#include "support/settings.h"

namespace bangcc {
namespace {

bool isNonfinite(ElementType type, const std::byte* elements, std::size_t index) {
  std::uint16_t top = 0;
  std::memcpy(&top, elements + ((index + 1) * sizeOf(type)) - sizeof top, sizeof top);
  const unsigned exponent = type == ElementType::Half ? 0x7c00 : 0x7f80;
  return (top & exponent) == exponent;
}

class Nonfinite final : public TaintTracker {
 public:
  Nonfinite() { interests = interest::slowPath | interest::otherSpaces | interest::pieces; }

  bool beginTask() override { return settings().findsNonfinite && TaintTracker::beginTask(); }

  void before(const Command& command) override {
    TaintTracker::before(command);
    if (!isArithmetic(command)) return;
    const std::size_t count = command.result().size / sizeOf(command.resultType);
    wasGiven_.assign(count, false);
    for (const CheckedOperand& source : command.operands.subspan(1)) {
      const ElementType type =
          &source == &command.operands[1] ? command.sourceType : command.resultType;
      if (!source.isPresent() || source.space != Space::Nram || !isFloat(type)) continue;
      const std::byte* values = source.copy != nullptr ? source.copy : source.data;
      const std::size_t period = source.size / sizeOf(type);
      const bool isInStep = source.flow == Flow::Elementwise || source.flow == Flow::Cyclic;
      for (std::size_t index = 0; index < (isInStep ? count : period); ++index) {
        if (!isNonfinite(type, values, index % period)) continue;
        if (isInStep) {
          wasGiven_[index] = true;
        } else {
          return wasGiven_.assign(count, true);
        }
      }
    }
  }

  void after(const Command& command) override {
    if (isArithmetic(command)) findInResult(command);
    TaintTracker::after(command);
  }

  // Any call may make one.
  bool narrow(const Operand& operand, Bytes& /*range*/) override {
    return operand.space != Space::Nram;
  }

 private:
  static bool isArithmetic(const Command& command) {
    return isFloat(command.resultType) && command.result().segments() == 1;
  }

  // Keeps the reasons of the elements that are still not finite, and gives one to those that are
  // new.
  void findInResult(const Command& command) {
    IntervalMap<std::byte*, Reason> inherited;
    for (const auto& [bytes, why] : std::exchange(carried, {}))
      inherited.assign(bytes.begin, bytes.end, why);
    const std::size_t size = sizeOf(command.resultType);
    Reason own;
    for (std::size_t index = 0; index < wasGiven_.size(); ++index) {
      if (!isNonfinite(command.resultType, command.result().data, index)) continue;
      std::byte* element = command.result().data + (index * size);
      if (const std::span known = inherited.within(element, element + size); !known.empty()) {
        carried.emplace_back(Bytes{element, element + size}, known.front().value);
      } else if (!wasGiven_[index]) {
        if (!own) {
          own = std::make_shared<const Report>(Report{
              .check = Check::Nonfinite,
              .site = command.call.site,
              .message = fmt::format("{} makes an Inf or a NaN of finite numbers, and that is used",
                                     command.call.name),
              .isWarning = true});
        }
        carried.emplace_back(Bytes{element, element + size}, own);
      }
    }
  }

  std::vector<bool> wasGiven_;  // whether an element of the result had a source that was not finite
};

}  // namespace

extern const Tool nonfiniteTool = {make<Nonfinite>};

}  // namespace bangcc
