"""Builds the C++ part against the user's PyTorch, once, and loads it."""

from __future__ import annotations

import sys
import threading
from pathlib import Path
from typing import Any

from bangcc._reports import deliver

from . import _toolchain


def _build() -> Path:
    sources = sorted((_toolchain.PACKAGE / "backend").glob("*.cpp"))
    notice = threading.Timer(
        5, print, ["torch_mlu: building for this PyTorch, once"], {"file": sys.stderr}
    )
    notice.start()
    try:
        library = _toolchain.builder(_toolchain.PACKAGE).library(
            "libtorch_mlu.so",
            [(source, _toolchain.compile_flags(source, "backend", [])) for source in sources],
            # Extensions ask for it by this name, and get the one that is loaded.
            ["-Wl,-soname,libtorch_mlu.so", *_toolchain.link_flags()],
        )
    finally:
        notice.cancel()
    return library.path


_chip: str = _toolchain.architectures()[0]
LIBRARY: Path = _build()
backend: Any = _toolchain.import_library("backend", LIBRARY)
backend.start(_chip, deliver)
