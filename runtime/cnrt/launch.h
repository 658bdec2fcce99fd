#pragma once

#include "bangcc/kernel.h"
#include "report/report.h"

namespace bangcc {

struct LaunchRequest {
  Site site;
  cnrtDim3_t dim;
  cnrtFunctionType_t type;
  cnrtQueue_t queue;
  cnrtRet_t ifInvalid;

  // Reports a bad launch, and returns the error.
  cnrtRet_t reject(std::string message) const;
  // Null, after a report, if no kernel has the address.
  const Kernel* resolve(const void* address) const;
  cnrtRet_t submit(const Kernel& kernel, void* const* arguments) const;
};

}  // namespace bangcc
