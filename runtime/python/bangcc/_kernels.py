"""The kernels of a .mlu file."""

from __future__ import annotations

import ctypes
import functools
import json
import operator
import os
import shlex
import warnings
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ._build import Builder, CompileWarning
from ._launch import Arguments
from ._parameters import Parameter
from ._reports import deliver

_TASK_TYPES: dict[str, int] = {"block": 1} | {f"union{n}": 4 * n for n in (1, 2, 4, 8, 16)}


class _Overload:
    def __init__(self, signature: dict[str, Any], address: int) -> None:
        self.name: str = signature["name"]
        self.full_name: str = signature["full_name"]
        self.address = address
        self.parameters = [
            Parameter(self.full_name, index, each)
            for index, each in enumerate(signature["parameters"])
        ]

    def __str__(self) -> str:
        listed = ", ".join(
            f"{each.type} {each.name}".replace("* ", "*") for each in self.parameters
        )
        return f"{self.full_name}({listed})"

    def take(self, values: Sequence[object]) -> Arguments:
        if len(values) != len(self.parameters):
            raise TypeError(f"{self} takes {len(self.parameters)} arguments, but got {len(values)}")
        return Arguments(self.parameters, values)


def _dimensions_of(tasks: Any) -> tuple[int, int, int]:  # noqa: ANN401 (any kind of integer)
    sizes = (
        (*tasks, 1, 1)[: max(3, len(tasks))] if isinstance(tasks, (tuple, list)) else (tasks, 1, 1)
    )
    try:
        x, y, z = map(operator.index, sizes)
    except (TypeError, ValueError):
        raise TypeError(f"the tasks must be an integer or (x, y, z), not {tasks!r}") from None
    if (x | y | z) >> 32:
        raise ValueError(f"the tasks must be from 1 to 2**32 - 1, not {tasks!r}")
    return x, y, z


class Kernel:
    """`kernel[tasks, "union1"](arguments)` runs it and waits. The default type is "block"."""

    __module__ = "bangcc"
    __iter__ = None

    def __init__(self, overloads: list[_Overload]) -> None:
        self._overloads = overloads

    def __repr__(self) -> str:
        return f"<kernel {'; '.join(map(str, self._overloads))}>"

    def __call__(self, *values: object) -> None:
        name = self._overloads[0].name
        raise TypeError(f'say how many tasks to launch, as in {name}[4, "union1"](...)')

    def __getitem__(self, shape: object) -> Callable[..., None]:
        name = "block"
        if isinstance(shape, tuple) and len(shape) == 2 and isinstance(shape[1], str):
            shape, name = shape
        task_type = _TASK_TYPES.get(name.lower())
        if task_type is None:
            raise ValueError(f"the task type is {name!r}; choose from {', '.join(_TASK_TYPES)}")
        return functools.partial(self._launch, _dimensions_of(shape), task_type)

    def dtype(self, parameter: str) -> np.dtype[Any]:
        """The dtype that a parameter takes, which is of most use for an array of structs."""
        dtypes = {p.dtype for o in self._overloads for p in o.parameters if p.name == parameter}
        if len(dtypes) != 1 or (dtype := dtypes.pop()) is None:
            raise ValueError(f"{self} has no one dtype for '{parameter}'")
        return dtype

    def _launch(self, dim: tuple[int, int, int], task_type: int, *values: object) -> None:
        overload, arguments = self._choose(values)
        reports = arguments.run(overload.address, dim, task_type)
        try:
            arguments.copy_back()
        finally:
            if reports is not None:
                deliver(reports, stacklevel=2)

    def _choose(self, values: Sequence[object]) -> tuple[_Overload, Arguments]:
        if len(self._overloads) == 1:
            return self._overloads[0], self._overloads[0].take(values)
        matches, reasons = [], []
        for overload in self._overloads:
            try:
                matches.append((overload, overload.take(values)))
            except (TypeError, OverflowError) as error:
                reasons.append(str(error))
        if len(matches) == 1:
            return matches[0]
        if not matches:
            raise TypeError(
                "\n  ".join(["no kernel of this name takes these arguments:", *reasons])
            )
        heading = f"several kernels fit; name one, as in kernels[{matches[0][0].full_name!r}]:"
        raise TypeError("\n  ".join([heading, *(str(overload) for overload, _ in matches)]))


class Kernels:
    """Has each kernel as an attribute. `kernels["space::scale<float, 4>"]` names one in full."""

    __module__ = "bangcc"
    __iter__ = None

    def __init__(self, library: ctypes.CDLL) -> None:
        text = ctypes.string_at(ctypes.addressof(ctypes.c_char.in_dll(library, "bangccSignatures")))
        signatures = json.loads(text)
        addresses = (ctypes.c_size_t * len(signatures)).in_dll(library, "bangccKernels")
        self.__overloads = list(map(_Overload, signatures, addresses))
        for name in {overload.name for overload in self.__overloads}:
            setattr(self, name, Kernel([each for each in self.__overloads if each.name == name]))

    def __repr__(self) -> str:
        return f"<kernels {'; '.join(map(str, self.__overloads))}>"

    def __getitem__(self, name: str) -> Kernel:
        wanted = name.replace(" ", "")
        for spell in (str, operator.attrgetter("full_name"), operator.attrgetter("name")):
            if found := [o for o in self.__overloads if spell(o).replace(" ", "") == wanted]:
                return Kernel(found)
        raise KeyError(self.__missing(name))

    def __getattr__(self, name: str) -> Kernel:
        raise AttributeError(name if name.startswith("_Kernels") else self.__missing(name))

    def __missing(self, name: str) -> str:
        names = ", ".join(overload.full_name for overload in self.__overloads) or "none"
        return f"there is no kernel {name}; the file has: {names} (a template needs an instance)"


def load(
    path: str | os.PathLike[str],
    *,
    arch: str | None = None,
    defines: Mapping[str, object] | None = None,
    flags: str | Sequence[str] = (),
) -> Kernels:
    """Compiles a .mlu file, unless that was done before, and returns its kernels.

    `arch` is a chip, such as "mtp_372". `defines` gives macros their values, where None is no
    value. `flags` are more options for bangcc, such as "-fsanitize=bang".
    """
    options = shlex.split(flags) if isinstance(flags, str) else [os.fspath(each) for each in flags]
    compiling = ["--export-kernels", *([f"--bang-mlu-arch={arch}"] if arch else []), *options]
    for name, value in (defines or {}).items():
        spelled = int(value) if isinstance(value, bool) else value
        compiling.append(f"-D{name}" if value is None else f"-D{name}={spelled}")
    source = Path(path).absolute()
    if source.suffix != ".mlu":
        raise ValueError(f"{source} is not a .mlu file")
    # Only flags can have relative paths.
    builder = Builder(Path.cwd() if options else source.parent)
    library = builder.library("kernels.so", [(source, compiling)], [*options, "-Wl,-z,defs"])
    if library.messages:
        warnings.warn(library.messages.rstrip(), CompileWarning, stacklevel=2)
    return Kernels(ctypes.CDLL(str(library.path)))
