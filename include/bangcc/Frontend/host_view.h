// cncc reads a file again for the host, without __BANG_ARCH__. bangcc compiles it once, so it must
// find the host code that would have been different.
#pragma once

#include <clang/Basic/SourceLocation.h>

#include <map>
#include <set>
#include <string>

#include "bangcc/Frontend/program.h"
#include "bangcc/Frontend/reading.h"

namespace bangcc {

// The text to read instead of each file.
using Overrides = std::map<std::string, std::string>;

class HostView {
 public:
  HostView(Reading forDevice, Reading forHost);

  // Gives the bodies of host functions the host's macros. Empty if no host code in use needs that.
  Overrides withHostMacros(const Program& program) const;
  // Reports the host code that differs. The program can be either side's.
  void check(const Program& program) const;
  // Whether only a parse for the host can tell what some of its tokens are.
  bool hasOwnDeclarations(const Program& forDevice) const;

 private:
  struct Difference {
    const clang::NamedDecl* declaration;
    clang::SourceLocation where;
  };

  std::vector<Difference> differencesInUse(const Program& program) const;
  std::optional<std::pair<std::string, std::string>> macroSwap(Place opening, Place closing) const;

  Reading forDevice_;
  Reading forHost_;
  std::set<Place> differences_;
};

}  // namespace bangcc
