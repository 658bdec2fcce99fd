"""The runtime's reports, as exceptions and warnings."""

from __future__ import annotations

import json
import warnings


class _Report(Exception):
    def __init__(self, text: str, check: str = "", file: str = "", line: int = 0) -> None:
        super().__init__(text)
        self.check = check
        self.file = file
        self.line = line


class KernelError(_Report, RuntimeError):
    """A kernel or its launch broke a rule. `check`, `file` and `line` say which, and where."""

    __module__ = "bangcc"


class KernelWarning(_Report, UserWarning):
    """A kernel did something doubtful, and went on. It has the attributes of KernelError."""

    __module__ = "bangcc"


def deliver(reports: bytes, stacklevel: int = 1) -> None:
    """Warns of the warnings, and raises the errors as one. The level counts from the caller."""
    errors = []
    for report in json.loads(reports):
        fields = (report["text"].rstrip("\n"), report["check"], report["file"], report["line"])
        if report["is_warning"]:
            warnings.warn(KernelWarning(*fields), stacklevel=stacklevel + 1)
        else:
            errors.append(fields)
    if errors:
        raise KernelError("\n".join(error[0] for error in errors), *errors[0][1:])
