#pragma once

#include "checks/report.h"

namespace bangcc {

// As bangccTakeReports gives them.
const char* asJson(const ReportList& reports);

}  // namespace bangcc
