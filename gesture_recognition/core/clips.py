"""A stretch of one hand's movement, as models are trained on it and meet it live."""

from dataclasses import dataclass, field, replace

from .frames import Array
from .labels import mirror_label


@dataclass(frozen=True)
class Clip:
    """Always as in a mirror: +x is the person's right, +y is down, +z is away from the camera."""

    time_s: Array
    joints: Array
    """(T, 21, 3) pixels; NaN where the hand was lost."""
    images: dict[str, Array] = field(default_factory=dict)
    """Stacks of (K, height, width, ...), each spread evenly over the clip."""
    label: str = ""
    person: str = ""

    def flipped(self) -> "Clip":
        """The mirror image: the other hand, going the other way."""
        return replace(
            self,
            joints=self.joints * (-1, 1, 1),
            images={name: stack[:, :, ::-1] for name, stack in self.images.items()},
            label=mirror_label(self.label),
        )
