#include "cnrt/status.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <utility>

namespace {

struct ErrorRow {
  cnrtRet_t code;
  const char* name;
  const char* text;
};

constexpr ErrorRow errorRows[] = {
#define CNRT_ERROR(name, number, text) {name, #name, text},
#include "bangcc/cnrt_errors.def"
};

const ErrorRow& rowOf(cnrtRet_t error) {
  const ErrorRow* row = std::ranges::find(errorRows, error, &ErrorRow::code);
  return row != std::end(errorRows)
             ? *row
             : *std::ranges::find(errorRows, cnrtErrorUnknown, &ErrorRow::code);
}

thread_local cnrtRet_t lastError = cnrtSuccess;

}  // namespace

cnrtRet_t bangcc::failWith(cnrtRet_t error) { return lastError = error; }

cnrtRet_t bangcc::failWith(cnrtRet_t error, const Report& report) {
  emit(report);
  return failWith(error);
}

const char* cnrtGetErrorName(cnrtRet_t error) { return rowOf(error).name; }
const char* cnrtGetErrorStr(cnrtRet_t error) { return rowOf(error).text; }
cnrtRet_t cnrtGetLastError() { return std::exchange(lastError, cnrtSuccess); }
cnrtRet_t cnrtPeekAtLastError() { return lastError; }
cnrtRet_t cnrtGetLastErr() { return cnrtGetLastError(); }
cnrtRet_t cnrtPeekLastErr() { return cnrtPeekAtLastError(); }

void cnrtCheck(cnrtRet_t result, const char* expression, const char* file, int line) {
  if (result == cnrtSuccess) return;
  std::fprintf(stderr, "%s:%d: error: %s returned %s (%d): %s\n", file, line, expression,
               cnrtGetErrorName(result), result, cnrtGetErrorStr(result));
  std::exit(-1);
}
