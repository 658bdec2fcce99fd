// Runs a lambda as a kernel, the way translated code does, so that the runtime is tested alone.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <vector>

#include "table.h"

namespace harness {

constexpr std::size_t bufferBytes = std::size_t{128} << 10;

// The oracles also run with every observer on, where every report is an error.
bool isSanitized();

// The body must live until the queue is synced.
void enqueue(int arch, cnrtDim3_t dim, cnrtFunctionType_t type, cnrtQueue_t queue,
             const std::function<void()>& body);
// Returns the result of the sync.
cnrtRet_t run(int arch, cnrtDim3_t dim, cnrtFunctionType_t type, const std::function<void()>& body);
// Expects success.
void onCore(int arch, const std::function<void()>& body);

// One of four buffers in NRAM, all of WRAM, or a buffer in SRAM or LDRAM.
void* nramBuffer(int index);
void* wram(int arch);
void* sram();
void* ldram();

template <class T>
T* nram(int index, const std::vector<T>& contents = {}) {
  auto* buffer = static_cast<T*>(nramBuffer(index));
  std::ranges::copy(contents, buffer);
  return buffer;
}

}  // namespace harness
