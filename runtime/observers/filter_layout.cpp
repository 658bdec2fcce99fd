// bang-filter-layout: a product reads more than one round of filters that a 1D copy has loaded, and
// the kernel has not put them in WRAM's order. The host may have, so it is only done on request.
#include <fmt/core.h>

#include <map>

#include "compute/conv.h"
#include "exec/core.h"
#include "support/settings.h"

namespace bangcc {
namespace {

class FilterLayout final : public Observer {
 public:
  FilterLayout() { interests = interest::slowPath | interest::otherSpaces; }

  bool beginTask() override {
    hasArranged_ = false;
    plainLoads_.clear();
    return settings().findsFilterLayout;
  }

  void before(const Command& command) override {
    if (command.cost.kind == CostClass::Product) return checkProduct(command);
    const Operand& result = command.result();
    const bool isCopy = command.cost.kind == CostClass::Copy;
    if (result.space == Space::Wram) {
      plainLoads_.erase(result.data);
      if (isCopy && isContiguous(command.operands[1]) && !hasArranged_ && takesAllLanes(result))
        plainLoads_[result.data] = {result.size, core->executor().origins().find(command.call)};
    } else if (std::string_view(command.call.name).ends_with("reshape_filter") ||
               (isCopy && result.space == Space::Nram && !isContiguous(result))) {
      hasArranged_ = true;
    }
  }

  bool allowsDeferring(const Command& command, std::shared_ptr<void>& /*hold*/) override {
    return command.isScalarCode();
  }
  bool narrow(const Operand& operand, Bytes& /*range*/) override {
    return operand.space != Space::Nram;
  }

 private:
  struct Load {
    std::size_t laneBytes;
    OriginId origin;
  };

  static bool isContiguous(const Operand& operand) {
    return operand.totalSize() == operand.hull().size();
  }
  bool takesAllLanes(const Operand& operand) const {
    return std::cmp_equal(operand.stride * operand.count, core->grid().chip.capacity(Space::Wram));
  }

  void checkProduct(const Command& command) {
    const Operand& filters = command.operands.back();
    const auto load = plainLoads_.find(filters.data);
    if (load == plainLoads_.end() || load->second.laneBytes != filters.size ||
        filters.totalSize() <= compute::filtersPerRound * command.cost.pieceSize)
      return;
    Report report{
        .check = Check::FilterLayout,
        .site = command.call.site,
        .message = fmt::format("{} reads more than {} filters that a 1D copy has loaded, so it "
                               "takes them in another order",
                               command.call.name, compute::filtersPerRound),
        .notes = {"unless they were arranged for WRAM before, use __bang_reshape_filter"},
        .isWarning = true};
    addOther(load->second.origin, "the filters are loaded here", report);
    core->raise(std::move(report));
  }

  bool hasArranged_ = false;
  std::map<const std::byte*, Load> plainLoads_;
};

}  // namespace

extern const Tool filterLayoutTool = {make<FilterLayout>};

}  // namespace bangcc
