"""One launch on host arrays, through bangccRunOnHostArrays of bangcc/bindings.h."""

from __future__ import annotations

import ctypes
import os
import struct
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._build import RUNTIME
from ._parameters import Parameter, name_of

_runtime = ctypes.CDLL(str(RUNTIME))
if os.environ.get("BANGCC_WERROR") == "1":
    # A library that is loaded this late cannot replace the C library's.
    os._exit = _runtime._exit
_run = _runtime.bangccRunOnHostArrays
_run.argtypes = [ctypes.c_char_p] * 4
_run.restype = ctypes.c_char_p
_LAUNCH = struct.Struct("PIIIiN")
_ARRAY = struct.Struct("NNN")
_POINTER = struct.Struct("P")


def _has_repeats(array: NDArray[Any]) -> bool:
    """Whether elements may share their bytes, as after broadcasting."""
    reach = array.itemsize
    for stride, length in sorted(zip(map(abs, array.strides), array.shape)):
        if length > 1 and stride < reach:
            return True
        reach += stride * (length - 1)
    return False


def _is_same_view(a: NDArray[Any], b: NDArray[Any]) -> bool:
    return a.__array_interface__ == b.__array_interface__


def _convert(parameter: Parameter, value: object) -> bytes | NDArray[Any]:
    if not parameter.is_pointer:
        return parameter.bytes_of(value)
    return _POINTER.pack(0) if value is None else parameter.array_of(value)


class Arguments:
    """The arguments of one launch. Making it raises TypeError if they do not suit the kernel."""

    def __init__(self, parameters: Sequence[Parameter], values: Sequence[object]) -> None:
        self._packed = b""
        self._arrays: list[tuple[Parameter, NDArray[Any]]] = []
        self._copies: list[tuple[Parameter, NDArray[Any], NDArray[Any]]] = []
        self._descriptions = b""
        self._labels = ""
        # Every type is checked before an array is copied, since another overload may be meant.
        converted = list(map(_convert, parameters, values))
        for index, (parameter, value) in enumerate(zip(parameters, converted)):
            self._packed += bytes(-len(self._packed) % parameter.alignment)
            if isinstance(value, bytes):
                self._packed += value
            else:
                self._add_array(index, parameter, value)

    def _add_array(self, index: int, parameter: Parameter, array: NDArray[Any]) -> None:
        self._arrays.append((parameter, array))
        flags = array.flags
        if not flags.c_contiguous or not (parameter.is_const or flags.writeable):
            copy = next((c for _, a, c in self._copies if _is_same_view(a, array)), None)
            self._copies.append((parameter, array, array.copy("C") if copy is None else copy))
            array = self._copies[-1][2]
        self._packed += _POINTER.pack(array.ctypes.data)
        self._descriptions += _ARRAY.pack(index, array.nbytes, not parameter.is_const)
        dtype = name_of(array.dtype) if parameter.takes_any_dtype else parameter.dtype_name
        self._labels += f"'{parameter.name}' ({dtype}, shape {array.shape})\0"

    def run(self, kernel: int, dim: tuple[int, int, int], task_type: int) -> bytes | None:
        """Returns the reports."""
        for parameter, array, _ in self._copies:
            self._check_sharing(parameter, array)
        launch = _LAUNCH.pack(kernel, *dim, task_type, len(self._arrays))
        reports: bytes | None = _run(
            launch, self._descriptions, self._packed, self._labels.encode()
        )
        return reports

    def _check_sharing(self, parameter: Parameter, array: NDArray[Any]) -> None:
        for other, its_array in self._arrays:
            if parameter.is_const and other.is_const or _is_same_view(array, its_array):
                continue
            if np.shares_memory(array, its_array):
                raise ValueError(
                    f"arguments '{parameter.name}' and '{other.name}' overlap, and the first is "
                    "not contiguous or not writeable; pass a copy of one"
                )

    def copy_back(self) -> None:
        for parameter, array, copy in self._copies:
            if parameter.is_const:
                continue
            if array.flags.writeable and not _has_repeats(array):
                array[...] = copy
            elif array.tobytes() != copy.tobytes():
                raise ValueError(
                    f"the kernel wrote to argument '{parameter.name}', which is read-only or "
                    "broadcast; pass a copy"
                )
