// report/ tells the author about a mistake: in compiler form, once per place or failed launch.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <boost/core/noncopyable.hpp>
#include "bangcc/site.h"

namespace bangcc {

enum class Check : std::uint8_t {
#define BANGCC_CHECK(enumerator, ...) enumerator,
#include "report/checks.def"
};

constexpr struct {
  const char* name;
  bool isSuppressible;
} checks[] = {
#define BANGCC_CHECK(enumerator, name, isSuppressible) {"bang-" name, isSuppressible},
#include "report/checks.def"
};
constexpr const char* nameOf(Check check) { return checks[static_cast<int>(check)].name; }

// Checks throw this. It is caught before control returns to the user's code.
struct Report {
  Check check;
  Site site;
  std::string message;
  std::vector<std::string> notes = {};
  bool isWarning = false;
  const char* directory = nullptr;  // what the site's path starts from, if known

  // The second place that it is about.
  struct Other {
    Site site;
    const char* directory;
    std::string message;
    std::vector<std::string> notes = {};
  };
  std::optional<Other> other = {};
  std::vector<std::string> scopes = {};  // the kernels and functions that a suppression can name
  const void* address = nullptr;         // what it is about, so that a carved part can be named
  bool failsLaunch = false;              // so it is printed each time
};

// Prints the report, or counts it if its place has had one. An error also makes the process fail.
// While reports are collected, it does neither. BANGCC_WERROR and BANGCC_REPORT apply all the same.
void emit(const Report& report, std::size_t times = 1);

struct CollectedReport {
  Check check;
  std::string file;
  int line;
  bool isWarning;
  std::string text;  // as it would be printed
};
using ReportList = std::vector<CollectedReport>;

// While it lives, the list gets the reports of this thread and of the work that it submits. Null
// stands for the process's.
class ReportScope : boost::noncopyable {
 public:
  explicit ReportScope(ReportList* list);
  ~ReportScope();

  static ReportList* current();

 private:
  ReportList* outer_;
};

// The same for the rest of the process. What is never taken is printed at exit.
void collectReports();
ReportList takeReports();

// An error, which needs no memory itself. It completes "the host has no memory left for".
void emitOutOfMemory(const char* purpose, Site site = {}) noexcept;

// For a mistake that leaves nothing to return to.
[[noreturn]] void emitAndExit(const Report& report);

// Safe to print. The directory may be null.
std::optional<std::string> readSourceLine(Site site, const char* directory);

// "file:line"
std::string describe(Site site);

}  // namespace bangcc
