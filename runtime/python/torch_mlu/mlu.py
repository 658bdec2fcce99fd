"""torch.mlu: the device, its streams, its events and its memory. There is one device, number 0."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Union

import torch

from ._backend import backend

Device = Union[torch.device, str, int, None]
OutOfMemoryError = torch.cuda.OutOfMemoryError


def _check(device: Device) -> None:
    if isinstance(device, (str, torch.device)):
        device = torch.device(device)
        if device.type != "mlu":
            raise ValueError(f"expected an mlu device, but got {device}")
        device = device.index
    if device is not None and device > 0:
        raise RuntimeError(f"there is no device mlu:{device}; bangcc has only mlu:0")


def is_available() -> bool:
    return True


def is_initialized() -> bool:
    return True


def init() -> None:
    """Importing torch_mlu has done it."""


def device_count() -> int:
    return 1


def current_device() -> int:
    return 0


def set_device(device: Device) -> None:
    _check(device)


class device(contextlib.nullcontext[None]):
    def __init__(self, device: Device) -> None:
        super().__init__()
        _check(device)


class device_of(device):
    def __init__(self, obj: torch.Tensor) -> None:
        super().__init__(obj.device if obj.device.type == "mlu" else None)


@dataclass(frozen=True)
class DeviceProperties:
    name: str
    major: int
    minor: int
    total_memory: int
    cluster_count: int
    core_num_per_cluster: int
    multi_processor_count: int
    isa_version: int
    nram_size: int


def get_device_properties(device: Device = None) -> DeviceProperties:
    _check(device)
    return DeviceProperties(*backend.properties())


def get_device_name(device: Device = None) -> str:
    return get_device_properties(device).name


def get_device_capability(device: Device = None) -> tuple[int, int]:
    properties = get_device_properties(device)
    return properties.major, properties.minor


def is_bf16_supported() -> bool:
    return get_device_properties().major >= 5


def synchronize(device: Device = None) -> None:
    _check(device)
    backend.synchronize()


class Event:
    """A point in a stream. Each can be timed, in the CPU's time."""

    def __init__(
        self, enable_timing: bool = False, blocking: bool = False, interprocess: bool = False
    ) -> None:
        if interprocess:
            raise NotImplementedError("bangcc cannot share an event between processes")
        self._event = backend.Event()

    def record(self, stream: torch.Stream | None = None) -> None:
        self._event.place((stream or current_stream()).stream_id)

    def wait(self, stream: torch.Stream | None = None) -> None:
        self._event.wait((stream or current_stream()).stream_id)

    def query(self) -> bool:
        return bool(self._event.query())

    def synchronize(self) -> None:
        self._event.synchronize()

    def elapsed_time(self, end_event: Event) -> float:
        """In milliseconds."""
        return float(self._event.elapsed_time(end_event._event))

    def hardware_time(self, end_event: Event) -> float:
        """In microseconds."""
        return 1000 * self.elapsed_time(end_event)


class Stream(torch.Stream):
    """A queue. A priority has no effect."""

    def __new__(
        cls, device: Device = None, priority: int = 0, stream_id: int | None = None
    ) -> Stream:
        _check(device)
        return super().__new__(
            cls,
            stream_id=backend.stream_from_pool() if stream_id is None else stream_id,
            device_index=0,
            device_type=backend.device_type,
        )

    def __init__(self, *args: object, **kwargs: object) -> None:
        pass

    @property
    def mlu_stream(self) -> int:
        """The cnrtQueue_t. The default stream's is cnrtQueueLegacy."""
        return self.stream_id or 2

    def query(self) -> bool:
        return bool(backend.query_stream(self.stream_id))

    def synchronize(self) -> None:
        backend.synchronize_stream(self.stream_id)

    def record_event(self, event: Event | None = None) -> Event:  # type: ignore[override]
        event = event or Event()
        event.record(self)
        return event

    def wait_event(self, event: Event) -> None:  # type: ignore[override]
        event.wait(self)

    def wait_stream(self, stream: torch.Stream) -> None:
        event = Event()
        event.record(stream)
        event.wait(self)


def current_stream(device: Device = None) -> Stream:
    return Stream(device, stream_id=backend.current_stream())


def default_stream(device: Device = None) -> Stream:
    return Stream(device, stream_id=0)


def set_stream(stream: torch.Stream | None) -> None:
    if stream is not None:
        _check(stream.device)
        backend.set_stream(stream.stream_id)


@contextlib.contextmanager
def stream(stream: torch.Stream | None) -> Iterator[None]:
    before = current_stream()
    set_stream(stream)
    try:
        yield
    finally:
        set_stream(before)


def _memory_figure(index: int, device: Device = None) -> int:
    _check(device)
    return int(backend.memory()[index])


# No more is reserved than tensors hold.
memory_allocated = memory_reserved = functools.partial(_memory_figure, 0)
max_memory_allocated = max_memory_reserved = functools.partial(_memory_figure, 1)


def mem_get_info(device: Device = None) -> tuple[int, int]:
    """The free bytes, and all bytes."""
    return _memory_figure(2, device), _memory_figure(3, device)


def memory_stats(device: Device = None) -> dict[str, int]:
    figures = {"current": memory_allocated(device), "peak": max_memory_allocated(device)}
    kinds = ("allocated", "reserved")
    return {f"{kind}_bytes.all.{when}": size for kind in kinds for when, size in figures.items()}


def reset_peak_memory_stats(device: Device = None) -> None:
    _check(device)
    backend.reset_peak()


reset_max_memory_allocated = reset_peak_memory_stats


def empty_cache() -> None:
    backend.reclaim()


# Operators run on the CPU, so the CPU's generator is the device's too.
def manual_seed(seed: int) -> None:
    torch.default_generator.manual_seed(int(seed))


manual_seed_all = manual_seed


def initial_seed() -> int:
    return torch.initial_seed()


def get_rng_state(device: Device = None) -> torch.Tensor:
    _check(device)
    return torch.get_rng_state()


def set_rng_state(new_state: torch.Tensor, device: Device = None) -> None:
    _check(device)
    torch.set_rng_state(new_state)


def _is_in_bad_fork() -> bool:
    """PyTorch asks before it seeds the device, which any process may do."""
    return False


def get_amp_supported_dtype() -> list[torch.dtype]:
    """None, so that torch.autocast warns that it is off."""
    return []
