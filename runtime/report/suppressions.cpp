#include "report/suppressions.h"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <fstream>
#include <sstream>

#include "support/immortal.h"
#include "support/settings.h"

namespace bangcc {
namespace {

struct Suppressions {
  Suppressions() {
    const std::string& path = settings().suppressions;
    if (path.empty()) return;
    std::ifstream file(path);
    int number = 0;
    for (std::string line; std::getline(file, line);) {
      if (++number == 1 && line.starts_with("\xef\xbb\xbf")) line.erase(0, 3);
      if (!add(line)) {
        rejectSetting(fmt::format(
            "{} must be a check that can be suppressed and a pattern, such as: bang-race myKernel",
            describe({path.c_str(), number})));
      }
    }
    if (!file.eof())
      rejectSetting(
          fmt::format("BANGCC_SUPPRESSIONS: cannot read '{}': {}", path, strerror(errno)));
  }

  bool add(const std::string& line) {
    std::istringstream words(line);
    std::string name;
    std::string pattern;
    if (!(words >> name) || name.starts_with('#')) return true;
    const auto isNamed = [&](const auto& check) {
      return check.isSuppressible && check.name == name;
    };
    if (std::ranges::none_of(checks, isNamed) || !std::getline(words >> std::ws, pattern))
      return false;
    pattern.erase(pattern.find_last_not_of(" \t\r") + 1);
    rules.emplace_back(name, pattern);
    return true;
  }

  std::vector<std::pair<std::string, std::string>> rules;
};

// Files that are older than these two checks have their findings under other names.
bool covers(std::string_view name, Check check) {
  return name == nameOf(check) ||
         (check == Check::MemoryCore && name == nameOf(Check::WrongSpace)) ||
         (check == Check::Clobber && name == nameOf(Check::AsyncHazard));
}

// A path matches with or without its folders, and with or without its line.
bool matches(const std::string& pattern, Site site) {
  if (site.file == nullptr) return false;
  return std::ranges::any_of(std::array{pattern, "*/" + pattern}, [&](const std::string& each) {
    return fnmatch(each.c_str(), site.file, 0) == 0 ||
           fnmatch(each.c_str(), describe(site).c_str(), 0) == 0;
  });
}

}  // namespace

void loadSuppressions() { immortal<Suppressions>(); }

bool isSuppressed(const Report& report) {
  return std::ranges::any_of(immortal<Suppressions>().rules, [&](const auto& rule) {
    const auto& [check, pattern] = rule;
    return covers(check, report.check) &&
           (matches(pattern, report.site) ||
            (report.other && matches(pattern, report.other->site)) ||
            std::ranges::any_of(report.scopes, [&](const std::string& scope) {
      return fnmatch(pattern.c_str(), scope.c_str(), 0) == 0;
    }));
  });
}

}  // namespace bangcc
