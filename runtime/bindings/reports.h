// bindings/ is what the Python packages call in libcnrt, as bangcc/bindings.h declares it.
#pragma once

#include "report/report.h"

namespace bangcc {

// As bangccTakeReports gives them.
const char* asJson(const ReportList& reports);

}  // namespace bangcc
