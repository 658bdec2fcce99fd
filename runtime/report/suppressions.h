// The reports that the file named by BANGCC_SUPPRESSIONS leaves out.
#pragma once

#include "report/report.h"

namespace bangcc {

// Ends the process with a message if the file cannot be read or understood.
void loadSuppressions();

bool isSuppressed(const Report& report);

}  // namespace bangcc
