#pragma once

#include <sys/mman.h>

#include <boost/core/noncopyable.hpp>
#include <cstddef>
#include <new>

namespace bangcc {

// Address space that takes memory only where it is touched. Throws bad_alloc if there is none.
class Mapping : boost::noncopyable {
 public:
  explicit Mapping(std::size_t size)
      : size_(size),
        begin_(mmap(nullptr, size, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)) {
    if (begin_ == MAP_FAILED) throw std::bad_alloc();
  }
  ~Mapping() { munmap(begin_, size_); }

  // Any access to these whole pages is a crash from now on.
  void forbid(std::size_t offset, std::size_t size) const {
    if (mprotect(begin() + offset, size, PROT_NONE) != 0) throw std::bad_alloc();
  }

  std::byte* begin() const { return static_cast<std::byte*>(begin_); }
  std::byte* end() const { return begin() + size_; }
  std::size_t size() const { return size_; }
  bool contains(const void* address) const { return address >= begin() && address < end(); }

 private:
  std::size_t size_;
  void* begin_;
};

}  // namespace bangcc
