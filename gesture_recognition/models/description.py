"""`model.json`: everything about a model but its weights."""

from typing import Any, Literal

from pydantic import Field

from ..core.labels import NO_GESTURE, POSES
from ..core.settings import Settings
from ..preprocessing.inputs import InputName, Preprocessing

FORMAT = 2


class Decision(Settings):
    """How proposals become events. Confidence is a logistic function of both networks' logits."""

    spotter_weight: float = Field(0.0, ge=0)
    classifier_weight: float = Field(1.0, ge=0)
    bias: float = 0.0
    threshold: float = Field(0.4, gt=0, lt=1)
    refractory_s: float = Field(0.35, ge=0, le=5, description="a hand's silence after each event")
    proposal_floor: float = Field(0.5, gt=0, lt=1, description="the weakest proposal classified")


class Taught(Settings):
    """One of a user's examples; its joints are in the `taught` file, under its position here."""

    kind: Literal["gesture", "pose"]
    label: str = Field(min_length=1)
    tolerance: float = Field(0.0, ge=0, description="a pose's: how far a hand's outline may be from it")
    handicap: float = Field(0.0, description="a gesture's: logits taken off, to keep it clear of other movement")
    turns: bool = Field(False, description="a gesture's: whether its path counts at every angle")
    circles: Literal[-1, 0, 1] = Field(
        0, description="a gesture's: 1 if it is part of a clockwise circle, -1 the other way"
    )


class Provenance(Settings):
    data: tuple[str, ...] = Field((), description="each source, with its credit and terms")
    recipe: dict[str, Any] = Field(default_factory=dict)
    seed: int = 0
    held_out: tuple[str, ...] = ()


class Description(Settings):
    format: Literal[2] = 2
    labels: tuple[str, ...] = Field(min_length=1, description="the classifier's; 'none' rejects")
    inputs: tuple[InputName, ...] = Field(min_length=1)
    preprocessing: Preprocessing = Preprocessing()
    right_hand_only: bool = Field(False, description="a left hand is shown to it mirrored")
    spotter: Literal["own", "default", "motion"] = "motion"
    decision: Decision = Decision()
    taught: tuple[Taught, ...] = ()
    built_in: bool = Field(True, description="false when only what was taught is recognised")
    training: Provenance = Provenance()
    pose_training: Provenance | None = Field(None, description="of its own pose network, if it has one")
    embedder_training: Provenance | None = Field(None, description="of its own embedder, if it has one")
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
