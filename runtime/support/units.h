// Amounts as people read them, to about three digits.
#pragma once

#include <fmt/format.h>

#include <initializer_list>
#include <string>

namespace bangcc {

inline std::string inUnits(double amount, double step, std::initializer_list<const char*> units) {
  const char* const* unit = units.begin();
  for (; amount >= 999.5 && unit + 1 != units.end(); ++unit) amount /= step;
  return amount < 999.5 ? fmt::format("{:.3g} {}", amount, *unit)
                        : fmt::format("{:.0f} {}", amount, *unit);
}

inline std::string timeText(double microseconds) {
  return inUnits(microseconds * 1000, 1000, {"ns", "us", "ms", "s"});
}
inline std::string sizeText(double bytes) {
  return inUnits(bytes, 1024, {"bytes", "KiB", "MiB", "GiB", "TiB"});
}
inline std::string percentText(double part, double whole) {
  if (whole == 0) return "-";
  return part != 0 && 200 * part <= whole ? "<1%" : fmt::format("{:.0f}%", 100 * part / whole);
}

}  // namespace bangcc
