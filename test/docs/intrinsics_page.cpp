// Prints docs/intrinsics.md.
#include <bangcc/families/family.h>

#include <algorithm>
#include <iostream>
#include <regex>
#include <string>
#include <vector>

namespace {

using namespace bangcc;

constexpr const char* introduction = R"(# Intrinsics

<!-- Made from runtime/include/bangcc/intrinsics.def: see architecture.md. -->

A kernel that can reach any other intrinsic, type or instruction is a `bang-unsupported` compile
error, which names the first chip that has it. Calls in functions that no kernel uses are ignored.

Each table gives the types by chip generation; `intN` covers signed and unsigned, and "yes" means
that the name or signature fixes them. The basis is the vendor's **manual**, **inferred** from public
kernels, or our **guess**. Counts are in elements unless they say bytes. "Repeats" are those after
the first. [The device](device.md) has the arithmetic, and the scalar functions.

Three rules hold for every call. A count is above zero. On 2xx, a vector starts at a multiple of 64 bytes, and
its length is a multiple of 128. A destination must not [run ahead of](checks/overlap.md) a source that it overlaps.
)";

constexpr const char* assembly = R"(
## Inline assembly

| Instruction | Meaning | Basis |
|---|---|---|
| `sync` | `__sync()` | inferred |
| `barrier.sync` and `barrier.arrive`, `.local` or `.global`, with `id, count` | The counted barriers | inferred |
| `fuse.nram.TYPE [dst], count, [src], .op(x), ...` | Up to eight of `add`, `sub`, `mul`, `and` and the comparisons, on `u32`, `s32`, `f16` or `f32`. `x` is a value or a `[vector]`; on integers `and` is bitwise | inferred |
| `div.scalar.nram.TYPE [dst], [src], value, count` | Division, on `f16` or `f32` | inferred |
| `gather.vector.nram.nram.nram.u32 [dst], [src], [offsets], bytes, count, stride` | `__gather` | inferred |
| `findlast1.gpr.b32 dst, src` | The position of the highest set bit | inferred |
| `index.vvr.f32 dst, start, step` | `__vv_index` | inferred |

## Not implemented

| What | Why |
|---|---|
)";

std::string describe(TypeSet types) {
  if (types == fixed) return "yes";
  constexpr std::pair<TypeSet, const char*> names[] = {
      {f16, "half"}, {f32, "float"}, {bf16, "bfloat16"}, {i4, "int4"},
      {i8, "int8"},  {i16, "int16"}, {i32, "int32"},     {i64, "int64"}};
  std::string text;
  for (const auto& [set, name] : names) {
    if ((types & set) != 0) text += (text.empty() ? "" : ", ") + std::string(name);
  }
  return text.empty() ? "no" : text;
}

std::string columnsOf(const Availability& types, std::string basis) {
  std::string text =
      describe(types.on(220)) + ((types.on2xx & only220) != 0 ? " (MLU220 only)" : "");
  for (const auto& [older, newer] : {std::pair(from2xx, from3xx), std::pair(from3xx, from5xx)}) {
    const TypeSet had = types.on(older);
    const TypeSet added = types.on(newer) & ~had;
    text += " | " + (had == none || had == fixed ? describe(had | added)
                     : added == none             ? "same"
                                                 : "also " + describe(added));
  }
  basis[0] = static_cast<char>(std::tolower(basis[0]));
  return text + " | " + basis;
}

class Page {
 public:
  void section(const std::string& title) {
    paragraph("## " + title);
    section_ = title;
  }

  void paragraph(const std::string& text) {
    endTable();
    std::cout << '\n' << text << '\n';
  }

  // Intrinsics that agree share a line.
  void add(const Descriptor<>& intrinsic, const char* basis) {
    static const std::regex withMode("(.*)_(tz|oz|up|dn|rd|rn|rm)");
    std::cmatch match;
    if (section_ == "Conversions" && std::regex_match(intrinsic.name, match, withMode)) {
      if (match[2] == "tz") lines_[last_].names.insert(lines_[last_].names.size() - 1, "_MODE");
      return;
    }
    const std::string columns = columnsOf(intrinsic.types, basis);
    last_ = std::ranges::find(lines_, columns, &Line::columns) - lines_.begin();
    if (last_ == lines_.size()) lines_.push_back({"", columns});
    lines_[last_].names += std::string(" `") + intrinsic.name + "`";
  }

  void endTable() {
    if (!lines_.empty())
      std::cout << "\n| Names | 2xx | 3xx | 5xx | Basis |\n|---|---|---|---|---|\n";
    for (const Line& line : lines_)
      std::cout << '|' << line.names << " | " << line.columns << " |\n";
    lines_.clear();
  }

 private:
  struct Line {
    std::string names;
    std::string columns;
  };

  std::string section_;
  std::vector<Line> lines_;
  std::size_t last_ = 0;
};

struct Entry {
  enum Kind : std::uint8_t { Section, Form, Intrinsic, Missing };

  Kind kind;
  const char* text;
  Descriptor<> descriptor = {};
};

constexpr Entry entries[] = {
#define BANGCC_SECTION(title) {Entry::Section, title},
#define BANGCC_FORM(text) {Entry::Form, text},
#define BANGCC_RULES(text) {Entry::Form, "Rules: " text},
#define BANGCC_DESCRIPTOR(name, isAsync, semantics, on2xx, on3xx, on5xx, basis, ...) \
  {Entry::Intrinsic, #basis, {#name, isAsync, noSemantics, {on2xx, on3xx, on5xx}}},
#define BANGCC_MISSING(names, reason) {Entry::Missing, "| " names " | " reason " |\n"},
#include <bangcc/intrinsics.def>
};

}  // namespace

int main() {  // NOLINT(bugprone-exception-escape): any exception fails the test
  std::cout << introduction;
  Page page;
  std::string missing;
  for (const Entry& entry : entries) {
    if (entry.kind == Entry::Section) page.section(entry.text);
    if (entry.kind == Entry::Form) page.paragraph(entry.text);
    if (entry.kind == Entry::Intrinsic) page.add(entry.descriptor, entry.text);
    if (entry.kind == Entry::Missing) missing += entry.text;
  }
  page.endTable();
  std::cout << assembly << missing;
}
