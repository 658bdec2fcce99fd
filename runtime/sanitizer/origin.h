// Where an access comes from, as a number that is cheap to keep beside the data.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "bangcc/kernel.h"
#include "bangcc/sanitizer.h"

namespace bangcc {

// 0 is none.
using OriginId = std::uint32_t;

// It has its own text, because it can outlive the library that it is from.
struct Origin {
  std::string name;  // of the intrinsic, or of the device function that is called
  std::string file;
  int line;
  std::string kernel;  // empty on the host
  std::string directory;
  OriginId caller;

  Site site() const { return {file.empty() ? nullptr : file.c_str(), line}; }
  auto operator<=>(const Origin&) const = default;
};

const Origin& originOf(OriginId id);
OriginId originOnHost(const Call& call);

// The device calls that lead to an access, the innermost first.
std::vector<const Origin*> callsBehind(OriginId caller);

// Finds the numbers for one core, mostly without a lock.
class OriginCache {
 public:
  void begin(const Kernel& kernel);
  OriginId find(const Call& call) { return find(call.name, call.site, chain()); }
  // The running core's innermost device call.
  OriginId chain() { return chainOf(callStack.innermost); }

 private:
  struct Entry {
    const char* name;
    Site site;
    OriginId caller;
    OriginId id;
  };

  OriginId chainOf(const Frame* frame);
  OriginId find(const char* name, Site site, OriginId caller);

  const Kernel* kernel_ = nullptr;
  std::uint64_t unloads_ = 0;
  std::array<Entry, 256> entries_{};
};

}  // namespace bangcc
