// The intrinsics as the tests see them. Each notes its calls, and a run fails if one had none.
#pragma once

#include <span>
#include <string_view>
#include <typeinfo>
#include <vector>

#include <bang.h>
#include <bangcc/chips.h>

namespace harness {

void noteCall(const char* name);

template <class Family>
struct Tested {
  Family family;

  std::string_view name() const { return family.descriptor.name; }
  template <class... Arguments>
  auto operator()(Arguments... arguments) const {
    noteCall(family.descriptor.name);
    return family(arguments...);
  }
  // For an overload that writes to its first argument.
  template <class T, class... Arguments>
  void operator()(bangcc::VectorRegister<T>& dst, Arguments... arguments) const {
    noteCall(family.descriptor.name);
    family(dst, arguments...);
  }
};

struct Entry {
  const char* name;
  const std::type_info* type;
  const void* tested;  // of that type
};
std::span<const Entry> table();

template <class Family>
std::vector<Tested<Family>> intrinsicsOf() {
  std::vector<Tested<Family>> intrinsics;
  for (const Entry& entry : table()) {
    if (*entry.type == typeid(Tested<Family>))
      intrinsics.push_back(*static_cast<const Tested<Family>*>(entry.tested));
  }
  return intrinsics;
}

// One chip of each generation.
constexpr int archs[] = {270, 372, 592};

// Calls body(intrinsic, arch, T()) for each intrinsic of the family, chip, and listed type that the
// intrinsic has.
template <class Family, class... Types, class Body>
void forIntrinsics(Body body) {
  for (const Tested<Family>& intrinsic : intrinsicsOf<Family>()) {
    for (const int arch : archs) {
      const bangcc::TypeSet types = intrinsic.family.descriptor.types.on(arch);
      (((types & bangcc::only(bangcc::elementType<Types>())) != 0 ? body(intrinsic, arch, Types())
                                                                  : void()),
       ...);
    }
  }
}

}  // namespace harness

#define FLOAT_TYPES half, float, bfloat16_t
#define NARROW_TYPES std::int8_t, std::uint8_t, std::int16_t, std::uint16_t
#define INTEGER_TYPES NARROW_TYPES, std::int32_t, std::uint32_t
#define ALL_TYPES FLOAT_TYPES, INTEGER_TYPES
#define LONG_TYPES std::int64_t, std::uint64_t

namespace bangcc::table {
#define BANGCC_DESCRIPTOR(name, isAsync, semantics, on2xx, on3xx, on5xx, basis, ...) \
  constexpr harness::Tested<__VA_ARGS__> name = {                                    \
      {{#name, isAsync, semantics, {on2xx, on3xx, on5xx}}}};
#include <bangcc/intrinsics.def>
}  // namespace bangcc::table
