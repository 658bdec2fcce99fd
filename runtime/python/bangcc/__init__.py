"""Compiles BANG C kernels and runs them on NumPy arrays and CPU tensors."""

from ._build import CompileError, CompileWarning
from ._kernels import Kernel, Kernels, load
from ._profile import Profile, profile
from ._reports import KernelError, KernelWarning

__all__ = [
    "CompileError",
    "CompileWarning",
    "Kernel",
    "KernelError",
    "KernelWarning",
    "Kernels",
    "Profile",
    "load",
    "profile",
]
