"""PyTorch's own operators and classes on "mlu"."""

import copy
import io
from collections.abc import Callable

import pytest
import torch
from conftest import Script
from torch import nn
from torch.nn import functional

import torch_mlu

OPERATIONS: dict[str, Callable[[torch.Tensor], object]] = {
    "arithmetic": lambda x: (2 - x * x).abs().sqrt() / torch.tensor(3.0),
    "a CPU scalar first": lambda x: torch.tensor(3.0) * x,
    "views": lambda x: x.t()[1::2].unsqueeze(0).expand(2, -1, -1).reshape(-1).unfold(0, 2, 2),
    "a write through a view": lambda x: (x[:, 1].mul_(0), x.diagonal().fill_(2), x)[2],
    "out is resized": lambda x: torch.add(x, 1, out=x.new_empty(0)),
    "out is a view": lambda x: (torch.neg(x[0], out=x[1]), x)[1],
    "resize keeps the data": lambda x: x.resize_(2 * x.numel())[: x.numel() // 2],
    "set_ spares other views": lambda x: (x[0].set_(), x)[1],
    "indices": lambda x: (x[torch.tensor([2, 0])], x[x > 1], x.index_put_((x < 0,), x[0, 0])),
    "several results": lambda x: (*x.sort(), *x.max(1), x.nonzero(), x.long().unique()),
    "lists": lambda x: (torch.cat([x, x]), torch._foreach_add_([x[0], x[1]], 1) and 0, x),
    "types": lambda x: (x.half().float(), x.to(torch.bfloat16).sum(), x.view(torch.int32)),
    "complex": lambda x: torch.view_as_real(torch.fft.fft(x).conj().clone()),
    "numbers": lambda x: (x[0, 0].item(), x[1, :3].tolist(), x.equal(x), bool(x.any())),
    "factories": lambda x: (
        torch.eye(3, device=x.device),
        torch.arange(5, device=x.device),
        x.new_ones(2),
    ),
    "attention": lambda x: functional.scaled_dot_product_attention(*[x[None, None]] * 3),
    "nothing": lambda x: x[:0].exp().sum(),
}


# Large results become the device's without a copy.
@pytest.mark.parametrize("size", [6, 300])
@pytest.mark.parametrize("name", OPERATIONS)
def test_an_operator_acts_as_on_the_cpu(name: str, size: int) -> None:
    x = torch.randn(size, size, generator=torch.Generator().manual_seed(size))
    actual, expected = OPERATIONS[name](x.to("mlu")), OPERATIONS[name](x)
    for each in actual if isinstance(actual, tuple) else [actual]:
        assert not isinstance(each, torch.Tensor) or each.device == torch.device("mlu:0")
    torch.testing.assert_close(actual, expected, check_device=False, rtol=1e-4, atol=1e-4)


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.image = nn.Sequential(
            nn.Conv2d(3, 4, 3), nn.BatchNorm2d(4), nn.ReLU(), nn.MaxPool2d(2)
        )
        self.sequence = nn.LSTM(9, 8, batch_first=True)
        self.encoder = nn.TransformerEncoderLayer(8, 2, 16, dropout=0, batch_first=True)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return self.encoder(self.sequence(self.image(x).flatten(2))[0]).mean(1)


def test_a_module_trains_as_on_the_cpu() -> None:
    torch.manual_seed(0)
    x, labels, reference = torch.randn(5, 3, 8, 8), torch.arange(5), Network()
    models = {"cpu": reference, "mlu": copy.deepcopy(reference).mlu()}
    for device, model in models.items():
        optimiser = torch.optim.SGD(model.parameters(), lr=0.1, momentum=0.9)
        for _ in range(3):
            optimiser.zero_grad()
            functional.cross_entropy(model(x.to(device)), labels.to(device)).backward()
            optimiser.step()
    states = [model.state_dict() for model in models.values()]
    assert all(each.is_mlu for each in states[1].values())
    torch.testing.assert_close(*states, check_device=False, rtol=1e-4, atol=1e-4)


def test_what_a_card_refuses_is_refused() -> None:
    x = torch.ones(3, device="mlu")
    with pytest.raises(RuntimeError, match="two devices, mlu:0 and cpu"):
        x + torch.ones(3)
    with pytest.raises(RuntimeError, match="no device mlu:1"):
        x.to("mlu:1")
    with pytest.raises(RuntimeError, match="refer to a single memory location"):
        x[1:].add_(x[:-1])
    with pytest.raises(TypeError, match="cpu"):
        x.numpy()
    with pytest.raises(torch.mlu.OutOfMemoryError):
        torch.empty(2**40, device="mlu")


def test_new_memory_is_undefined_and_a_seed_repeats() -> None:
    for _ in range(3):
        assert torch.empty(10**5, device="mlu").zero_().sum() == 0
        assert torch.empty(10**5, device="mlu").isnan().all()
    draws = [(torch.mlu.manual_seed(3), torch.randn(4, device="mlu").tolist()) for _ in range(2)]
    assert draws[0] == draws[1]


def test_tensors_are_saved_and_printed() -> None:
    file = io.BytesIO()
    torch.save(torch.arange(4, device="mlu")[1:], file)
    file.seek(0)
    assert repr(torch.load(file, weights_only=True)) == "tensor([1, 2, 3], device='mlu:0')"


def test_the_device_and_its_memory() -> None:
    assert torch.mlu is torch_mlu.mlu and torch.mlu.is_available()
    properties = torch.mlu.get_device_properties("mlu:0")
    assert properties.core_num_per_cluster == 4 and properties.name.startswith("MLU")
    torch.mlu.reset_peak_memory_stats()
    before, (free, total) = torch.mlu.memory_allocated(), torch.mlu.mem_get_info()
    x = torch.zeros(2**18, device="mlu") + 1
    assert torch.mlu.memory_allocated() == before + x.nbytes
    assert torch.mlu.mem_get_info() == (free - x.nbytes, total) and total == properties.total_memory
    del x
    assert torch.mlu.memory_allocated() == before
    assert torch.mlu.max_memory_allocated() == before + 2**21


def test_the_vendors_variable_chooses_the_chip(
    script: Script, monkeypatch: pytest.MonkeyPatch
) -> None:
    code = "import torch, torch_mlu; print(torch.mlu.get_device_capability())"
    monkeypatch.setenv("TORCH_BANG_ARCH_LIST", "6.0;5.0")
    assert script(code).stdout == "(5, 0)\n"
    monkeypatch.setenv("TORCH_BANG_ARCH_LIST", "8.6")
    assert "TORCH_BANG_ARCH_LIST has '8.6'; choose from 3.0" in script(code).stderr


def test_a_data_loader_with_workers() -> None:
    held = torch.ones(4, device="mlu")
    data = torch.utils.data.TensorDataset(torch.arange(40.0))
    loader = torch.utils.data.DataLoader(data, 4, num_workers=2, timeout=60)
    assert sum((batch.mlu() * held).sum() for (batch,) in loader) == 780
