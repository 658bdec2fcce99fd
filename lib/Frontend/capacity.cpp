#include "bangcc/Frontend/capacity.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>

#include <map>
#include <ranges>

#include "bangcc/Frontend/diagnostics.h"
#include "bangcc/Frontend/intrinsics.h"
#include "bangcc/Frontend/qualifiers.h"

namespace bangcc {
namespace {

using namespace clang;

constexpr std::size_t maxBuffersListed = 8;
// The compiler may keep a smaller local variable in registers.
constexpr std::size_t minStackObject = 1024;

// How many tables of 128 elements an activation keeps in NRAM, from the manual's section 5.4.
struct ActivationTables {
  llvm::StringRef prefix;  // of the name, after __bang_; the first that fits counts
  unsigned forHalf;
  unsigned forFloat;
};
constexpr ActivationTables activationTables[] = {
    {"active_exphp", 10, 30},   {"active_exp_less_0", 8, 8},
    {"active_exp", 10, 10},     {"active_gelup", 14, 14},
    {"active_loghp", 25, 53},   {"active_log", 17, 17},
    {"active_reciphp", 26, 71}, {"active_recip_greater_1", 20, 20},
    {"active_recip", 27, 27},   {"active_rsqrthp", 30, 79},
    {"active_rsqrt", 25, 25},   {"active_sqrthp", 18, 32},
    {"active_sqrt", 17, 17},    {"active_", 1, 1},
    {"taylor3_", 5, 5},         {"taylor4_", 6, 6}};

std::size_t bytesIn(const VarDecl& variable) {
  return variable.getASTContext().getTypeSizeInChars(variable.getType()).getQuantity();
}

// An MLU370 kernel whose buffers take all of NRAM does not compile, and one that leaves 2560 bytes
// does.
std::size_t reservedOn(const Chip& chip, Space space) {
  return space == Space::Nram && chip.arch == from3xx ? onChipAlignment : 0;
}

}  // namespace

void MemoryNeeds::addLocal(const VarDecl& variable) {
  const QualType type = variable.getType();
  // A constant may be folded away, or put with the code.
  if (target_.hasStackInLdram || !variable.hasLocalStorage() || type->isReferenceType() ||
      type.isConstant(variable.getASTContext()) || !type->isConstantSizeType() ||
      bytesIn(variable) < minStackObject)
    return;
  if (largestLocal_ == nullptr || bytesIn(variable) > bytesIn(*largestLocal_))
    largestLocal_ = &variable;
}

void MemoryNeeds::addIntrinsic(const CallExpr& call) {
  const FunctionDecl& overload = *call.getDirectCallee();
  StringRef name = descriptorOf(*intrinsicCalledBy(call)).name;
  name.consume_front("__bang_");
  const auto* tables = llvm::find_if(activationTables, [&](const ActivationTables& each) {
    return name.starts_with(each.prefix);
  });
  if (tables == std::end(activationTables)) return;
  const bool isOnFloat =
      overload.getParamDecl(0)->getType()->getPointeeType()->isSpecificBuiltinType(
          BuiltinType::Float);
  const std::size_t bytes = isOnFloat ? tables->forFloat * 512 : tables->forHalf * 256;
  if (bytes <= tableBytes_) return;
  tableBytes_ = bytes;
  tableUser_ = &call;
}

void MemoryNeeds::check(const FunctionDecl& kernel, const std::string& name) const {
  for (const Space space : {Space::Nram, Space::Wram, Space::Sram}) check(kernel, name, space);
}

void MemoryNeeds::check(const FunctionDecl& kernel, const std::string& name, Space space) const {
  const Chip& chip = *target_.chip;
  std::multimap<std::size_t, std::pair<SourceLocation, std::string>, std::greater<>> parts;
  std::size_t total = 0;
  const auto add = [&](std::size_t bytes, SourceLocation where, std::string note) {
    parts.emplace(bytes, std::pair(where, std::move(note)));
    total += llvm::alignTo(bytes, onChipAlignment);
  };
  for (const VarDecl* buffer : buffers_) {
    if (onChipSpace(*buffer) == space)
      add(bytesIn(*buffer), buffer->getLocation(),
          fmt::format("'{}' is {} bytes", buffer->getName().str(), bytesIn(*buffer)));
  }
  if (space == Space::Nram && tableUser_ != nullptr)
    add(tableBytes_, tableUser_->getBeginLoc(),
        fmt::format("this call keeps {} bytes of tables in NRAM", tableBytes_));
  if (space == Space::Nram && largestLocal_ != nullptr) {
    add(bytesIn(*largestLocal_), largestLocal_->getLocation(),
        fmt::format(
            "'{}' is {} bytes of the stack, which is in NRAM; --bang-stack-on-ldram moves it",
            largestLocal_->getName().str(), bytesIn(*largestLocal_)));
  }
  const auto fits = [&](const Chip& each) {
    return total + reservedOn(each, space) <= each.capacity(space);
  };
  if (fits(chip)) return;

  DiagnosticsEngine& diagnostics = kernel.getASTContext().getDiagnostics();
  reportError(
      diagnostics, kernel.getLocation(),
      fmt::format("'{}' needs {} bytes of {}, but {} has {}{} [bang-capacity]", name, total,
                  nameOf(space), chip.name(), chip.capacity(space),
                  total <= chip.capacity(space) ? ", and the compiler keeps some for itself" : ""));
  for (const auto& [bytes, part] : parts | std::views::take(maxBuffersListed))
    reportNote(diagnostics, part.first, part.second);
  if (const Chip* roomier = llvm::find_if(chips, fits); roomier != std::end(chips))
    reportNote(diagnostics, {},
               fmt::format("it would fit with --bang-mlu-arch={}", roomier->name()));
}

}  // namespace bangcc
