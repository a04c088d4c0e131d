"""What the training loop and the exporter expect of a network."""

from torch import Tensor, nn

from ...preprocessing.inputs import InputName


class Classifier(nn.Module):
    """Takes one batch-first float tensor for each of `inputs`, and returns logits."""

    inputs: tuple[InputName, ...]

    def lesson(self, *inputs: Tensor) -> tuple[list[Tensor], Tensor | float]:
        """For training: each branch's logits, which must all be right, and any loss of its own."""
        return [self(*inputs)], 0.0


def per_frame(cnn: nn.Module, images: Tensor) -> Tensor:
    """Run a CNN on (batch, time, height, width, channels), giving (batch, time, features)."""
    # Channels stay last on the way in and out; a CPU trains twice as fast without reordering.
    maps: Tensor = cnn(images.flatten(0, 1).permute(0, 3, 1, 2))
    return maps.permute(0, 2, 3, 1).reshape(images.shape[0], images.shape[1], -1)
