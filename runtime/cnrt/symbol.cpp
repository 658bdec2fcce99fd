// The host's way to __mlu_device__ and __mlu_const__ variables.
#include "cnrt/status.h"
#include "memory/gdram.h"
#include "support/immortal.h"

using namespace bangcc;

namespace {

// Calls use with the address of some bytes of the variable.
template <class Use>
cnrtRet_t withPart(const void* symbol, size_t offset, size_t bytes, Use use) {
  size_t size = 0;
  if (const cnrtRet_t error = cnrtGetSymbolSize(&size, symbol); error != cnrtSuccess) return error;
  if (offset > size || bytes > size - offset) return failWith(cnrtErrorArgsInvalid);
  return use(static_cast<char*>(const_cast<void*>(symbol)) + offset);
}

}  // namespace

cnrtRet_t cnrtGetSymbolSize(size_t* size, const void* symbol) {
  const std::optional<Region> region = immortal<Gdram>().find(symbol);
  if (!region || region->name == nullptr || region->begin != symbol)
    return failWith(cnrtErrorInvalidSymbol);
  return give(size, region->size, cnrtErrorArgsInvalid);
}

cnrtRet_t cnrtGetSymbolAddress(void** address, const void* symbol) {
  return withPart(symbol, 0, 0,
                  [&](void* start) { return give(address, start, cnrtErrorArgsInvalid); });
}

cnrtRet_t cnrtMemcpyToSymbol(const void* symbol, const void* src, size_t bytes, size_t offset,
                             cnrtMemTransDir_t direction) {
  return withPart(symbol, offset, bytes,
                  [&](void* part) { return cnrtMemcpy(part, src, bytes, direction); });
}

cnrtRet_t cnrtMemcpyFromSymbol(void* dst, const void* symbol, size_t bytes, size_t offset,
                               cnrtMemTransDir_t direction) {
  return withPart(symbol, offset, bytes,
                  [&](void* part) { return cnrtMemcpy(dst, part, bytes, direction); });
}

cnrtRet_t cnrtMemcpyToSymbolAsync(const void* symbol, const void* src, size_t bytes, size_t offset,
                                  cnrtMemTransDir_t direction, cnrtQueue_t queue) {
  return withPart(symbol, offset, bytes,
                  [&](void* part) { return cnrtMemcpyAsync(part, src, bytes, queue, direction); });
}
BANGCC_ALIAS(cnrtMemcpyToSymbolAsync_V2, cnrtMemcpyToSymbolAsync);

cnrtRet_t cnrtMemcpyFromSymbolAsync(void* dst, const void* symbol, size_t bytes, size_t offset,
                                    cnrtMemTransDir_t direction, cnrtQueue_t queue) {
  return withPart(symbol, offset, bytes,
                  [&](void* part) { return cnrtMemcpyAsync(dst, part, bytes, queue, direction); });
}
BANGCC_ALIAS(cnrtMemcpyFromSymbolAsync_V2, cnrtMemcpyFromSymbolAsync);
