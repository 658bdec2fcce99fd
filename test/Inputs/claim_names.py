"""Writes source that claims the names in bangcc's headers, as macros or as overloads."""

import re
import subprocess
import sys
from pathlib import Path

KEYWORDS: str = """
alignas alignof and auto bool break case catch char class const constexpr continue decltype default
defined delete do double else enum explicit extern false float for friend if inline int long
mutable namespace new noexcept not nullptr operator or private protected public return short signed
sizeof static static_assert static_cast const_cast reinterpret_cast struct switch template this
thread_local throw true try typedef typename union unsigned using virtual void volatile while xor
"""


def words(text: str) -> set[str]:
    return set(re.findall(r"\b[A-Za-z]\w*", text))


def macros(include: Path, program: Path) -> None:
    headers = "\n".join(path.read_text() for path in include.glob("bangcc/**/*.h"))
    spared = words(program.read_text()) | words(KEYWORDS) | {"NDEBUG"}
    for word in sorted(words(headers) - spared):
        if not word.lower().startswith("bangcc"):
            print(f"#undef {word}\n#define {word} @")


def overloads(include: Path) -> None:
    row = "BANGCC_DESCRIPTOR(name, isAsync, op, a, b, c, basis, ...)=intrinsic name __VA_ARGS__;"
    table = subprocess.run(
        ["g++", "-E", "-P", "-x", "c++", f"-D{row}", include / "bangcc/intrinsics.def"],
        check=True,
        capture_output=True,
        text=True,
    ).stdout
    by_family = {family: name for name, family in re.findall(r"intrinsic (\w+) (\w+)", table)}
    assert len(by_family) > 50, table
    print("struct Own {};")
    for name in by_family.values():
        print(f"__mlu_func__ void {name}(Own) {{}}")
    print("__mlu_entry__ void kernel() {")
    for name in by_family.values():
        print(f"  {name}(Own());")
    print("}")


if __name__ == "__main__":
    {"macros": macros, "overloads": overloads}[sys.argv[1]](*map(Path, sys.argv[2:]))
