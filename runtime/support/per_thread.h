#pragma once

#include <pthread.h>

namespace bangcc {

// A thread_local with a destructor takes the loader's lock at its first use. dlclose holds that
// lock while it waits for kernels, so what a worker uses is made here.
template <class T>
T& perThread() {
  static __thread T* value __attribute__((tls_model("initial-exec"))) = nullptr;
  if (value != nullptr) return *value;
  static const pthread_key_t key = [] {
    pthread_key_t made{};
    pthread_key_create(&made, [](void* old) {
      value = nullptr;
      delete static_cast<T*>(old);
    });
    return made;
  }();
  value = new T;
  pthread_setspecific(key, value);
  return *value;
}

}  // namespace bangcc
