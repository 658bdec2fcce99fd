#pragma once

#include <cstddef>

#include "bangcc/operations.h"

namespace bangcc::compute {

struct BinaryForm {
  BinaryOp op;
  ElementType type;
  bool saturates;
  bool secondIsScalar;
};

void binary(BinaryForm form, void* dst, const void* a, const void* b, std::size_t count);

}  // namespace bangcc::compute
