"""Every clip's network inputs, kept on the training device and changed there a batch at a time."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ..core.clips import Clip
from ..preprocessing.inputs import Preprocessing, build_inputs
from ..preprocessing.skeleton import PALM_WEIGHTS


def _warp(images: Tensor, affine: Tensor) -> Tensor:
    """Move all of a clip's images alike. Blending would invent depths at every edge."""
    planes = images.movedim(4, 2).flatten(1, 2) if images.ndim == 5 else images
    (a, b, x), (c, d, y) = (row[..., None, None].unbind(1) for row in affine[:, :2].unbind(1))
    side = images.shape[2]
    centres = (2 * torch.arange(side, device=images.device) + 1) / side - 1
    across = centres - 2 * x
    down = centres[:, None] - 2 * y
    # The inverse is written out because torch.inverse waits for the GPU.
    source = torch.stack([d * across - b * down, a * down - c * across], dim=3) / (a * d - b * c)[..., None]
    planes = functional.grid_sample(planes, source, mode="nearest", align_corners=False)
    return planes.view(*images.shape[:2], -1, side, side).movedim(2, 4) if images.ndim == 5 else planes


def _move_flat_joints(joints: Tensor, affine: Tensor) -> Tensor:
    """Each frame turns about its own palm, so the palm's path keeps its direction."""
    linear = affine[:, None, :2, :2]
    shift = affine[:, None, None, :2, 2]
    scale = linear[:, :, :1].norm(dim=3, keepdim=True)
    return torch.cat([joints[:, :, :1] * scale + shift, joints[:, :, 1:] @ linear.mT], dim=2)


class ClipStore:
    def __init__(self, clips: Sequence[Clip], names: Sequence[str], settings: Preprocessing, device: torch.device):
        self._stacks = {
            name: torch.from_numpy(np.stack([build_inputs(clip, [name], settings)[name] for clip in clips])).to(device)
            for name in names
        }
        self._to_palm = torch.tensor(PALM_WEIGHTS[None], device=device)

    def _frames(self, name: str, rows: Tensor, at: Tensor) -> Tensor:
        stack = self._stacks[name]
        # PyTorch has few operations for uint16, so the bytes are indexed.
        return stack.view(torch.uint8)[rows[:, None], at.long()].view(stack.dtype).float()

    def batch(self, rows: Tensor, changes: Sequence[Tensor]) -> list[Tensor]:
        """`changes` has the fields of `augmentation.Changes`."""
        at, affine, placement, view, reach = changes
        inputs = []
        with torch.autocast(rows.device.type, enabled=False):
            for name in self._stacks:
                if name == "skeleton_3d":
                    before = self._frames(name, rows, at.floor())
                    after = self._frames(name, rows, at.ceil())
                    joints = torch.lerp(before, after, at.frac()[..., None, None])
                    offsets = torch.einsum("bij,btjd,bed->btie", placement, joints, view)
                    inputs.append(offsets + self._to_palm @ joints @ reach[:, None].mT)
                else:
                    move = _move_flat_joints if name == "skeleton_2d" else _warp
                    inputs.append(move(self._frames(name, rows, at.round()), affine))
        return inputs
