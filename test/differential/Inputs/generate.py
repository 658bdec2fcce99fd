"""Prints a program of random kernels for a seed. See prelude.mluh for what they build on."""

import random
import sys
from collections.abc import Callable
from dataclasses import dataclass

FLOAT16: tuple[str, ...] = ("half", "bfloat16_t")
MACROS: tuple[str, ...] = ("Launch", "type", "poll", "site", "Variable", "size", "name", "Frame")
# No value grows past this, so that every conversion is defined.
LIMIT: float = 2000
LENGTH: int = 32


@dataclass
class Value:
    text: str
    bound: float


@dataclass
class Place(Value):
    type: str
    is_bit_field: bool = False


class Kernel:
    def __init__(self, name: str, rng: random.Random) -> None:
        self.name = name
        self.rng = rng
        # Plain C++ cannot mix the two 16-bit types.
        self.narrow = rng.choice(FLOAT16)
        self.types = [self.narrow, self.narrow, "float", "double", "int", "short", "long"]
        self.places: list[Place] = []
        self.outside: list[str] = []
        self.lines: list[str] = []
        self.results = 0

    def fresh(self) -> str:
        return f"v{len(self.lines)}"

    def record(self, text: str) -> None:
        self.lines.append(f"out[{self.results}] = {text};")
        self.results += 1

    def leaf(self) -> Value:
        if self.places and self.rng.random() < 0.75:
            place = self.rng.choice(self.places)
            return Value(f"+{place.text}" if place.is_bit_field else place.text, place.bound)
        number = f"{self.rng.uniform(0.1, 9):.3f}"
        kinds = [number, f"{number}f", f"{self.narrow}({number})", str(self.rng.randint(1, 9))]
        return Value(self.rng.choice([*kinds, "taskId", self.rng.choice(MACROS)]), 9)

    def combine(self, a: Value, b: Value) -> Value:
        test = f"{self.leaf().text} {self.rng.choice(['<', '>=', '!='])} {self.leaf().text}"
        kind = self.rng.choice(self.types)
        larger = max(a.bound, b.bound)
        x, y = f"({a.text})", f"({b.text})"
        text, bound = self.rng.choice(
            [
                (f"{x} + {y}", a.bound + b.bound),
                (f"{x} - {y}", a.bound + b.bound),
                (f"{x} * {y}", a.bound * b.bound),
                (f"{x} / {kind}(3)", a.bound),
                (f"-{x}", a.bound),
                (f"static_cast<{kind}>{x}", a.bound),
                (f"{test} ? {x} : {y}", larger),
                (f"choose({test}, {x}, {y})", larger),
                (f"add({x}, {y})", a.bound + b.bound),
                (f"{kind}(std::max<double>(+{x}, +{y}))", larger),
                (f"{kind}(std::min<float>(+{x}, +{y}))", larger),
                (f"std::fmax({self.narrow}{x}, double{y})", larger),
                (f"pow({self.narrow}{x}, 2.0)", a.bound**2),
                (f"[&](auto first) {{ return first + {y}; }}{x}", a.bound + b.bound),
                (f"__bang_add(Box<{kind}>({x}), Box<{kind}>({y}))", a.bound + b.bound),
            ]
        )
        return Value(text, max(bound, 1))

    def value(self, depth: int = 2) -> Value:
        if depth == 0:
            return self.leaf()
        while True:
            result = self.combine(self.value(depth - 1), self.value(self.rng.randrange(depth)))
            if result.bound <= LIMIT:
                return result

    def assign(self, text: str, kind: str, is_bit_field: bool = False) -> None:
        value = self.value(1)
        self.lines.append(f"{text} = {value.text};")
        self.places.append(Place(text, value.bound, kind, is_bit_field))

    def scalar(self) -> None:
        name, kind = self.fresh(), self.rng.choice(self.types)
        qualifier = self.rng.choice(["", "volatile ", "__nram__ ", "__nram__ volatile "])
        self.lines.append(f"{qualifier}{kind} {name};")
        self.assign(name, kind)

    def array(self) -> None:
        name, kind, value = self.fresh(), self.rng.choice(self.types), self.value(1)
        self.lines.append(f"__nram__ {kind} {name}[{LENGTH}];")
        element = f"{kind}({value.text})"
        self.lines.append(
            self.rng.choice(
                [
                    f"for (auto& each : {name}) each = {element};",
                    f"std::fill(std::begin({name}), std::end({name}), {element});",
                    f"std::fill_n(std::rbegin({name}), std::size_t{{{LENGTH}}}, {element});",
                    f"for (int i = 0; i < {LENGTH}; ++i) new ({name} + i) {kind}({element});",
                ]
            )
        )
        bound = value.bound
        if kind in ("half", "float") and 2 * bound <= LIMIT:
            self.lines.append(f"__bang_add({name}, {name}, {name}, {LENGTH});")
            bound *= 2
        self.places.append(Place(f"{name}[{self.rng.randrange(LENGTH)}]", bound, kind))

    def struct(self) -> None:
        name = self.fresh()
        tag = f"{self.name}_{name}"
        fields = [(self.rng.choice([*self.types, "char"]), f"f{i}") for i in range(4)]
        packed = self.rng.choice(["", "__attribute__((packed)) "])
        spelled = [f"{kind} {field};" for kind, field in fields]
        self.outside.append(f"struct {packed}{tag}_base {{ {' '.join(spelled[:3])} }};")
        self.outside.append(f"struct {tag} : {tag}_base {{ {spelled[3]} }};")
        self.lines.append(f"{self.rng.choice(['', '__nram__ '])}{tag} {name};")
        self.record(f"sizeof {name} + 100 * alignof({tag}) + 10000 * sizeof({tag}_base)")
        self.record(f"(char*)&{name}.f3 - (char*)&{name}")
        # No reference binds to a packed field, so those are only read by value.
        for kind, field in fields[3 if packed else 0 :]:
            if kind != "char":
                self.assign(f"{name}.{field}", kind)

    def job(self) -> None:
        name = self.fresh()
        self.lines.append(f"__nram__ Job {name};")
        self.assign(f"{name}.taskId", "int")
        self.assign(f"{name}.bits", "int", True)
        self.assign(f"{name}.other", "short", True)
        self.assign("fileScope[0]", "float")
        self.places.pop()
        self.lines.append(f"fileScope[{LENGTH - 1}] = {name}.scale;")
        self.record(f"{name}.first() + {name}.last()")

    def update(self) -> None:
        place, value = self.rng.choice(self.places), self.value(1)
        statement, bound = self.rng.choice(
            [
                (f"{place.text} += {value.text}", place.bound + value.bound),
                (f"{place.text} -= {value.text}", place.bound + value.bound),
                (f"{place.text} *= {value.text}", place.bound * value.bound),
                (f"{place.text} /= {self.narrow}(1.5)", place.bound),
                (f"{place.text} = {value.text}", value.bound),
                (f"{place.text}++", place.bound + 1),
                (f"--{place.text}", place.bound + 1),
            ]
        )
        if bound <= LIMIT:
            self.lines.append(f"{statement};")
            place.bound = max(bound, place.bound)
            self.record(place.text)

    def observe(self) -> None:
        name, value = self.fresh(), self.value()
        self.lines.append(f"auto {name} = {value.text};")
        self.record(name)
        self.record(f"typeNumber<decltype({name})>()")

    def copy(self) -> None:
        name, place = self.fresh(), self.rng.choice(self.places)
        if place.is_bit_field or "[" in place.text:
            self.lines.append(
                f"auto [{name}, {name}_n] = std::pair({place.text} * 1, __COUNTER__);"
            )
            self.record(f"{name}_n")
        else:
            self.lines.append(f"decltype(auto) {name} = {place.text};")
        self.lines.append(f"{name} = 5;")
        self.record(place.text)

    def braces(self) -> None:
        name, kind = self.fresh(), self.rng.choice(self.types)
        self.lines.append(f"{kind} {name}[2] = {{{self.value(1).text}, taskId}};")
        self.record(f"double({name}[0]) + double({name}[1])")

    def text(self, statements: int) -> str:
        self.scalar()
        kinds: list[Callable[[], None]] = [self.scalar, self.array, self.struct, self.job]
        kinds += [self.copy, self.braces] + [self.update, self.observe] * 3
        for _ in range(statements):
            self.rng.choice(kinds)()
        body = "\n  ".join(["double* out = results + taskId * resultsPerTask;", *self.lines])
        kernel = f"__mlu_entry__ void {self.name}(double* results) {{\n  {body}\n}}"
        return "\n".join([*self.outside, kernel])


def main(seed: int, count: int) -> None:
    rng = random.Random(seed)
    kernels = [Kernel(f"kernel{index}", rng) for index in range(count)]
    print('#include "prelude.mluh"')
    for macro in MACROS:
        print(f"#define {macro} {rng.randint(1, 9)}")
    for kernel in kernels:
        print(kernel.text(16))
    print("int main() {")
    for kernel in kernels:
        print(f'  print("{kernel.name}", {kernel.name}, {kernel.results});')
    print("}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
