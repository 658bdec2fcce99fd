"""Building C++ and BANG C against the user's PyTorch."""

from __future__ import annotations

import importlib.util
import os
import re
import sysconfig
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType

import torch
from torch.utils import cpp_extension

from bangcc._build import PREFIX, Builder, contents_of, digest

PACKAGE: Path = Path(__file__).resolve().parent
_VERSION: tuple[int, ...] = tuple(map(int, re.findall(r"\d+", torch.__version__)[:2]))
if _VERSION < (2, 3):
    raise ImportError(f"bangcc's torch_mlu needs PyTorch 2.3 or later, not {torch.__version__}")
_LEAST_STANDARD: int = 20 if _VERSION >= (2, 13) else 17
_OLDER_STANDARDS: tuple[str, ...] = ("98", "03", "0x", "11", "1y", "14") + (
    ("1z", "17") if _LEAST_STANDARD == 20 else ()
)
_CAPABILITIES: dict[str, str] = {"3.0": "compute_30", "5.0": "compute_50", "6.0": "mtp_613"}


def architectures() -> list[str]:
    """What kernels are built for, unless their flags say. The compiler takes the first."""
    listed = os.environ.get("TORCH_BANG_ARCH_LIST", "").replace(";", " ").split()
    if unknown := [each for each in listed if each not in _CAPABILITIES]:
        raise ValueError(
            f"TORCH_BANG_ARCH_LIST has {unknown[0]!r}; choose from {', '.join(_CAPABILITIES)}"
        )
    preferred = [os.environ["BANGCC_ARCH"]] if os.environ.get("BANGCC_ARCH") else []
    return preferred + [_CAPABILITIES[each] for each in sorted(listed)] or ["compute_30"]


def include_paths() -> list[str]:
    return [*cpp_extension.include_paths(), str(PACKAGE / "csrc"), str(PREFIX / "include")]


def _standard_among(flags: Sequence[str]) -> list[str]:
    """The flag that raises the standard to PyTorch's. Old scripts ask for less."""
    asked = [flag for flag in flags if re.fullmatch(r"-std=(c|gnu)\+\+\w+", flag)]
    if asked and not asked[-1].endswith(_OLDER_STANDARDS):
        return []
    return [f"-std=c++{_LEAST_STANDARD}"]


def compile_flags(source: Path, module: str, extra: Sequence[str]) -> list[str]:
    flags = [f"-DTORCH_EXTENSION_NAME={module}", "-DTORCH_API_INCLUDE_EXTENSION_H"]
    flags.append(f"-D_GLIBCXX_USE_CXX11_ABI={int(torch.compiled_with_cxx11_abi())}")
    for name in ("COMPILER_TYPE", "STDLIB", "BUILD_ABI"):
        if (value := getattr(torch._C, f"_PYBIND11_{name}", None)) is not None:
            flags.append(f'-DPYBIND11_{name}="{value}"')
    # PyTorch's BuildExtension has added some of them already.
    flags = [flag for flag in flags if flag not in extra]
    for folder in [*include_paths(), sysconfig.get_path("include")]:
        flags += ["-isystem", folder]
    # Later Clangs spell some templates' symbols otherwise than GCC, which has built PyTorch.
    flags += ["-fclang-abi-compat=17", *extra]
    names_chip = any(flag.startswith(("--bang-mlu-arch", "--bang-arch")) for flag in extra)
    if source.suffix == ".mlu" and not names_chip:
        flags += [f"--bang-mlu-arch={each}" for each in architectures()]
    return flags + _standard_among(extra)


def link_flags() -> list[str]:
    flags = [f"-L{folder}" for folder in cpp_extension.library_paths()]
    return [*flags, "-lc10", "-ltorch_cpu", "-ltorch", "-ltorch_python"]


def builder(folder: Path, verbose: bool = False) -> Builder:
    # The compiler does not list system headers among a file's inputs.
    headers = [contents_of(path) for path in sorted(PACKAGE.glob("csrc/torch_mlu/*.h"))]
    return Builder(
        folder, digest(str(torch.__version__), torch.version.git_version, headers), verbose
    )


def import_library(name: str, path: Path) -> ModuleType:
    # Python and pybind11 remember modules by name, and would give an older build.
    spec = importlib.util.spec_from_file_location(f"{path.parent.name}.{name}", path)
    assert spec is not None and spec.loader is not None
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.__name__ = name
    return module
