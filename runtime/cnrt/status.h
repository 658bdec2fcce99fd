// cnrt/ is the host's API. This is how its calls fail.
#pragma once

#include <new>

#include "cnrt.h"
#include "report/report.h"

// Another of the vendor's names for a function of the same file.
#define BANGCC_ALIAS(name, original) decltype(original) name __attribute__((alias(#original)))

namespace bangcc {

// Makes a failure the calling thread's last error, and returns it.
cnrtRet_t failWith(cnrtRet_t error);

// The same for a mistake that gets a report.
cnrtRet_t failWith(cnrtRet_t error, const Report& report);

// Runs the body of a call that needs host memory. No exception may reach a C caller.
template <class Body>
cnrtRet_t orNoMemory(Body body) {
  try {
    return body();
  } catch (const std::bad_alloc&) {
    emitOutOfMemory("a CNRT call");
    return failWith(cnrtErrorSysNoMem);
  }
}

template <class Result, class Value>
cnrtRet_t give(Result* result, const Value& value, cnrtRet_t ifNull) {
  if (result == nullptr) return failWith(ifNull);
  *result = value;
  return cnrtSuccess;
}

}  // namespace bangcc
