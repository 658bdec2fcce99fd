// The cases of every line of the intrinsic table.
#include "conversion.h"
#include "elementwise.h"
#include "movement.h"
#include "reduction.h"

namespace sweep {
namespace {

// These are timed on the MLU270 too, whose arithmetic saturates.
template <class Family>
constexpr bool dependsOnChip = std::is_same_v<Family, Unary> || std::is_same_v<Family, Binary> ||
                               std::is_same_v<Family, WithScalar> ||
                               std::is_same_v<Family, Cyclic> || std::is_same_v<Family, Active>;

template <class Family, auto Semantics, TypeSet Types, bool Saturates, class T>
void addCase(std::vector<Case>& cases) {
  if constexpr (Types == fixed ? std::is_same_v<T, float> : (Types & only(elementType<T>())) != 0) {
    using X = Of<Family, Semantics, T, Saturates && isFloat(elementType<T>())>;
    if (const std::optional<Case> found = caseOf<X>(Family())) cases.push_back(*found);
  }
}

template <class Family, auto Semantics, TypeSet Types, bool Saturates>
std::vector<Case> casesOf() {
  std::vector<Case> cases;
  [&]<class... T>(T...) { (addCase<Family, Semantics, Types, Saturates, T>(cases), ...); }(
      float(), half(), bfloat16_t(), int4x2_t(), std::int8_t(), std::uint8_t(), std::int16_t(),
      std::uint16_t(), std::int32_t(), std::uint32_t());
  return cases;
}

template <class Family, auto Semantics, TypeSet On270, TypeSet On592>
std::vector<Case> casesOn(int arch) {
  if (arch == 592) return casesOf<Family, Semantics, On592, false>();
  if constexpr (dependsOnChip<Family>) return casesOf<Family, Semantics, On270, true>();
  return {};
}

constexpr TypeSet without220(TypeSet types) { return (types & only220) == 0 ? types : none; }

constexpr Entry all[] = {
#define BANGCC_DESCRIPTOR(name, isAsync, semantics, on2xx, on3xx, on5xx, basis, ...) \
  {#name, #__VA_ARGS__,                                                              \
   casesOn<__VA_ARGS__, semantics, without220(on2xx), without220(on2xx) | (on3xx) | (on5xx)>},
#include <bangcc/intrinsics.def>
};

}  // namespace

std::span<const Entry> entries() { return all; }

}  // namespace sweep
