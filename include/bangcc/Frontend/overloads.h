// An intrinsic is an object, which a function of the program's cannot overload. So where one has an
// intrinsic's name, the object gives that name up to real functions with the same signatures.
#pragma once

#include <set>
#include <string>

#include "bangcc/Frontend/program.h"

namespace bangcc {

struct Overloads {
  std::set<std::string> names;
  std::string functions;  // C++ that defines them

  // The lines that include bang.h, and what they need before and after.
  std::string around(const std::string& headers) const;
};

// The program may have errors.
Overloads findOverloads(const Program& program);

}  // namespace bangcc
