#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

#include <cstdlib>

#include "bangcc/Driver/command_line.h"

namespace bangcc {
namespace {

// Build scripts list these beside the chips that we have.
constexpr const char* unmodelled[] = {"mtp_322", "mtp_613", "mtp_617", "tp_220",
                                      "tp_270",  "tp_322",  "tp_520"};

// The chips that a name stands for, the preferred one first.
std::vector<const Chip*> chipsNamed(const std::string& name) {
  std::vector<const Chip*> found;
  for (const Chip& chip : chips) {
    if (chip.isNamed(name.c_str()))
      found.insert(chip.arch == defaultArch ? found.begin() : found.end(), &chip);
  }
  return found;
}

std::string knownNames() {
  std::vector<const char*> names;
  for (const Chip& chip : chips) names.push_back(chip.name());
  return fmt::to_string(fmt::join(names, ", "));
}

const Chip* chipToBuild(const std::vector<const Chip*>& candidates) {
  const char* preference = std::getenv("BANGCC_ARCH");
  if (preference == nullptr || *preference == '\0') return candidates.front();
  const std::vector<const Chip*> preferred = chipsNamed(preference);
  if (preferred.empty()) {
    throw DriverError(fmt::format("BANGCC_ARCH is '{}'; choose from {}", preference, knownNames()));
  }
  const auto match = std::ranges::find_first_of(candidates, preferred);
  return match == candidates.end() ? candidates.front() : *match;
}

}  // namespace

std::vector<const Chip*> chooseChips(const Arguments& names) {
  std::vector<const Chip*> candidates;
  for (const std::string& name : names) {
    const std::vector<const Chip*> named = chipsNamed(name);
    if (named.empty() && !llvm::is_contained(unmodelled, name)) {
      throw DriverError(
          fmt::format("unknown architecture '{}'; choose from {}", name, knownNames()));
    }
    llvm::append_range(candidates, named);
  }
  if (names.empty()) return {findChip(defaultArch)};
  if (candidates.empty()) {
    throw DriverError(fmt::format("too little is published about {} to model it; add one of {}",
                                  names.front(), knownNames()));
  }

  // One chip stands for a generation's name.
  std::vector<const Chip*> chosen = {chipToBuild(candidates)};
  for (const std::string& name : names) {
    const std::vector<const Chip*> named = chipsNamed(name);
    if (!named.empty() && std::ranges::find_first_of(named, chosen) == named.end())
      chosen.push_back(named.front());
  }
  return chosen;
}

}  // namespace bangcc
