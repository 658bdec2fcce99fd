// Our signal handlers in front of the host's, which the host may change at any time.
#pragma once

#include <csignal>

namespace bangcc {

// Returns false, if it returns at all, for a signal that is the host's.
using SignalFilter = bool (*)(int signal, siginfo_t* info, void* context);

// Makes the filter see the signal before the handler that is set now. Returns whether that took a
// change. A signal always has the same filter.
bool filterSignal(int signal, SignalFilter filter, int flags);

}  // namespace bangcc
