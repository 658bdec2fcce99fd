#include "report/sarif.h"

#include <fmt/format.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>
#include <set>

#include "support/immortal.h"
#include "support/settings.h"

namespace bangcc {
namespace {

using nlohmann::json;

struct Sarif {
  std::filesystem::path folder = std::filesystem::current_path();
  json results = json::array();
  std::set<std::tuple<std::string, Check, bool>> seen;
  // A child with a file of its own answers only for its own reports.
  ForkSafe<> mutex{[this] {
    if (!settings().report.contains("%p")) return;
    results.clear();
    seen.clear();
  }};

  void write() const {
    json run;
    run["tool"]["driver"]["name"] = "bangcc";
    run["results"] = results;
    const json log = {{"version", "2.1.0"}, {"runs", json::array({run})}};
    std::ofstream file(folder / withProcessId(settings().report));
    file << log.dump(1, ' ', false, json::error_handler_t::replace) << '\n';
    file.close();
    if (file) return;
    rejectSetting(fmt::format("BANGCC_REPORT names '{}', which cannot be written: {}",
                              settings().report, std::strerror(errno)));
  }
};

std::string uriOf(const std::filesystem::path& path) {
  std::string uri = path.is_absolute() ? "file://" : "";
  for (const unsigned char c : path.lexically_normal().string()) {
    const bool isPlain = c < 128 && (std::isalnum(c) != 0 || std::strchr("/-._~", c) != nullptr);
    uri += isPlain ? std::string(1, c) : fmt::format("%{:02X}", c);
  }
  return uri;
}

json locationsOf(Site site, const char* directory) {
  if (site.file == nullptr) return json::array();
  json place;
  place["physicalLocation"]["artifactLocation"]["uri"] =
      uriOf(std::filesystem::path(directory == nullptr ? "" : directory) / site.file);
  place["physicalLocation"]["region"]["startLine"] = site.line;
  return json::array({place});
}

// A bad path shows before a long run, and a quiet run leaves a file that says so.
__attribute__((constructor)) void prepareSarif() {
  if (!settings().report.empty()) immortal<Sarif>().write();
}

}  // namespace

void addToSarif(const Report& report) {
  if (settings().report.empty()) return;
  auto& sarif = immortal<Sarif>();
  const std::lock_guard lock(sarif.mutex);
  if (!sarif.seen.emplace(describe(report.site), report.check, report.isWarning).second) return;
  std::string text = report.message;
  for (const std::string& note : report.notes) text += "\nnote: " + note;
  json result;
  result["ruleId"] = nameOf(report.check);
  result["level"] = report.isWarning ? "warning" : "error";
  result["message"]["text"] = text;
  result["locations"] = locationsOf(report.site, report.directory);
  if (report.other) {
    json& related = result["relatedLocations"] =
        locationsOf(report.other->site, report.other->directory);
    related[0]["message"]["text"] = report.other->message;
  }
  sarif.results.push_back(std::move(result));
  sarif.write();
}

}  // namespace bangcc
