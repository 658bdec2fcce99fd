#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "cnrt/status.h"

namespace bangcc {

// The live objects of one kind. A handle is a number that is never used again, so a stale or
// made-up one is an error code and not a crash.
template <class Handle, class T>
class Handles {
 public:
  // These two return the given error for a null or unknown handle.
  cnrtRet_t create(Handle* handle, cnrtRet_t error, T value = {}) {
    if (handle == nullptr) return failWith(error);
    const std::lock_guard lock(mutex_);
    *handle = reinterpret_cast<Handle>(next_ += 16);  // NOLINT(performance-no-int-to-ptr)
    objects_.emplace(*handle, std::make_shared<T>(std::move(value)));
    return cnrtSuccess;
  }
  cnrtRet_t destroy(Handle handle, cnrtRet_t error) {
    const std::lock_guard lock(mutex_);
    return objects_.erase(handle) != 0 ? cnrtSuccess : failWith(error);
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
  std::mutex mutex_;
  std::unordered_map<Handle, std::shared_ptr<T>> objects_;
  std::uintptr_t next_ = 0x1000;
};

}  // namespace bangcc
