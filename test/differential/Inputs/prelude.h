// What the generated kernels use. It compiles as BANG C and, with PLAIN_CXX, as ordinary C++.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdio>
#include <cstring>
#include <iterator>
#include <new>
#include <type_traits>
#include <utility>

constexpr int tasks = 3;
constexpr int resultsPerTask = 128;
constexpr int length = 32;

#ifdef PLAIN_CXX

using half = _Float16;
using bfloat16_t = __bf16;
#define __mlu_entry__
#define __mlu_func__ inline
#define __mlu_device__
#define __nram__

static int taskId;

template <class T>
void __bang_add(T* sum, const T* a, const T* b, int count) {
  for (int i = 0; i < count; ++i) sum[i] = a[i] + b[i];
}

inline void run(void (*kernel)(double*), double* results) {
  for (taskId = 0; taskId < tasks; ++taskId) kernel(results);
}

#else

inline void run(void (*kernel)(double*), double* results) {
  constexpr std::size_t bytes = sizeof(double) * tasks * resultsPerTask;
  double* onDevice = nullptr;
  CNRT_CHECK(cnrtMalloc(reinterpret_cast<void**>(&onDevice), bytes));
  CNRT_CHECK(cnrtMemset(onDevice, 0, bytes));
  kernel<<<cnrtDim3_t{tasks, 1, 1}, cnrtFuncTypeBlock, nullptr> > >(onDevice);
  CNRT_CHECK(cnrtQueueSync(nullptr));
  CNRT_CHECK(cnrtMemcpy(results, onDevice, bytes, cnrtMemcpyDevToHost));
  CNRT_CHECK(cnrtFree(onDevice));
}

#endif

inline void print(const char* name, void (*kernel)(double*), int count) {
  double results[tasks * resultsPerTask] = {};
  run(kernel, results);
  for (int task = 0; task < tasks; ++task) {
    for (int i = 0; i < count; ++i)
      std::printf("%s task %d result %d: %a\n", name, task, i, results[task * resultsPerTask + i]);
  }
}

template <class T>
constexpr int typeNumber() {
  using Plain = std::decay_t<T>;
  return sizeof(Plain) + 10 * std::is_integral_v<Plain> + 20 * std::is_same_v<Plain, half>;
}

template <class A, class B>
__mlu_func__ auto choose(bool isFirst, A a, B b) {
  return isFirst ? a : b;
}
template <class A, class B>
__mlu_func__ std::common_type_t<A, B> add(A a, B b) {
  return a + b;
}

__nram__ float fileScope[length];

struct Job {
  int taskId;
  int bits : 14;
  short other : 13;
  half scale = 2;

  __mlu_device__ float first() const { return fileScope[0]; }
  __mlu_device__ decltype(auto) last() const { return fileScope[length - 1]; }
};

template <class T>
struct Box {
  T value;

  __mlu_func__ explicit Box(T initial) : value(initial) {}
};

// The program's own overload of an intrinsic.
template <class T>
__mlu_func__ T __bang_add(Box<T> a, Box<T> b) {
  return a.value + b.value;
}
