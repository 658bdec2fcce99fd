#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstring>
#include <numbers>

#include "compute/activate.h"
#include "compute/convert.h"
#include "compute/enumerators.h"
#include "ops/unspecified.h"
#include "support/settings.h"

namespace bangcc {
namespace {

using compute::ActivationRule;

constexpr float minHalf = 0x1p-24F;
constexpr float largestHalf = 65504;
constexpr float taylorLimit = 7.75F - 0x1p-21F;
constexpr ActivationRule::Range anything = {-INFINITY, INFINITY};

// Outside the open range from -7.75 to 7.75 these give fixed results.
constexpr ActivationRule taylor(Op function, ActivationRule::Range valid, float below, float above,
                                bool addsInput = false) {
  return {function, valid, {-taylorLimit, below}, {taylorLimit, above, addsInput}, false, true};
}

// The manual's ranges and cut-offs, some of which differ between half and float.
constexpr ActivationRule ruleOf(Activation activation, bool isHalf) {
  constexpr float twoPi = 2 * std::numbers::pi_v<float>;
  const ActivationRule::Range taylorRange = {-taylorLimit, taylorLimit};
  const auto either = [&](ActivationRule forHalf, ActivationRule forFloat) {
    return isHalf ? forHalf : forFloat;
  };
  const ActivationRule exp = {Op::Exp, {-INFINITY, 11}, {-7.75F, minHalf}};
  switch (activation) {
    case Activation::Exp: return exp;
    case Activation::ExpPrecise: return either(exp, {Op::Exp, {-INFINITY, 16}, {-15.5F, 3e-7F}});
    // Softmax hands it the zero that its maximum becomes.
    case Activation::ExpOfNegative: return {Op::Exp, {-INFINITY, 0}, {-15.5F, minHalf}};
    case Activation::Log: return {Op::Log, {6.1e-5F, 63484}};
    case Activation::LogPrecise:
      return either({Op::Log, {6.1e-5F, largestHalf}}, {Op::Log, {7.2e-9F, 507903}});
    case Activation::Recip: return {Op::Recip, {0.0078125F, 65472}};
    case Activation::RecipPrecise:
      return either({Op::Recip, {0.0039F, largestHalf}}, {Op::Recip, {2.2205e-16F, 2e6F}});
    case Activation::RecipFromOne: return {Op::Recip, {1, 63487}};
    case Activation::Sqrt: return {Op::Sqrt, {0, 63487}};
    case Activation::SqrtPrecise: return {Op::Sqrt, {0, isHalf ? largestHalf : 677268}};
    case Activation::Rsqrt: return {Op::Rsqrt, {0.005F, 63487}};
    case Activation::RsqrtPrecise: return {Op::Rsqrt, {0.000367F, isHalf ? largestHalf : 1e6F}};
    case Activation::Sin: return {Op::Sin, {-twoPi, twoPi}};
    case Activation::Cos: return {Op::Cos, {-twoPi, twoPi}};
    case Activation::Sigmoid: return {Op::Sigmoid, anything, {-7.75F, 0}, {7.75F, 1}};
    case Activation::Tanh: return {Op::Tanh, anything};
    case Activation::Gelu: return {Op::Gelu, anything, {-3.875F, -minHalf}};
    case Activation::Pow2:
      return {.function = Op::Exp2,
              .valid = {isHalf ? -24.0F : -31.0F, isHalf ? 15.0F : 31.0F},
              .wantsIntegers = true};
    case Activation::TaylorSin: return taylor(Op::Sin, taylorRange, 0, 0);
    case Activation::TaylorCos: return taylor(Op::Cos, taylorRange, 0, 0);
    case Activation::TaylorTanh: return {Op::Tanh, taylorRange};
    case Activation::TaylorSigmoid:
      return either(taylor(Op::Sigmoid, anything, minHalf, 1),
                    taylor(Op::Sigmoid, anything, FLT_TRUE_MIN, 0.99999994F));
    case Activation::TaylorSoftplus:
      return taylor(Op::Softplus, anything, 0.00021532489F, 4.76837e-7F, true);
  }
  __builtin_unreachable();
}

constexpr auto rules = [] {
  std::array<std::array<ActivationRule, 2>, compute::enumeratorCount<Activation>()> all{};
  for (std::size_t index = 0; index < all.size(); ++index)
    all[index] = {ruleOf(static_cast<Activation>(index), false),
                  ruleOf(static_cast<Activation>(index), true)};
  return all;
}();

constexpr bool hasLoop(const ActivationRule& rule) {
  return std::ranges::count(compute::activationFunctions, rule.function) != 0;
}
static_assert(std::ranges::all_of(rules,
                                  [](const auto& both) {
                                    return hasLoop(both[0]) && hasLoop(both[1]);
                                  }),
              "add the rule's function to activationFunctions");

// The manual's relative error. Where it gives one for each stretch of inputs, this is the least.
constexpr float errorOf(Activation activation, bool isHalf) {
  switch (activation) {
    case Activation::Log:
    case Activation::Sqrt:
    case Activation::Rsqrt:
    case Activation::Sin:
    case Activation::Cos:
    case Activation::Sigmoid:
    case Activation::Tanh: return 0.01F;
    case Activation::Exp: return isHalf ? 0.003F : 0.01F;
    case Activation::ExpOfNegative:
    case Activation::Recip:
    case Activation::RecipFromOne: return isHalf ? 0.01F : 0.003F;
    case Activation::ExpPrecise:
    case Activation::SqrtPrecise:
    case Activation::Gelu: return 0.003F;
    case Activation::LogPrecise: return isHalf ? 0.003F : 0.001F;
    case Activation::RecipPrecise: return isHalf ? 0.003F : 0.0004F;
    case Activation::RsqrtPrecise: return isHalf ? 0.003F : 0.0005F;
    default: return 0;
  }
}

// As with the card's tables, equal results stay equal, and those of the cut-offs stay exact.
void addErrors(Invocation invocation, const ActivationRule& rule, float bound, ElementType type,
               std::byte* results, std::size_t count, std::uint64_t seed) {
  // Rounding takes its share of the bound.
  bound -= type == ElementType::Float ? 0 : type == ElementType::Half ? 0x1p-10F : 0x1p-7F;
  if (bound <= 0) return;
  const std::span values(invocation.scratch<float>(count), count);
  compute::convert({ElementType::Float, type}, values.data(), results, count);
  for (float& value : values) {
    if (std::fabs(value) == 1 || value == rule.below.value) continue;
    std::minstd_rand random((std::bit_cast<std::uint32_t>(value) + seed) * 0x9e3779b97f4a7c15 >>
                            33);
    value *= 1 + std::uniform_real_distribution(-bound, bound)(random);
  }
  compute::convert(
      {.to = type, .from = ElementType::Float, .saturates = invocation.generation().saturates},
      results, values.data(), count);
}

}  // namespace

void operations::activate(const CallOf<Activation>& call, ElementType type, void* dstData,
                          const void* srcData, unsigned count) {
  invoke(call, [&](Invocation invocation) BANGCC_ALWAYS_INLINE {
    const std::size_t bytes = invocation.vectorBytes("length", count, type);
    const ActivationRule& rule =
        rules[static_cast<int>(call.semantics)][type == ElementType::Half ? 1 : 0];
    std::uint8_t* outside = nullptr;
    bool hasOutside = false;
    invocation.execute({.resultType = type, .sourceType = type, .cost = {CostClass::Activation}},
                       {invocation.writes(dstData, bytes),
                        invocation.reads("source", srcData, bytes).elementwise()},
                       [&](auto& dst, auto& src) BANGCC_ALWAYS_INLINE {
      outside = invocation.scratch<std::uint8_t>(count);
      hasOutside = compute::activate(rule, type, invocation.generation().saturates, dst.data,
                                     src.data, count, outside);
      if (const std::optional<std::uint64_t>& seed = settings().seed) [[unlikely]]
        addErrors(invocation, rule, errorOf(call.semantics, type == ElementType::Half), type,
                  dst.data, count, *seed);
    });
    if (!hasOutside) return;
    noteUnspecified(call,
                    fmt::format("{} is given a value outside its valid range, {}{:g} to {:g}",
                                call.name, rule.wantsIntegers ? "the whole numbers from " : "",
                                rule.valid.min, rule.valid.max),
                    asBytes(dstData), type, {outside, count});
  });
}

}  // namespace bangcc
