// The file that BANGCC_PROFILE names.
#pragma once

#include <ostream>
#include <span>

#include "observers/profile/summary.h"

namespace bangcc {

// In Chrome's trace format, with the summaries beside the events.
void writeTrace(std::ostream& out, std::span<const Summary> summaries, const Timeline& timeline);
void writePage(std::ostream& out, std::span<const Summary> summaries, const Timeline& timeline);

}  // namespace bangcc
