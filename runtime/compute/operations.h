// compute/ is arithmetic on plain pointers, with Highway. It checks nothing.
//
// This says which types each operation of element_ops.def is defined on.
#pragma once

#include <cstddef>
#include <iterator>

#include "bangcc/families/elementwise.h"

namespace bangcc::compute {

enum class Domain : std::uint8_t { Any, Float, Integer, Bits, Wide };

constexpr Domain domains[] = {
#define BANGCC_OP(name, domain, semantics) Domain::domain,
#include "bangcc/element_ops.def"
};

constexpr std::size_t opCount = std::size(domains);

constexpr Domain domainOf(Op op) { return domains[static_cast<std::size_t>(op)]; }

constexpr TypeSet typesOf(Op op) {
  constexpr TypeSet reals = floats | bf16;
  // Each loop costs build time, and no other operation has a call on 64 bits.
  if (op == Op::Add || op == Op::Sub || op == Op::Mul || op == Op::Div || op == Op::Rem)
    return reals | ints | i64;
  switch (domainOf(op)) {
    case Domain::Any:
    case Domain::Bits: return reals | ints;
    case Domain::Integer: return ints;
    case Domain::Float:
    case Domain::Wide: return reals;
  }
  __builtin_unreachable();
}

}  // namespace bangcc::compute
