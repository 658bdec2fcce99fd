// What the manual says that each elementwise name computes. It looks only at the name.
#pragma once

#include <gtest/gtest.h>

#include <string>
#include <string_view>

#include "numbers.h"

namespace oracle {

class Meaning {
 public:
  // The name may have the prefixes and suffixes of any form.
  Meaning(std::string_view name, ElementType type, int arch);

  Real of(Real a, Real b) const;
  // Allows a transcendental function its last places.
  testing::AssertionResult gives(Real actual, Real a, Real b) const;

 private:
  Real ofFloats(Real a, Real b) const;
  Real ofIntegers(__int128 a, __int128 b) const;

  std::string name_;
  ElementType type_;
  bool saturates_;
};

}  // namespace oracle
