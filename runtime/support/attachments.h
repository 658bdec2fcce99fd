#pragma once

#include <atomic>
#include <memory>
#include <utility>

#include <boost/core/noncopyable.hpp>
#include "support/thread_sanitizer.h"

namespace bangcc {

// State that higher layers keep with an object, whose own class need not know its types. There is
// at most one of each type. Any thread may ask.
class Attachments : boost::noncopyable {
 public:
  ~Attachments() {
    for (const Node* node = first_; node != nullptr;) delete std::exchange(node, node->next);
  }

  // Null if none has been made.
  template <class T>
  T* find() {
    return findFrom<T>(first_.load(std::memory_order_acquire));
  }

  // The first to ask makes it from these arguments.
  template <class T, class... Arguments>
  T& get(Arguments&&... arguments) {
    std::unique_ptr<Holder<T>> made;
    for (Node* first = first_.load(std::memory_order_acquire);;) {
      if (T* found = findFrom<T>(first)) return *found;
      if (!made) made = std::make_unique<Holder<T>>(arguments...);
      made->next = first;
      announceRelease(this);
      if (first_.compare_exchange_strong(first, made.get())) return made.release()->value;
    }
  }

 private:
  struct Node {
    explicit Node(const void* type) : type(type) {}
    virtual ~Node() = default;

    const void* type;
    Node* next = nullptr;
  };
  template <class T>
  struct Holder final : Node {
    explicit Holder(auto&... arguments) : Node(&tag), value{arguments...} {}

    static inline char tag = 0;
    T value;
  };

  template <class T>
  T* findFrom(Node* node) {
    announceAcquire(this);
    for (; node != nullptr; node = node->next) {
      if (node->type == &Holder<T>::tag) return &static_cast<Holder<T>*>(node)->value;
    }
    return nullptr;
  }

  std::atomic<Node*> first_ = nullptr;
};

}  // namespace bangcc
