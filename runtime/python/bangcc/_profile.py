"""The profile of a part of the run, through bangcc/bindings.h."""

from __future__ import annotations

import ctypes
import json
import os
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from ._build import RUNTIME

_runtime = ctypes.CDLL(str(RUNTIME))
_runtime.bangccBeginProfile.restype = ctypes.c_void_p
_runtime.bangccRenderProfile.restype = ctypes.c_char_p


class Profile:
    """What `profile` has gathered. It can be read once the `with` block is over."""

    __module__ = "bangcc"

    def __init__(self) -> None:
        self._handle = ctypes.c_void_p(_runtime.bangccBeginProfile())
        self._is_over = False
        weakref.finalize(self, _runtime.bangccFreeProfile, self._handle).atexit = False  # type: ignore[misc]

    def _render(self, form: bytes) -> bytes:
        if not self._is_over:
            raise RuntimeError("a profile can be read only after its `with` block")
        text: bytes = _runtime.bangccRenderProfile(self._handle, form)
        return text

    @cached_property
    def kernels(self) -> list[dict[str, Any]]:
        """The `kernels` list of the profile's file."""
        kernels: list[dict[str, Any]] = json.loads(self._render(b"kernels"))
        return kernels

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a page if the name ends in .html, and otherwise a trace."""
        file = Path(path)
        file.write_bytes(self._render(b"page" if file.suffix == ".html" else b"trace"))

    def __str__(self) -> str:
        return self._render(b"text").decode(errors="replace") or "No kernel ran.\n"


@contextmanager
def profile() -> Iterator[Profile]:
    """Profiles the kernels that are launched in a `with` block, and waits for them at its end."""
    gathered = Profile()
    try:
        yield gathered
    finally:
        _runtime.bangccEndProfile(gathered._handle)
        gathered._is_over = True
