import copy

import pytest
import torch
from torch import nn
from torch.utils._python_dispatch import TorchDispatchMode

from gesture_recognition.training.muon import Muon
from gesture_recognition.training.recipe import Schedule
from gesture_recognition.training.steps import Stepper


@pytest.mark.parametrize("precision", [torch.float32, torch.bfloat16])
def test_it_moves_wide_tall_and_like_shaped_matrices_as_pytorchs_own_does(precision):
    torch.manual_seed(0)
    start = [nn.Parameter(torch.randn(shape)) for shape in [(16, 40), (40, 16), (16, 40), (8, 8)]]
    ours = copy.deepcopy(start)
    theirs = copy.deepcopy(start)
    muon = Muon(ours, 0.1, precision)
    muon.param_groups[0]["lr"] = 0.02
    reference = torch.optim.Muon(theirs, 0.02, 0.1, ns_steps=4, adjust_lr_fn="match_rms_adamw")
    for _ in range(5):
        # The last matrix takes no part in the loss.
        for size, (mine, other) in enumerate(zip(ours[:-1], theirs[:-1], strict=True)):
            mine.grad = torch.randn_like(mine) * 10**size
            other.grad = mine.grad.clone()
        muon.step()
        reference.step()
    for first, mine, other in zip(start, ours, theirs, strict=True):
        assert (mine - other).norm() <= 0.05 * (other - first).norm()


def test_a_cpu_without_bfloat16_never_has_to_emulate_it(monkeypatch):
    precisions = set()

    class Watching(TorchDispatchMode):
        def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
            precisions.update(each.dtype for each in args if isinstance(each, torch.Tensor))
            return operation(*args, **kwargs or {})

    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)
    schedule = Schedule(optimizer="muon")
    stepper = Stepper(nn.Linear(8, 64), lambda network, batch: network(*batch).sum(), schedule, torch.device("cpu"))
    with Watching():
        stepper.step([torch.randn(4, 8).numpy()], 0.01)
    assert precisions == {torch.float32}
