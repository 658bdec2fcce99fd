// The element types that C++ lacks.
#ifndef BANGCC_NARROW_TYPES_H
#define BANGCC_NARROW_TYPES_H

#include "half.h"
#include "narrow_float.h"

// NOLINTBEGIN(readability-identifier-naming): the vendor's names

// Two signed 4-bit integers; the first is in the low bits.
struct int4x2_t {
  unsigned char value;
};

// NOLINTEND(readability-identifier-naming)

#endif
