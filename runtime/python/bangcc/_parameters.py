"""A kernel's parameters, as lib/Translate/kernel_table.cpp describes them, and their arguments."""

from __future__ import annotations

import numbers
import operator
import struct
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

# NumPy has no such type, so this stands for its bits.
BFLOAT16: np.dtype[Any] = np.dtype([("bfloat16", "u2")])


def _dtype_of(layout: str | dict[str, Any]) -> np.dtype[Any]:
    if isinstance(layout, str):
        return BFLOAT16 if layout == "bfloat16" else np.dtype(layout)
    if "element" in layout:
        return np.dtype((_dtype_of(layout["element"]), (layout["count"],)))
    fields = layout["fields"]
    return np.dtype(
        {
            "names": [field["name"] for field in fields],
            "formats": [_dtype_of(field["layout"]) for field in fields],
            "offsets": [field["offset"] for field in fields],
            "itemsize": layout["size"],
        }
    )


def name_of(dtype: np.dtype[Any]) -> str:
    return "bfloat16" if dtype == BFLOAT16 else str(dtype)


def _bfloat16_bits(value: float) -> bytes:
    (bits,) = struct.unpack("I", struct.pack("f", value))
    rounded = bits | 0x400000 if value != value else bits + 0x7FFF + (bits >> 16 & 1)
    return struct.pack("H", rounded >> 16)


class Parameter:
    def __init__(self, kernel: str, index: int, description: dict[str, Any]) -> None:
        self.name: str = description["name"] or str(index + 1)
        self.type: str = description["type"]
        self.alignment: int = description["alignment"]
        self.is_pointer: bool = description["is_pointer"]
        self.is_const: bool = description["is_const"]
        layout = description["layout"]
        self.takes_any_dtype = layout == "void" or self.type in ("char *", "const char *")
        self.dtype = None if layout in (None, "void") else _dtype_of(layout)
        self.dtype_name = "" if self.dtype is None else name_of(self.dtype)
        self._subject = f"argument '{self.name}' of {kernel}"

    def _reject(self, wanted: str, given: str) -> TypeError:
        return TypeError(f"{self._subject} is {self.type}, so it needs {wanted}, but got {given}")

    def _unsupported(self) -> TypeError:
        return TypeError(f"{self._subject} is {self.type}, which has no NumPy type")

    def array_of(self, value: object) -> NDArray[Any]:
        """A view of an array or a tensor."""
        array = value if isinstance(value, np.ndarray) else self._view_of_tensor(value)
        if self.takes_any_dtype:
            if array.dtype.hasobject:
                raise self._reject("an array of numbers", "one of Python objects")
        elif self.dtype is None:
            raise self._unsupported()
        elif array.dtype != self.dtype:
            if self.dtype is not BFLOAT16 or array.dtype.name != "bfloat16":
                raise self._reject(f"dtype {self.dtype_name}", name_of(array.dtype))
        return array

    def _view_of_tensor(self, value: Any) -> NDArray[Any]:  # noqa: ANN401 (PyTorch is optional)
        torch = sys.modules.get("torch")
        if torch is None or not isinstance(value, torch.Tensor):
            raise self._reject("an array, a tensor or None", type(value).__name__)
        if not value.is_cpu:
            raise self._reject("a tensor on the CPU", f"one on {value.device}")
        tensor = value.detach() if value.requires_grad else value
        array: NDArray[Any]
        if tensor.dtype is torch.bfloat16:
            array = tensor.view(torch.int16).numpy().view(BFLOAT16)
        else:
            array = tensor.numpy()
        return array

    def bytes_of(self, value: Any) -> bytes:  # noqa: ANN401 (any kind of number)
        """An argument that is passed by value."""
        dtype = self.dtype
        if dtype is None:
            raise self._unsupported()
        kind = dtype.kind
        if kind == "V" and dtype is not BFLOAT16:
            return self._bytes_of_struct(value, dtype)
        if type(value) not in (int, float) and getattr(value, "ndim", None) == 0:
            value = value.item()
        try:
            if kind in "iu":
                return operator.index(value).to_bytes(dtype.itemsize, "little", signed=kind == "i")
            if kind == "b":
                return struct.pack("?", operator.index(value))
            if type(value) is not float and not isinstance(value, numbers.Real):
                raise TypeError
            if kind == "V":
                return _bfloat16_bits(float(value))
            return struct.pack("=" + dtype.char, value)
        except TypeError:
            wanted = "an integer" if kind in "iub" else "a number"
            raise self._reject(wanted, type(value).__name__) from None
        except OverflowError:
            raise OverflowError(
                f"{self._subject} is {self.type}, which cannot hold {value}"
            ) from None

    def _bytes_of_struct(self, value: object, dtype: np.dtype[Any]) -> bytes:
        if isinstance(value, np.void) and value.dtype == dtype:
            return value.tobytes()
        if not isinstance(value, tuple) or len(value) != len(dtype.names or ()):
            raise self._reject(f"a tuple of {dtype.names}", repr(value))
        record = np.zeros((), dtype)
        for name, member in zip(dtype.names or (), value):
            field = record[name]
            if field.dtype == BFLOAT16:
                bits = b"".join(_bfloat16_bits(each) for each in np.ravel(member))
                member = np.frombuffer(bits, BFLOAT16).reshape(np.shape(member))
            elif field.dtype.kind in "iu" and np.asarray(member).dtype.kind not in "iub":
                raise self._reject(f"an integer for '{name}'", repr(member))
            field[...] = member
        return record.tobytes()
