"""Our training loop beside a plain PyTorch one, on the paper's network and the same clips."""

import tempfile
import time
from pathlib import Path

import torch
from common import data_root

from gesture_recognition.core.labels import GESTURES
from gesture_recognition.datasets import shrec
from gesture_recognition.preprocessing.inputs import build_inputs
from gesture_recognition.training.classification import clip_task, collate
from gesture_recognition.training.loop import best_device, fit
from gesture_recognition.training.recipe import load_recipe
from gesture_recognition.training.trainer import build_network


def main() -> None:
    """The second epoch of each is timed. The plain loop is spared the augmentation."""
    recipe = load_recipe("gvar-fusion-14", ["schedule.epochs=2"])
    device = best_device()
    takes = shrec.read_index(data_root() / "shrec17/train_gestures.txt")[::6][:320]
    clips = [shrec.read_clip(take, 14, recipe.preprocessing) for take in takes]

    network = build_network(recipe, 14).to(device)
    network.cnn.register_forward_pre_hook(lambda _, inputs: inputs[0].clone(memory_format=torch.contiguous_format))
    inputs = map(
        torch.from_numpy, collate([build_inputs(clip, network.inputs, recipe.preprocessing) for clip in clips])
    )
    data = torch.utils.data.TensorDataset(*inputs, torch.tensor([GESTURES.index(clip.label) for clip in clips]))
    optimizer = torch.optim.AdamW(network.parameters())
    for _ in range(2):
        started_s = time.perf_counter()
        for *batch, targets in torch.utils.data.DataLoader(data, 16, shuffle=True):
            loss = torch.nn.functional.cross_entropy(network(*(part.to(device) for part in batch)), targets.to(device))
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            loss.item()
        plain_s = time.perf_counter() - started_s

    network = build_network(recipe, 14)
    with tempfile.TemporaryDirectory() as folder:
        task = clip_task(recipe, network.inputs, GESTURES, clips, [])
        ours_s = fit(network, task, recipe.schedule, 0, Path(folder) / "ours.pt")[-1]["seconds"]
    print(f"Clips a second: plain {len(clips) / plain_s:.0f}, ours {len(clips) / ours_s:.0f} ({plain_s / ours_s:.1f}×)")


if __name__ == "__main__":
    main()
