// The scalar code between two calls, as turns of loops.
#pragma once

#include <algorithm>
#include <cstdint>
#include <tuple>
#include <vector>

#include "bangcc/space.h"
#include "report/origin.h"

namespace bangcc {

class ScalarTurns {
 public:
  // Those of one load or store.
  struct Accesses {
    Space space;
    int line;
    std::uint64_t count;
    OriginId origin;
    unsigned slot;
  };

  bool isEmpty() const { return all_.empty(); }
  void clear() { all_.clear(); }
  void add(const Accesses& more) {
    const auto known = std::ranges::find_if(all_, [&](const Accesses& each) {
      return each.origin == more.origin && each.slot == more.slot && each.space == more.space;
    });
    known == all_.end() ? all_.push_back(more) : void(known->count += more.count);
  }

  // Calls use(accesses, turns) for each, and forgets them. A turn of a loop waits once for its
  // loads, however many it has. So the turns go to the first of the accesses that are on one line,
  // or on neighbouring lines that have run equally often.
  void drain(auto use) {
    if (all_.size() > 1)
      std::ranges::sort(all_, {}, [](const Accesses& each) {
        return std::tuple(each.space, each.line, ~each.count, each.slot);
      });
    const Accesses* firstOfLine = nullptr;
    for (const Accesses& each : all_) {
      const bool isSameSpace = firstOfLine != nullptr && firstOfLine->space == each.space;
      if (isSameSpace && firstOfLine->line == each.line) {
        use(each, 0);
        continue;
      }
      const bool goesOn =
          isSameSpace && firstOfLine->line + 1 == each.line && firstOfLine->count == each.count;
      use(each, goesOn ? 0 : each.count);
      firstOfLine = &each;
    }
    all_.clear();
  }

 private:
  std::vector<Accesses> all_;
};

}  // namespace bangcc
