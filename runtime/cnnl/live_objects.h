#pragma once

#include <cnnl.h>

#include <memory>
#include <mutex>
#include <unordered_map>

#include "support/immortal.h"

namespace bangcc {

// The objects of one kind that a program holds, so that a stale pointer is an error code.
template <class T>
class LiveObjects {
 public:
  static cnnlStatus_t create(T** result) {
    if (result == nullptr) return CNNL_STATUS_BAD_PARAM;
    auto object = std::make_unique<T>();
    auto& live = immortal<LiveObjects>();
    const std::lock_guard lock(live.mutex_);
    *result = object.get();
    live.objects_.emplace(*result, std::move(object));
    return CNNL_STATUS_SUCCESS;
  }

  static cnnlStatus_t destroy(T* object) {
    auto& live = immortal<LiveObjects>();
    const std::lock_guard lock(live.mutex_);
    return statusOf(live.objects_.erase(object) != 0);
  }

  // The use returns whether its own arguments are valid.
  template <class Use>
  static cnnlStatus_t with(T* object, Use use) {
    auto& live = immortal<LiveObjects>();
    const std::lock_guard lock(live.mutex_);
    return statusOf(live.objects_.contains(object) && use());
  }

 private:
  static cnnlStatus_t statusOf(bool isValid) {
    return isValid ? CNNL_STATUS_SUCCESS : CNNL_STATUS_BAD_PARAM;
  }

  ForkSafe<> mutex_;
  std::unordered_map<T*, std::unique_ptr<T>> objects_;
};

}  // namespace bangcc
