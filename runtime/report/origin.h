// Where an access comes from, as a number that is cheap to keep beside the data.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "bangcc/kernel.h"
#include "bangcc/sanitizer.h"
#include "report/report.h"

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

// Adds a note for each device call that leads to an access, and lets suppressions name them.
void addCalls(OriginId caller, std::vector<std::string>& notes, Report& report);
// Makes it the second place of the report.
void addOther(OriginId id, std::string text, Report& report);

// Finds the numbers for one core, mostly without a lock.
class OriginCache {
 public:
  void begin(const Kernel& kernel);
  OriginId find(const Call& call) { return find(call.name, call.site, chain()); }
  // The running core's innermost device call.
  OriginId chain() {
    return callStack.innermost == nullptr ? outermost : chainOf(callStack.innermost);
  }
  OriginId find(const char* name, Site site, OriginId caller) {
    Entry& entry =
        entries_[(reinterpret_cast<std::uintptr_t>(name) + (site.line * 7U) + (caller * 61U)) %
                 entries_.size()];
    if (!entry.is(name, site, caller)) [[unlikely]]
      refill(entry, name, site, caller);
    return entry.id;
  }

  // The chain when there is no frame. It is 0, but while an earlier command is checked.
  OriginId outermost = 0;

 private:
  struct Entry {
    const char* name;
    Site site;
    OriginId caller;
    OriginId id;

    bool is(const char* otherName, Site otherSite, OriginId otherCaller) const {
      return name == otherName && site.line == otherSite.line && site.file == otherSite.file &&
             caller == otherCaller;
    }
  };

  void refill(Entry& entry, const char* name, Site site, OriginId caller);
  OriginId chainOf(const Frame* frame);

  const Kernel* kernel_ = nullptr;
  std::uint64_t unloads_ = 0;
  std::array<Entry, 256> entries_{};
  // Those last replaced, or two lines of a loop that share an entry would take the lock in each
  // turn.
  std::array<Entry, 16> victims_{};
  std::size_t victimCount_ = 0;
};

}  // namespace bangcc
