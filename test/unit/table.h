// The intrinsics as the tests see them. Each notes its calls, and a run fails if one had none.
#pragma once

#include <span>
#include <string_view>
#include <typeinfo>
#include <vector>

#include <bang.h>

namespace harness {

void noteCall(const char* name);

template <class Family>
struct Tested {
  Family family;

  std::string_view name() const { return family.row.name; }
  template <class... Arguments>
  auto operator()(Arguments... arguments) const {
    noteCall(family.row.name);
    return family(arguments...);
  }
  // For an overload that writes to its first argument.
  template <class T, class... Arguments>
  void operator()(bangcc::VectorRegister<T>& dst, Arguments... arguments) const {
    noteCall(family.row.name);
    family(dst, arguments...);
  }
};

struct Entry {
  bangcc::Row row;
  const std::type_info* family;
};
std::span<const Entry> table();

template <class Family>
std::vector<Tested<Family>> rowsOf() {
  std::vector<Tested<Family>> rows;
  for (const Entry& entry : table()) {
    if (*entry.family == typeid(Family)) rows.push_back({{entry.row}});
  }
  return rows;
}

// One chip of each generation.
constexpr int archs[] = {270, 372, 592};

// Calls body(row, arch, T()) for each row of the family, chip, and listed type that the row has.
template <class Family, class... Types, class Body>
void forRows(Body body) {
  for (const Tested<Family>& row : rowsOf<Family>()) {
    for (const int arch : archs) {
      const bangcc::TypeSet types = row.family.row.typesOn(arch);
      (((types & bangcc::only(bangcc::elementType<Types>())) != 0 ? body(row, arch, Types())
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
#define BANGCC_ROW(name, op, on2xx, on3xx, on5xx, basis, ...) \
  constexpr harness::Tested<__VA_ARGS__> name = {             \
      {{#name, static_cast<int>(op), on2xx, on3xx, on5xx}}};
#include <bangcc/intrinsics.def>
}  // namespace bangcc::table
