"""Building shared libraries with bangcc, and keeping them until an input changes."""

from __future__ import annotations

import contextlib
import functools
import hashlib
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

PREFIX: Path = Path(__file__).resolve().parents[2]
COMPILER: Path = PREFIX / "bin" / "bangcc"
RUNTIME: Path = PREFIX / "lib64" / "libcnrt.so"
_VARIABLES: tuple[str, ...] = ("BANGCC_ARCH", "CPATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH")
_MOST_ENTRIES: int = 2000


class CompileError(RuntimeError):
    """A build failed. The text is all that the compiler printed."""

    __module__ = "bangcc"


class CompileWarning(UserWarning):
    """What the compiler printed in a build that succeeded."""

    __module__ = "bangcc"


class Product(NamedTuple):
    path: Path
    messages: str


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


def contents_of(path: str | Path) -> str:
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()


def _status_of(path: str | Path) -> str:
    status = os.stat(path)
    return f"{status.st_size} {status.st_mtime_ns}"


@functools.cache
def _temporary_folder() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="bangcc-")


@functools.cache
def _cache_folder(*_variables: str | None) -> Path:
    answer = subprocess.check_output([COMPILER, "--print-cache-folder"])
    return Path(os.fsdecode(answer[:-1]) or _temporary_folder().name).absolute() / "python"


def _prune(cache: Path) -> None:
    # Another process may be pruning too.
    with contextlib.suppress(FileNotFoundError):
        for entry in sorted(cache.iterdir(), key=os.path.getmtime)[:-_MOST_ENTRIES]:
            shutil.rmtree(entry) if entry.is_dir() else entry.unlink()


def _prerequisites(rule: str) -> list[str]:
    """The files that a Makefile rule of Clang's depends on."""
    words = re.findall(r"(?:\\[ #]|\S)+", rule.replace("\\\n", " ").partition(": ")[2])
    return [re.sub(r"\\([ #])", r"\1", word).replace("$$", "$") for word in words]


class Builder:
    """Runs bangcc in a folder. The identity names what else, such as a library, a result is for."""

    def __init__(self, folder: Path, identity: str = "", verbose: bool = False) -> None:
        self._folder = folder
        self._verbose = verbose
        self._cache = _cache_folder(*map(os.getenv, ("BANGCC_CACHE", "XDG_CACHE_HOME", "HOME")))
        self._cache.mkdir(0o700, parents=True, exist_ok=True)
        tools = (_status_of(COMPILER), _status_of(RUNTIME), str(PREFIX))
        self._identity = digest(identity, tools, [os.environ.get(name) for name in _VARIABLES])

    def library(
        self, name: str, sources: Sequence[tuple[Path, Sequence[str]]], link_flags: Sequence[str]
    ) -> Product:
        """Each source has its own flags. A library's path changes whenever its contents may."""
        jobs = os.environ.get("MAX_JOBS", "")
        with ThreadPoolExecutor(
            max(1, int(jobs)) if jobs.isdigit() else len(os.sched_getaffinity(0))
        ) as pool:
            objects = list(pool.map(lambda source: self._compile(*source), sources))
        arguments = ["-shared", *(str(each.path) for each in objects), *link_flags]
        library = self._cached(name, arguments, "", self._run_linker, _status_of)
        return Product(library.path, "".join(each.messages for each in [*objects, library]))

    def _compile(self, source: Path, flags: Sequence[str]) -> Product:
        arguments = ["-c", "-fPIC", *flags, str(source)]
        contents = contents_of(source)
        return self._cached("source.o", arguments, contents, self._run_compiler, contents_of)

    def _run(self, arguments: Sequence[str]) -> tuple[str, str]:
        command = [str(COMPILER), *arguments]
        if self._verbose:
            print(shlex.join(command), file=sys.stderr)
        run = subprocess.run(
            command, cwd=self._folder, stdin=subprocess.DEVNULL, capture_output=True, check=False
        )
        messages = run.stderr.decode(errors="replace")
        if run.returncode != 0:
            raise CompileError(messages.rstrip() or f"bangcc ended with status {run.returncode}")
        return os.fsdecode(run.stdout), messages

    def _run_compiler(self, arguments: Sequence[str], output: Path) -> tuple[list[str], str]:
        rule = output.with_suffix(".d")
        _, messages = self._run([*arguments, "-MMD", "-MTo", "-MF", str(rule), "-o", str(output)])
        return _prerequisites(os.fsdecode(rule.read_bytes())), messages

    def _run_linker(self, arguments: Sequence[str], output: Path) -> tuple[list[str], str]:
        trace, messages = self._run([*arguments, "-Wl,--trace", "-o", str(output)])
        return [path for path in trace.splitlines() if (self._folder / path).is_file()], messages

    def _cached(
        self,
        name: str,
        arguments: Sequence[str],
        contents: str,
        run: Callable[[Sequence[str], Path], tuple[list[str], str]],
        signature_of: Callable[[str], str],
    ) -> Product:
        key = digest(self._identity, str(self._folder), name, arguments, contents)
        manifest = self._cache / f"{key}.json"
        # A missing or damaged entry is made again.
        with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
            inputs, folder, status, messages = json.loads(manifest.read_bytes())
            path = self._cache / folder / name
            if _status_of(path) == status and all(signature_of(p) == s for p, s in inputs):
                os.utime(manifest)
                os.utime(path.parent)
                return Product(path, messages)

        _prune(self._cache)
        path = Path(tempfile.mkdtemp(dir=self._cache)) / name
        start = time.time_ns()
        try:
            names, messages = run(arguments, path)
        except BaseException:
            shutil.rmtree(path.parent)
            raise
        paths = sorted({os.path.join(self._folder, each) for each in names})
        inputs = [(each, signature_of(each)) for each in paths]
        # Of a file that was saved meanwhile, nothing says which version was read.
        if not any(start <= os.stat(each).st_mtime_ns <= time.time_ns() for each in paths):
            draft = path.with_name("manifest")
            draft.write_text(json.dumps([inputs, path.parent.name, _status_of(path), messages]))
            draft.replace(manifest)
        return Product(path, messages)
