#pragma once

#include <boost/core/noncopyable.hpp>
#include <cfenv>

namespace bangcc {

// While it lives, this thread rounds to nearest even, keeps subnormals and traps on nothing. The
// host's own mode comes back afterwards.
class DefaultFloatMode : boost::noncopyable {
 public:
  DefaultFloatMode() : hostTraps_(fegetexcept()) {
    fegetmode(&host_);
    fesetmode(FE_DFL_MODE);
  }
  ~DefaultFloatMode() {
    // The x87 unit would trap later for a flag that is still raised.
    if (hostTraps_ > 0) std::feclearexcept(hostTraps_);
    fesetmode(&host_);
  }

 private:
  int hostTraps_;
  femode_t host_{};
};

}  // namespace bangcc
