#include "semantics.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace oracle {
namespace {

using Function = Number (*)(Number, Number);
using Functions = std::map<std::string, Function>;
#define AS(expression) \
  []([[maybe_unused]] Number a, [[maybe_unused]] Number b) -> Number { return expression; }
#define LIBM(name) {#name, AS(std::name(a))}

// These need no rounding, whatever the type.
const Functions choices = {
    {"eq", AS(a == b)},
    {"ne", AS(std::islessgreater(a, b))},
    {"lt", AS(a < b)},
    {"le", AS(a <= b)},
    {"gt", AS(a > b)},
    {"ge", AS(a >= b)},
    {"equ", AS(a == b || std::isunordered(a, b))},
    {"neu", AS(a != b)},
    {"ltu", AS(a < b || std::isunordered(a, b))},
    {"leu", AS(a <= b || std::isunordered(a, b))},
    {"gtu", AS(a > b || std::isunordered(a, b))},
    {"geu", AS(a >= b || std::isunordered(a, b))},
    {"and", AS(a != 0 && b != 0)},
    {"or", AS(a != 0 || b != 0)},
    {"xor", AS((a == 0) != (b == 0))},
    {"not", AS(a == 0)},
    {"relu", AS(std::max(a, 0.0L))},
    {"sign", AS(std::isnan(a) ? a
                : a < 0       ? -1
                              : 1)},
    {"maxequal", AS(std::max(a, b))},
    {"minequal", AS(std::min(a, b))},
    {"maximum", AS(a == b ? a : std::fmax(a, b))},
    {"minimum", AS(a == b ? a : std::fmin(a, b))},
    {"nan_maximum", AS(std::isunordered(a, b) ? NAN : std::max(a, b))},
    {"nan_minimum", AS(std::isunordered(a, b) ? NAN : std::min(a, b))},
};

const Functions exact = {
    {"add", AS(a + b)},
    {"sub", AS(a - b)},
    {"mul", AS(a * b)},
    {"div", AS(a / b)},
    {"rem", AS(std::fmod(a, b))},
    {"square", AS(a * a)},
    {"neg", AS(-a)},
    {"recip", AS(1 / a)},
    LIBM(abs),
    LIBM(sqrt),
    LIBM(floor),
    LIBM(ceil),
    LIBM(trunc),
    LIBM(round),
    LIBM(nearbyint),
};

const Functions transcendental = {
    {"rsqrt", AS(1 / std::sqrt(a))},
    {"sigmoid", AS(1 / (1 + std::exp(-a)))},
    {"pow", AS(std::pow(a, b))},
    {"hypot", AS(std::hypot(a, b))},
    {"atan2", AS(std::atan2(a, b))},
    LIBM(exp),
    LIBM(exp2),
    LIBM(expm1),
    LIBM(log),
    LIBM(log2),
    LIBM(log10),
    LIBM(log1p),
    LIBM(erf),
    LIBM(sin),
    LIBM(cos),
    LIBM(tan),
    LIBM(asin),
    LIBM(acos),
    LIBM(atan),
    LIBM(sinh),
    LIBM(cosh),
    LIBM(tanh),
    LIBM(asinh),
    LIBM(acosh),
    LIBM(atanh),
};

std::string plainName(std::string_view full) {
  std::string name(full);
  for (const std::string_view part :
       {"__bang_", "__cn_scalar_", "__cn_vector_", "active_", "cycle_", "_scalar", "_const",
        "_bitindex", "_f16", "_f32", "_s32", "_u32", "_s64", "_u64", "_rn"}) {
    if (const std::size_t at = name.find(part); at != std::string::npos)
      name.erase(at, part.size());
  }
  static const std::map<std::string, std::string> synonyms = {
      {"maxeq", "maxequal"}, {"mineq", "minequal"}, {"max", "maximum"}, {"min", "minimum"},
      {"mod", "rem"},        {"pow2", "exp2"},      {"muls", "mul"}};
  if (full == "__bang_log") return "log2";
  return synonyms.contains(name) ? synonyms.at(name) : name;
}

}  // namespace

Semantics::Semantics(std::string_view name, ElementType type, int arch)
    : name_(plainName(name)), type_(type), saturates_(arch < 300) {}

Number Semantics::of(Number a, Number b) const {
  if (choices.contains(name_)) {
    const Number chosen = choices.at(name_)(a, b);
    if (!saturates_ || !bangcc::isFloat(type_)) return chosen;
    const bool isExtreme = name_.ends_with("imum") || name_.ends_with("equal");
    if (name_.ends_with("equal") && std::isunordered(a, b)) return maxOf(type_);
    return isExtreme && !std::isnan(chosen) ? chosen
                                            : roundTo(type_, chosen, Rounding::NearestEven, true);
  }
  return bangcc::isFloat(type_) ? ofFloats(a, b)
                                : ofIntegers(static_cast<__int128>(a), static_cast<__int128>(b));
}

Number Semantics::ofFloats(Number a, Number b) const {
  const bool truncates = saturates_ && type_ == ElementType::Half;
  if (truncates && (name_ == "mul" || name_ == "square"))
    return roundTo(type_, exact.at(name_)(a, b), Rounding::TowardZero, true);
  if (name_ == "add_tz" || (truncates && (name_ == "add" || name_ == "sub"))) {
    if (name_ == "sub") b = -b;
    // Even a long double can lose the smaller term.
    const Number sum = a + b;
    const bool lostTerm = std::isfinite(sum) && a * b < 0 && (sum == a || sum == b);
    return roundTo(type_, lostTerm ? std::nextafter(sum, 0.0L) : sum, Rounding::TowardZero,
                   saturates_);
  }
  const Function function = exact.contains(name_) ? exact.at(name_) : transcendental.at(name_);
  return roundTo(type_, function(a, b), Rounding::NearestEven, saturates_);
}

Number Semantics::ofIntegers(__int128 a, __int128 b) const {
  const auto width = static_cast<int>(bangcc::bitsOf(type_));
  const auto clamped = [&](__int128 value) {
    return std::clamp(static_cast<Number>(value), minOf(type_), maxOf(type_));
  };
  if (name_ == "adds") return clamped(a + b);
  if (name_ == "subs") return clamped(a - b);
  const __int128 bits = a & ((__int128{1} << width) - 1);
  const auto shift = static_cast<int>(std::clamp<__int128>(b, 0, width));
  const auto turn = static_cast<int>(b & (width - 1));
  const auto product =
      static_cast<__int128>(static_cast<unsigned __int128>(a) *
                            static_cast<unsigned __int128>(name_ == "square" ? a : b));
  int leading = minOf(type_) < 0 ? -1 : 0;
  for (int place = width - 1; place >= 0 && ((bits >> place) & 1) == (a < 0 ? 1 : 0); --place)
    ++leading;
  const std::pair<std::string_view, __int128> results[] = {
      {"add", a + b},
      {"sub", a - b},
      {"mul", product},
      {"square", product},
      {"mulh", product >> width},
      {"div", b == 0 ? -1 : a / b},
      {"rem", b == 0 ? -1 : a % b},
      {"neg", -a},
      {"abs", a < 0 ? -a : a},
      {"nsa", leading},
      {"band", a & b},
      {"bor", a | b},
      {"bxor", a ^ b},
      {"bnot", ~a},
      {"sll", bits << shift},
      {"srl", bits >> shift},
      {"sra", (2 * bits >> width != 0 ? bits - (__int128{1} << width) : bits) >> shift},
      {"rol", (bits << turn) | (bits >> (width - turn))},
      {"ror", (bits >> turn) | (bits << (width - turn))}};
  for (const auto& [name, result] : results) {
    if (name == name_) return wrapTo(type_, result);
  }
  throw std::out_of_range(name_ + " has no semantics on integers");
}

testing::AssertionResult Semantics::gives(Number actual, Number a, Number b) const {
  const Number expected = of(a, b);
  const bool isSame = actual == expected ? std::signbit(actual) == std::signbit(expected)
                                         : std::isnan(actual) && std::isnan(expected);
  if (isSame || (transcendental.contains(name_) && std::isfinite(expected) &&
                 std::abs(actual - expected) <= 2 * lastPlace(type_, expected))) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure()
         << name_ << "(" << a << ", " << b << ") is " << expected << ", not " << actual;
}

}  // namespace oracle
