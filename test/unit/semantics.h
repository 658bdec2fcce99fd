// What the manual says that each elementwise name computes. It looks only at the name.
#pragma once

#include <gtest/gtest.h>

#include <string>
#include <string_view>

#include "numbers.h"

namespace oracle {

class Semantics {
 public:
  // The name may have the prefixes and suffixes of any form.
  Semantics(std::string_view name, ElementType type, int arch);

  Number of(Number a, Number b) const;
  // Allows a transcendental function its last places.
  testing::AssertionResult gives(Number actual, Number a, Number b) const;

 private:
  Number ofFloats(Number a, Number b) const;
  Number ofIntegers(__int128 a, __int128 b) const;

  std::string name_;
  ElementType type_;
  bool saturates_;
};

}  // namespace oracle
