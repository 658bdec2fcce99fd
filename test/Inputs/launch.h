// Short ways for tests to run a kernel.
#pragma once

const cnrtDim3_t oneTask = {1, 1, 1};
const cnrtDim3_t oneCluster = {4, 1, 1};

// After a failure, cnrtDestroy renews the default queue and keeps the memory.
#define RUN(kernel, dim, type, ...)              \
  do {                                           \
    kernel<<<dim, type, nullptr>>>(__VA_ARGS__); \
    if (cnrtQueueSync(nullptr) != cnrtSuccess) { \
      fprintf(stderr, "the sync failed\n");      \
      cnrtDestroy();                             \
    }                                            \
  } while (0)
#define RUN_BLOCK(kernel, ...) RUN(kernel, oneTask, cnrtFuncTypeBlock, __VA_ARGS__)
#define RUN_UNION1(kernel, ...) RUN(kernel, oneCluster, cnrtFuncTypeUnion1, __VA_ARGS__)

template <class T>
T* zeroedOnDevice(size_t count) {
  void* memory = nullptr;
  CNRT_CHECK(cnrtMalloc(&memory, count * sizeof(T)));
  CNRT_CHECK(cnrtMemset(memory, 0, count * sizeof(T)));
  return static_cast<T*>(memory);
}

inline void printFromDevice(int* values, int count) {
  for (int i = 0; i < count; ++i) {
    int value = 0;
    CNRT_CHECK(cnrtMemcpy(&value, values + i, sizeof value, cnrtMemcpyDevToHost));
    printf("%d%c", value, i + 1 == count ? '\n' : ' ');
  }
}
