"""A loaded model: its classifier, and its own or the shipped networks for spotting and for poses."""

import functools
from typing import NamedTuple

import numpy as np

from ..core.clips import Clip
from ..core.errors import ModelError
from ..core.frames import Array
from ..core.labels import GESTURES, NO_GESTURE, POSE_CLASSES, mirror_label
from ..preprocessing.inputs import build_inputs, images_for
from ..preprocessing.pose import pose_features
from ..preprocessing.windows import window_features
from .folder import CLASSIFIER, EMBEDDER, POSES, SPOTTER, ModelFiles, read_model
from .runtime import Network
from .taught import unpack

EMBEDDED_AT_ONCE = 4


def softmax(logits: Array) -> Array:
    odds = np.exp(logits.astype(np.float64) - logits.max())
    probabilities: Array = odds / odds.sum()
    return probabilities


def _compile(files: ModelFiles, name: str) -> Network:
    return Network(files.file(name), f"{files.name}/{name}")


class Belief(NamedTuple):
    """A spotter's, at one step."""

    probabilities: Array
    """That each built-in gesture has just been made, and last that none has."""
    seconds: float
    """That gesture's length."""
    embedding: Array


class SpottingNetwork:
    """One network serves every hand; each hand keeps a state of its own."""

    def __init__(self, files: ModelFiles) -> None:
        self._network = _compile(files, SPOTTER)

    def blank_state(self) -> Array:
        return np.zeros_like(self._network.inputs["state"])

    def step(self, features: Array, state: Array) -> Belief:
        """Advances `state`."""
        self._network.inputs["features"][0] = features
        self._network.inputs["state"][:] = state
        outputs = self._network.run()
        state[:] = outputs["next_state"]
        scores = outputs["scores"][0, 0]
        return Belief(softmax(scores[:-1]), float(np.exp(min(scores[-1], 2.0))), outputs["embedding"][0, 0].copy())


class PoseNetwork:
    def __init__(self, files: ModelFiles) -> None:
        self._network = _compile(files, POSES)

    def run(self, joints: Array) -> tuple[Array, Array]:
        """The probability of each of `POSE_CLASSES`, and that each finger is raised, the thumb first."""
        self._network.inputs["features"][:] = pose_features(joints[None])
        logits = self._network.run()["logits"][0]
        return softmax(logits[: len(POSE_CLASSES)]), (1 + np.tanh(logits[len(POSE_CLASSES) :] / 2)) / 2


class EmbeddingNetwork:
    def __init__(self, files: ModelFiles) -> None:
        self._network = _compile(files, EMBEDDER)

    def run(self, windows: Array) -> tuple[Array, Array]:
        """Each window's unit vector, and the likeness to a taught gesture that it needs to be one."""
        features = window_features(windows)
        embeddings = []
        bars = []
        for first in range(0, len(features), EMBEDDED_AT_ONCE):
            batch = features[first : first + EMBEDDED_AT_ONCE]
            self._network.inputs["features"][: len(batch)] = batch
            outputs = self._network.run()
            embeddings.append(outputs["embeddings"][: len(batch)].copy())
            bars.append(outputs["bars"][: len(batch)].copy())
        return np.concatenate(embeddings), np.concatenate(bars)


class Model:
    def __init__(self, files: ModelFiles) -> None:
        self.files = files
        self.description = description = files.description
        self.labels = tuple(label for label in description.labels if label != NO_GESTURE)
        self.taught_gestures = unpack(files, "gesture")
        self.taught_poses = unpack(files, "pose")
        self.images = images_for(description.inputs)
        self._classifier = _compile(files, CLASSIFIER)
        outputs = np.size(self._classifier.outputs.get("logits", ()))
        if set(description.inputs) - self._classifier.inputs.keys() or outputs != len(description.labels):
            raise ModelError(
                f"{files.name}: the network's inputs or outputs are not those in its description. "
                "Restore the folder, or train it again."
            )
        default = functools.cache(lambda: read_model("default"))
        self.spotter: SpottingNetwork | None = None
        if description.spotter != "motion":
            self.spotter = SpottingNetwork(files if description.spotter == "own" else default())
        self.pose_network = PoseNetwork(files if POSES in files.contents else default())

    def has_built_in(self, label: str) -> bool:
        """Whether takes under this name are a person's own way of making a gesture that the spotter knows."""
        return bool(self.spotter and self.description.built_in and label in GESTURES and label in self.labels)

    @functools.cached_property
    def embedder(self) -> EmbeddingNetwork:
        return EmbeddingNetwork(self.files if EMBEDDER in self.files.contents else read_model("default"))

    def classify(self, clip: Clip, handedness: str = "right") -> Array:
        """The probability of each of `labels`; what is missing from 1 went to 'no gesture'."""
        description = self.description
        flip = description.right_hand_only and handedness == "left"
        inputs = build_inputs(clip.flipped() if flip else clip, description.inputs, description.preprocessing)
        for name, values in inputs.items():
            self._classifier.inputs[name][0] = values
        logits = self._classifier.run()["logits"]
        seen_as = map(mirror_label, self.labels) if flip else self.labels
        return softmax(logits[0])[[description.labels.index(label) for label in seen_as]]


def load_model(name: str = "default") -> Model:
    """A shipped model by name, or a model folder."""
    return Model(read_model(name))
