"""Building extensions of C++ and BANG C, with the arguments of the vendor's module of this name."""

from __future__ import annotations

import copy
import json
import os
import shlex
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any, Union

import setuptools
import torch
from torch.utils import cpp_extension

from bangcc._build import PREFIX

from .. import _toolchain
from .._backend import LIBRARY
from .._toolchain import include_paths

__all__ = [
    "BuildExtension",
    "MLUExtension",
    "include_paths",
    "library_paths",
    "load",
    "load_inline",
]

PathLike = Union[str, "os.PathLike[str]"]


def library_paths() -> list[str]:
    return [*cpp_extension.library_paths(), str(LIBRARY.parent), str(PREFIX / "lib64")]


def _build(
    name: str,
    sources: Sequence[PathLike],
    flags: Mapping[str, Sequence[str]],
    link_flags: Sequence[str],
    verbose: bool,
) -> Path:
    """The flags are by compiler: "cxx" or "cncc"."""
    jobs = []
    for source in (Path(each).absolute() for each in sources):
        own = flags["cncc" if source.suffix == ".mlu" else "cxx"]
        jobs.append((source, _toolchain.compile_flags(source, name, own)))
    linking = [
        *link_flags,
        *_toolchain.link_flags(),
        f"-L{LIBRARY.parent}",
        "-ltorch_mlu",
        "-lcnnl",
    ]
    library = _toolchain.builder(Path.cwd(), verbose).library(f"{name}.so", jobs, linking)
    print(library.messages, end="", file=sys.stderr)
    return library.path


def _replace(path: Path, contents: bytes, mode: int) -> None:
    """A process may have the old file loaded or be compiling it, so it is not written over."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, path.name)
        draft.touch(mode)
        draft.write_bytes(contents)
        draft.replace(path)


def _words(flags: Sequence[str] | None) -> list[str]:
    """The vendor's module hands these to a shell, so one may be several words."""
    return [word for flag in flags or [] for word in shlex.split(flag)]


def _build_directory(name: str, chosen: PathLike | None, verbose: bool) -> Path:
    folder = Path(chosen or cpp_extension._get_build_directory(name, verbose))
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def load(
    name: str,
    sources: PathLike | Sequence[PathLike],
    extra_cflags: Sequence[str] | None = None,
    extra_bang_cflags: Sequence[str] | None = None,
    extra_ldflags: Sequence[str] | None = None,
    extra_include_paths: Sequence[PathLike] | None = None,
    build_directory: PathLike | None = None,
    verbose: bool = False,
    with_bang: bool | None = None,
    is_python_module: bool = True,
    is_standalone: bool = False,
    keep_intermediates: bool = True,
) -> ModuleType | str:
    """Builds the files and imports the module. If it is no Python module, returns its path."""
    if is_standalone:
        raise NotImplementedError("bangcc's device lives in a Python process, not a standalone one")
    includes = [f"-I{os.path.abspath(folder)}" for folder in extra_include_paths or []]
    flags = {"cxx": includes + _words(extra_cflags), "cncc": includes + _words(extra_bang_cflags)}
    files = [sources] if isinstance(sources, (str, os.PathLike)) else sources
    library = _build(name, files, flags, _words(extra_ldflags), verbose)
    folder = _build_directory(name, build_directory, verbose)
    _replace(folder / library.name, library.read_bytes(), 0o777)
    if is_python_module:
        return _toolchain.import_library(name, library)
    torch.ops.load_library(str(library))
    return str(library)


def _bindings(functions: str | Sequence[str] | Mapping[str, str], wraps_errors: bool) -> list[str]:
    if not isinstance(functions, Mapping):
        functions = {
            each: each for each in ([functions] if isinstance(functions, str) else functions)
        }
    lines = ["PYBIND11_MODULE(TORCH_EXTENSION_NAME, module) {"]
    for function, doc in functions.items():
        callee = f"torch::wrap_pybind_function({function})" if wraps_errors else function
        name, text = (json.dumps(each, ensure_ascii=False) for each in (function, doc))
        lines.append(f"  module.def({name}, {callee}, {text});")
    return [*lines, "}"]


def _save(path: Path, parts: Sequence[str]) -> Path:
    text = "\n".join([*parts, ""]).encode()
    if not path.exists() or path.read_bytes() != text:
        _replace(path, text, 0o666)
    return path


def load_inline(
    name: str,
    cpp_sources: str | Sequence[str],
    bang_sources: str | Sequence[str] | None = None,
    functions: str | Sequence[str] | Mapping[str, str] | None = None,
    extra_cflags: Sequence[str] | None = None,
    extra_bang_cflags: Sequence[str] | None = None,
    extra_ldflags: Sequence[str] | None = None,
    extra_include_paths: Sequence[PathLike] | None = None,
    build_directory: PathLike | None = None,
    verbose: bool = False,
    with_bang: bool | None = None,
    is_python_module: bool = True,
    with_pytorch_error_handling: bool = True,
    keep_intermediates: bool = True,
    use_pch: bool = False,
) -> ModuleType | str:
    """The same for text. It makes bindings for the functions, which the C++ text must declare."""
    folder = _build_directory(name, build_directory, verbose)
    host = ["#include <torch/extension.h>", "#include <torch_mlu/tensor.h>"]
    host += [cpp_sources] if isinstance(cpp_sources, str) else cpp_sources
    if functions is not None:
        host += _bindings(functions, with_pytorch_error_handling)
    files = [_save(folder / "main.cpp", host)]
    if bang_sources:
        # bangcc includes the headers of BANG C itself, so the lines keep their numbers.
        parts = [bang_sources] if isinstance(bang_sources, str) else bang_sources
        files.append(_save(folder / "bang.mlu", parts))
    return load(
        name,
        files,
        extra_cflags,
        extra_bang_cflags,
        extra_ldflags,
        extra_include_paths,
        folder,
        verbose,
        is_python_module=is_python_module,
    )


def MLUExtension(name: str, sources: list[str], *args: Any, **kwargs: Any) -> setuptools.Extension:  # noqa: ANN401
    """`extra_compile_args` may be a dictionary, with the keys "cxx" and "cncc"."""
    kwargs = copy.deepcopy(kwargs) | {"language": "c++"}
    kwargs["libraries"] = [*kwargs.get("libraries", []), "torch_mlu"]
    # The vendor's examples pass these, which setuptools has no use for.
    kwargs.pop("verbose", None)
    kwargs.pop("extra_cflags", None)
    return setuptools.Extension(name, sources, *args, **kwargs)


class BuildExtension(cpp_extension.BuildExtension):
    """PyTorch's own, except that bangcc builds each MLUExtension."""

    def __init__(self, *args: object, **kwargs: object) -> None:
        super().__init__(*args, **kwargs | {"use_ninja": False})

    def build_extension(self, ext: setuptools.Extension) -> None:
        if "torch_mlu" not in ext.libraries:
            super().build_extension(ext)
            return
        macros = [*(self.define or []), *ext.define_macros]
        common = [f"-I{os.path.abspath(folder)}" for folder in ext.include_dirs]
        common += [f"-D{name}" if value is None else f"-D{name}={value}" for name, value in macros]
        common += [f"-U{name}" for name in ext.undef_macros] + (["-g"] if self.debug else [])
        extra: Any = ext.extra_compile_args
        flags = {
            compiler: common + (extra.get(compiler, []) if isinstance(extra, dict) else extra)
            for compiler in ("cxx", "cncc")
        }
        linking = [*ext.extra_objects, *(f"-L{folder}" for folder in ext.library_dirs)]
        for folder in ext.runtime_library_dirs:
            linking += ["-Xlinker", "-rpath", "-Xlinker", folder]
        linking += [f"-l{library}" for library in ext.libraries] + ext.extra_link_args
        library = _build(ext.name.rpartition(".")[2], ext.sources, flags, linking, verbose=True)
        _replace(Path(self.get_ext_fullpath(ext.name)), library.read_bytes(), 0o777)
