// BANGCC_REPORT: the reports as SARIF 2.1.0.
#pragma once

#include "report/report.h"

namespace bangcc {

// Writes the file again if the report's place has had none like it. So the file is whole however
// the process ends.
void addToSarif(const Report& report);

}  // namespace bangcc
