// bang-bad-launch, for a BLOCK task that uses SRAM.
#include <fmt/core.h>

#include "exec/core.h"
#include "report/regions.h"

namespace bangcc {
namespace {

// Kernels for both kinds of launch name their SRAM in either, so only an access counts.
class SramInBlock final : public Observer {
 public:
  bool beginTask() override {
    interests = 0;
    return core->isSanitized() && core->grid().isBlock;
  }

  void declare(const Region& region) override {
    if (region.space == Space::Sram)
      interests = interest::before | interest::narrowing | interest::otherSpaces;
  }

  bool narrow(const Operand& operand, Bytes& /*range*/) override {
    return operand.space != Space::Sram;
  }

  void before(const Command& command) override {
    for (const CheckedOperand& operand : command.operands) {
      if (!operand.isExact || operand.space != Space::Sram) continue;
      interests = 0;
      core->raiseRecoverable(
          {Check::BadLaunch,
           command.call.site,
           fmt::format("{} uses SRAM, which a BLOCK task lacks; launch as UNION1 or wider",
                       command.call.name),
           {describe(*operand.region)}});
      return;
    }
  }
};

}  // namespace

extern const Tool sramInBlockTool = {make<SramInBlock>};

}  // namespace bangcc
