#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "cnrt/status.h"
#include "support/fork_safe.h"

namespace bangcc {

// The live objects of one kind. A handle is a number that is never used again, so a stale or
// made-up one is an error code and not a crash.
template <class Handle, class T>
class Handles {
 public:
  // These return the given error for a null or unknown handle.
  cnrtRet_t create(Handle* handle, cnrtRet_t error) {
    return add(handle, error, [] { return std::make_shared<T>(); });
  }
  cnrtRet_t create(Handle* handle, cnrtRet_t error, T value) {
    return add(handle, error, [&] { return std::make_shared<T>(std::move(value)); });
  }
  cnrtRet_t destroy(Handle handle, cnrtRet_t error) {
    const std::lock_guard lock(mutex_);
    return objects_.erase(handle) != 0 ? cnrtSuccess : failWith(error);
  }
  void destroyAll() {
    const std::lock_guard lock(mutex_);
    objects_.clear();
  }

  std::shared_ptr<T> find(Handle handle) {
    const std::lock_guard lock(mutex_);
    const auto found = objects_.find(handle);
    return found == objects_.end() ? nullptr : found->second;
  }
  std::vector<std::shared_ptr<T>> all() {
    const std::lock_guard lock(mutex_);
    std::vector<std::shared_ptr<T>> objects;
    objects.reserve(objects_.size());
    for (const auto& [handle, object] : objects_) objects.push_back(object);
    return objects;
  }

 private:
  template <class Make>
  cnrtRet_t add(Handle* handle, cnrtRet_t error, Make make) {
    if (handle == nullptr) return failWith(error);
    return orNoMemory([&] {
      const std::lock_guard lock(mutex_);
      const auto number =
          reinterpret_cast<Handle>(next_ += 16);  // NOLINT(performance-no-int-to-ptr)
      *handle = objects_.emplace(number, make()).first->first;
      return cnrtSuccess;
    });
  }

  ForkSafe<> mutex_;
  std::unordered_map<Handle, std::shared_ptr<T>> objects_;
  std::uintptr_t next_ = 0x1000;
};

}  // namespace bangcc
