// The calls that the translator puts into device code.
#include <fmt/format.h>

#include <cstring>

#include "bangcc/kernel.h"
#include "bangcc/on_chip.h"
#include "scheduler/core.h"

namespace bangcc {

void* addressOf(const Variable& variable) noexcept {
  Core& core = Core::current({variable.name, variable.site, 0});
  if (std::byte* address = core.memory().addressOf(variable)) return address;
  core.fail({Check::Capacity, variable.site,
             fmt::format("there is no room for the {} bytes of '{}' in {}", variable.size,
                         variable.name, nameOf(variable.space))});
  core.stop();
}

void initialise(const Variable& variable, const volatile void* value) {
  std::memcpy(addressOf(variable), const_cast<const void*>(value), variable.size);
}

void poll() {
  if (Core* core = Core::current()) core->poll();
}

void returning(Site site) { Core::current()->returnAt(site); }

}  // namespace bangcc
