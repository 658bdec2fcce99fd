#include "report/report.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <mutex>
#include <sstream>
#include <string_view>
#include <tuple>
#include <utility>

#include "report/exit_status.h"
#include "report/sarif.h"
#include "support/immortal.h"

namespace bangcc {
namespace {

struct Log {
  // A child process answers only for its own reports.
  ForkSafe<> mutex{[this] {
    repeats.clear();
    collected.clear();
  }};
  std::map<std::tuple<std::string, Check, bool>, std::size_t> repeats;  // by place, check, severity
  bool isCollecting = false;
  ReportList collected;

  ReportList* collector() {
    if (ReportScope::current() != nullptr) return ReportScope::current();
    return isCollecting ? &collected : nullptr;
  }
};

__thread ReportList* threadsList __attribute__((tls_model("initial-exec"))) = nullptr;

// The user's text must not steer the terminal.
std::string printable(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return (c < ' ' && c != '\t') || c == 0x7f; },
                          '?');
  return text;
}

std::string quoteSource(Site site, const char* directory) {
  const std::optional<std::string> line = readSourceLine(site, directory);
  return line ? fmt::format("{:5} | {}\n", site.line, *line) : "";
}

std::string textOf(const Report& report) {
  std::string text = fmt::format("{}: {}: {} [{}]\n{}", describe(report.site),
                                 report.isWarning ? "warning" : "error", report.message,
                                 nameOf(report.check), quoteSource(report.site, report.directory));
  for (const std::string& note : report.notes) text += fmt::format("note: {}\n", note);
  if (const std::optional<Report::Other>& other = report.other) {
    text += fmt::format("{}: note: {}\n{}", describe(other->site), other->message,
                        quoteSource(other->site, other->directory));
    for (const std::string& note : other->notes) text += fmt::format("note: {}\n", note);
  }
  return text;
}

void collect(const Report& report, ReportList& list) {
  const char* file = report.site.file != nullptr ? report.site.file : "";
  const bool isRepeat = std::ranges::any_of(list, [&](const CollectedReport& other) {
    return other.line == report.site.line && other.check == report.check &&
           other.isWarning == report.isWarning && other.file == file;
  });
  if (!isRepeat)
    list.push_back({report.check, file, report.site.line, report.isWarning, textOf(report)});
}

void summarise(int status, void* /*unused*/) {
  auto& log = immortal<Log>();
  std::unique_lock lock(log.mutex);
  for (const CollectedReport& report : std::exchange(log.collected, {})) {
    std::fputs(report.text.c_str(), stderr);
    if (!report.isWarning) noteError();
  }
  for (const auto& [key, count] : log.repeats) {
    const auto& [place, check, isWarning] = key;
    if (count == 0) continue;
    std::fputs(
        fmt::format("{}: note: this {} came {} more time{} [{}]\n", place,
                    isWarning ? "warning" : "error", count, count == 1 ? "" : "s", nameOf(check))
            .c_str(),
        stderr);
  }
  // Many hosts ignore a failed sync. The C library goes on with the handlers that are left.
  lock.unlock();
  if (statusAfterReports(status) != status) std::exit(statusAfterReports(status));
}

// Registered as the library loads, so that it runs after the program's own handlers.
__attribute__((constructor)) void summariseAtExit() {
  immortal<Log>();
  on_exit(summarise, nullptr);
}

}  // namespace

std::optional<std::string> readSourceLine(Site site, const char* directory) {
  if (site.file == nullptr) return std::nullopt;
  std::ifstream file(std::filesystem::path(directory == nullptr ? "" : directory) / site.file);
  std::string line;
  // As for the compiler, a carriage return ends a line too.
  for (int number = 0; number < site.line;) {
    std::string upToLineFeed;
    if (!std::getline(file, upToLineFeed)) return std::nullopt;
    std::istringstream lines(upToLineFeed + (upToLineFeed.ends_with('\r') ? "" : "\r"));
    while (number < site.line && std::getline(lines, line, '\r')) ++number;
  }
  if (line.starts_with("\xef\xbb\xbf")) line.erase(0, 3);
  return printable(line);
}

std::string describe(Site site) {
  return site.file == nullptr ? "bangcc" : printable(fmt::format("{}:{}", site.file, site.line));
}

void emit(const Report& report, std::size_t times) {
  auto& log = immortal<Log>();
  const std::lock_guard lock(log.mutex);
  noteReport();
  addToSarif(report);
  if (ReportList* list = log.collector()) return collect(report, *list);
  if (!report.isWarning) noteError();
  const auto [entry, isFirst] =
      log.repeats.try_emplace({describe(report.site), report.check, report.isWarning}, 0);
  if (isFirst || report.failsLaunch) {
    std::fputs(textOf(report).c_str(), stderr);
    --times;
  }
  entry->second += times;
}

ReportScope::ReportScope(ReportList* list) : outer_(std::exchange(threadsList, list)) {}
ReportScope::~ReportScope() { threadsList = outer_; }
ReportList* ReportScope::current() { return threadsList; }

void collectReports() {
  auto& log = immortal<Log>();
  const std::lock_guard lock(log.mutex);
  log.isCollecting = true;
}

ReportList takeReports() {
  auto& log = immortal<Log>();
  const std::lock_guard lock(log.mutex);
  return std::exchange(log.collected, {});
}

void emitOutOfMemory(const char* purpose, Site site) noexcept {
  auto& log = immortal<Log>();
  const std::lock_guard lock(log.mutex);
  noteReport();
  if (ReportList* list = log.collector()) {
    try {
      return collect(
          {Check::Capacity, site, fmt::format("the host has no memory left for {}", purpose)},
          *list);
    } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): it is printed instead
    }
  }
  noteError();
  if (site.file != nullptr) {
    std::fprintf(stderr, "%s:%d: ", site.file, site.line);
  } else {
    std::fputs("bangcc: ", stderr);
  }
  std::fprintf(stderr,
               "error: the host has no memory left for %s [%s]\n"
               "note: 'ulimit -a' shows the limits on memory and threads; a lower BANGCC_THREADS "
               "needs less of both\n",
               purpose, nameOf(Check::Capacity));
}

void emitAndExit(const Report& report) {
  std::fputs(textOf(report).c_str(), stderr);
  addToSarif(report);
  std::exit(EXIT_FAILURE);
}

}  // namespace bangcc
