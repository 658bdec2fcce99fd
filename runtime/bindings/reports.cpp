// Handing reports to Python, which raises them and goes on.
#include "bindings/reports.h"

#include <nlohmann/json.hpp>

#include "bangcc/bindings.h"
#include "cnrt/queue.h"
#include "memory/protection_key.h"

using namespace bangcc;

const char* bangcc::asJson(const ReportList& reports) {
  if (reports.empty()) return nullptr;
  nlohmann::json list;
  for (const CollectedReport& report : reports) {
    list.push_back({{"check", nameOf(report.check)},
                    {"file", report.file},
                    {"line", report.line},
                    {"is_warning", report.isWarning},
                    {"text", report.text}});
  }
  thread_local std::string text;
  text = list.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  return text.c_str();
}

void bangccCollectReports() {
  collectReports();
  stopProtecting();
}

const char* bangccTakeReports() { return asJson(takeReports()); }

void bangccRecoverQueue(cnrtQueue_t queue) {
  if (const std::shared_ptr<Queue> found = findQueue(queue)) immortal<Scheduler>().recover(*found);
}
