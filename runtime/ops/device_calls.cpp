// The calls that the translator puts into device code.
#include <fmt/format.h>

#include "bangcc/kernel.h"
#include "bangcc/on_chip.h"
#include "exec/core.h"

namespace bangcc {

void* addressOf(const Variable& variable) noexcept {
  Core& core = Core::current({variable.name, variable.site, false});
  try {
    if (std::byte* address = core.executor().addressOf(variable)) return address;
    core.fail({Check::Capacity, variable.site,
               fmt::format("there is no room for the {} bytes of '{}' in {}", variable.size,
                           variable.name, nameOf(variable.space))});
  } catch (...) {
    core.failWithException();
  }
  core.stop();
}

void initialise(const Variable& variable, const volatile void* value) noexcept {
  checkScalar(addressOf(variable), const_cast<const void*>(value),
              {static_cast<std::uint32_t>(variable.size), scalarWrites | scalarMayHaveGaps, 0},
              nullptr, variable.site);
}

void* prepareToConstruct(const Variable& variable) noexcept {
  void* address = addressOf(variable);
  noteEscape(address, variable.size);
  return address;
}

void poll(Site site) {
  Core* core = Core::current();
  if (core == nullptr) return;
  core->noteCall({"a volatile access", site, false});
  core->poll();
}

void returning(Site site) { Core::current()->returnAt(site); }

}  // namespace bangcc
