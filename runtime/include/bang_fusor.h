// A chain of elementwise operations, done as one when the expression ends:
//   bang::experimental::fusor<float>(dst, src, count).mul(x).sqrt().add(y);
#ifndef BANGCC_BANG_FUSOR_H
#define BANGCC_BANG_FUSOR_H

#include "bang.h"

namespace bang {
namespace experimental {

template <class BangccElement>
using fusor = BangccFusor<BangccElement>;

}  // namespace experimental
}  // namespace bang

#endif
