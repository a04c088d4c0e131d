"""A loaded model: its classifier and, if it has one, its spotting network."""

import numpy as np

from ..core.clips import Clip
from ..core.errors import ModelError
from ..core.frames import Array
from ..core.labels import GESTURES, NO_GESTURE, mirror_label
from ..preprocessing.inputs import build_inputs, images_for
from .folder import CLASSIFIER, SPOTTER, ModelFiles, read_model
from .runtime import Network, read_graph
from .taught import unpack


def softmax(logits: Array) -> Array:
    odds = np.exp(logits.astype(np.float64) - logits.max())
    probabilities: Array = odds / odds.sum()
    return probabilities


def _compile(files: ModelFiles, name: str) -> Network:
    return Network(read_graph(files.file(name), f"{files.name}/{name}"))


class SpottingNetwork:
    """One network serves every hand; each hand keeps a state of its own."""

    def __init__(self, files: ModelFiles) -> None:
        self._network = _compile(files, SPOTTER)

    def blank_state(self) -> Array:
        return np.zeros_like(self._network.inputs["state"])

    def step(self, features: Array, state: Array) -> tuple[Array, float]:
        """Advance `state`. Gives each built-in gesture's probability and its length in seconds."""
        self._network.inputs["features"][0], self._network.inputs["state"][:] = features, state
        outputs = self._network.run()
        state[:] = outputs["next_state"]
        scores = outputs["scores"][0, 0]
        return softmax(scores[:-1])[: len(GESTURES)], float(np.exp(min(scores[-1], 2.0)))


class Model:
    def __init__(self, files: ModelFiles) -> None:
        self.files = files
        self.description = description = files.description
        self.labels = tuple(label for label in description.labels if label != NO_GESTURE)
        self.taught_gestures, self.taught_poses = unpack(files, "gesture"), unpack(files, "pose")
        self.images = images_for(description.inputs)
        self._classifier = _compile(files, CLASSIFIER)
        outputs = np.size(self._classifier.outputs.get("logits", ()))
        if set(description.inputs) - self._classifier.inputs.keys() or outputs != len(description.labels):
            raise ModelError(
                f"{files.name}: the network's inputs or outputs are not those in its description. "
                "Restore the folder, or train it again."
            )
        self.spotter: SpottingNetwork | None = None
        if description.spotter != "motion":
            owner = files if description.spotter == "own" else read_model("default")
            self.spotter = SpottingNetwork(owner)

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
