"""3D-DGR, reconstructed from its paper's text and parameter counts; its figure is unpublished."""

from torch import Tensor, nn

from ...core.settings import Settings
from ...preprocessing.inputs import InputName, Preprocessing
from .base import Classifier, per_frame


class DgrOptions(Settings):
    depth: bool = True


class Branch(nn.Module):
    def __init__(self, channels: int, side: int) -> None:
        super().__init__()
        layers: list[nn.Module] = []
        for number, width in enumerate((16, 32, 64, 64), start=1):
            pool = nn.Identity() if number == 2 else nn.MaxPool2d(2)
            layers += [nn.Conv2d(channels, width, 3, padding=1), pool, nn.ReLU(), nn.BatchNorm2d(width)]
            channels = width
        self.cnn = nn.Sequential(*layers)
        self.dense = nn.Sequential(
            nn.Linear(channels * (side // 8) ** 2, 256), nn.ReLU(), nn.Linear(256, 128), nn.ReLU(), nn.Linear(128, 128)
        )
        self.lstm = nn.LSTM(128, 128, batch_first=True)
        self.summary = nn.Linear(128, 64)

    def forward(self, images: Tensor) -> Tensor:
        steps, _ = self.lstm(self.dense(per_frame(self.cnn, images)))
        summary: Tensor = self.summary(steps[:, -1])
        return summary


class Dgr(Classifier):
    def __init__(self, classes: int, preprocessing: Preprocessing, options: DgrOptions):
        super().__init__()
        self.inputs: tuple[InputName, ...] = ("colour", "depth") if options.depth else ("colour",)
        self.colour = Branch(3, preprocessing.scene_side)
        self.depth = Branch(1, preprocessing.scene_side) if options.depth else None
        self.head = nn.Linear(64, classes)

    def forward(self, colour: Tensor, depth_mm: Tensor | None = None) -> Tensor:
        fused = self.colour(colour / 255)
        if self.depth is not None and depth_mm is not None:
            fused = fused + self.depth(depth_mm[..., None] / 1000)
        logits: Tensor = self.head(fused)
        return logits
