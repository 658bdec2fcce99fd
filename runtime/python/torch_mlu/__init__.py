"""The PyTorch device "mlu", on bangcc. It stands in for the vendor's package of this name."""

import sys

import torch
from torch.utils import backend_registration

from . import mlu
from ._backend import backend

__all__ = ["mlu"]
__version__ = f"{torch.__version__.partition('+')[0]}+bangcc"

backend_registration.rename_privateuse1_backend("mlu")
torch._register_device_module("mlu", mlu)
sys.modules["torch.mlu"] = mlu
backend_registration.generate_methods_for_privateuse1_backend(for_storage=True)
backend.register_operators()
