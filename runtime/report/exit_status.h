// Reports make a process fail that would exit with 0. A child answers only for its own.
#pragma once

namespace bangcc {

// Of any kind. It counts only with BANGCC_WERROR.
void noteReport();
void noteError();

// Safe in a signal handler.
int statusAfterReports(int status);

}  // namespace bangcc
