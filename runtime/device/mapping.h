#pragma once

#include <sys/mman.h>

#include <cerrno>
#include <cstddef>
#include <system_error>

namespace bangcc {

// Address space that takes memory only where it is touched.
class Mapping {
 public:
  explicit Mapping(std::size_t size)
      : size_(size),
        begin_(mmap(nullptr, size, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)) {
    if (begin_ == MAP_FAILED) {
      throw std::system_error(errno, std::generic_category(), "bangcc: cannot map a core's memory");
    }
  }
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping() { munmap(begin_, size_); }

  std::byte* begin() const { return static_cast<std::byte*>(begin_); }
  std::byte* end() const { return begin() + size_; }
  std::size_t size() const { return size_; }
  bool contains(const void* address) const { return address >= begin() && address < end(); }

 private:
  std::size_t size_;
  void* begin_;
};

}  // namespace bangcc
