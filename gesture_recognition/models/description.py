"""`model.json`: everything about a model but its weights."""

from typing import Any, Literal

from pydantic import Field

from ..core.labels import NO_GESTURE, POSES
from ..core.settings import Settings
from ..preprocessing.inputs import InputName, Preprocessing

FORMAT = 1


class Decision(Settings):
    """How proposals become events. Confidence is a logistic function of both networks' logits."""

    spotter_weight: float = Field(0.0, ge=0)
    classifier_weight: float = Field(1.0, ge=0)
    restlessness_weight: float = Field(0.0, ge=0, description="taken off for a hand that was already busy")
    bias: float = 0.0
    threshold: float = Field(0.4, gt=0, lt=1)
    proposal_floor: float = Field(0.5, gt=0, lt=1, description="the weakest proposal classified")


class Taught(Settings):
    """One of a user's examples; its joints are in `taught.safetensors`, under its position here."""

    kind: Literal["gesture", "pose"]
    label: str = Field(min_length=1)
    tolerance: float = Field(gt=0)


class Provenance(Settings):
    data: tuple[str, ...] = Field((), description="each source, with its credit and terms")
    recipe: dict[str, Any] = Field(default_factory=dict)
    seed: int = 0
    held_out: tuple[str, ...] = ()


class Description(Settings):
    format: Literal[1] = 1
    labels: tuple[str, ...] = Field(min_length=1, description="the classifier's; 'none' rejects")
    inputs: tuple[InputName, ...] = Field(min_length=1)
    preprocessing: Preprocessing = Preprocessing()
    right_hand_only: bool = Field(False, description="a left hand is shown to it mirrored")
    spotter: Literal["own", "default", "motion"] = "motion"
    decision: Decision = Decision()
    taught: tuple[Taught, ...] = ()
    built_in: bool = Field(True, description="false when only what was taught is recognised")
    training: Provenance = Provenance()
    sha256: dict[str, str] = Field(default_factory=dict, description="of each other file")

    @property
    def gestures(self) -> tuple[str, ...]:
        """Every label that the model can put on `/gesture`."""
        return self._vocabulary("gesture", self.labels)

    @property
    def poses(self) -> tuple[str, ...]:
        return self._vocabulary("pose", POSES)

    def _vocabulary(self, kind: str, built_in: tuple[str, ...]) -> tuple[str, ...]:
        labels = [label for label in built_in if self.built_in and label != NO_GESTURE]
        return tuple(dict.fromkeys(labels + [t.label for t in self.taught if t.kind == kind]))
