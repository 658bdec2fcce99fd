// Memory that code which is not instrumented may write counts as defined.
#include <cstring>

#include "ops/scalar_code.h"

namespace bangcc {
namespace {

void markDefined(Core& core, const Region& region, std::byte* begin, std::size_t size) {
  const Operand operand = operandOf({begin, begin + size}, region);
  if (isInPlace(operand, &region))
    core.executor().notify(&Observer::unpoison, region, operand.hull());
}

// The object's type is not known here, so any word of it may be a pointer, as for a conservative
// garbage collector.
void markBuffersBehind(Core& core, const std::byte* object, std::size_t size, unsigned depth) {
  constexpr std::size_t assumedObjectSize = 512;
  for (std::size_t at = 0; at + sizeof(void*) <= size; at += sizeof(void*)) {
    const std::byte* last = object + at + sizeof(void*) - 1;
    if (!core.isOnStack(object + at) || !core.isOnStack(last)) {
      const Region* holder = core.memory().find(object + at);
      if (holder == nullptr || holder->freed || object < holder->begin ||
          last >= holder->begin + holder->size)
        return;
    }
    std::byte* pointer = nullptr;
    std::memcpy(static_cast<void*>(&pointer), object + at, sizeof pointer);
    if (const Region* region = core.isOnStack(pointer) ? nullptr : core.memory().find(pointer))
      markDefined(core, *region, region->begin, region->size);
    if (depth > 1) markBuffersBehind(core, pointer, assumedObjectSize, depth - 1);
  }
}

}  // namespace

void noteEscape(const volatile void* address, std::size_t size) noexcept {
  Core* core = sanitizedCore();
  const Region* region = core == nullptr || core->isOnStack(plain(address))
                             ? nullptr
                             : core->memory().find(plain(address));
  if (region == nullptr) return;
  const std::size_t rest =
      std::max<std::ptrdiff_t>(1, region->begin + region->size - plain(address));
  markDefined(*core, *region, plain(address), size == 0 ? rest : std::min(size, rest));
}

void noteEscapeThrough(const volatile void* object, std::size_t size, unsigned depth) noexcept {
  if (Core* core = sanitizedCore()) markBuffersBehind(*core, plain(object), size, depth);
}

}  // namespace bangcc
