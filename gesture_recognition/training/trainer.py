"""From a recipe and data to a model folder."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch

from ..core.clips import Clip
from ..core.errors import SettingsError
from ..core.labels import GESTURES
from ..core.settings import Settings, parse_settings
from ..models.description import Description, Provenance
from ..models.folder import CLASSIFIER, SPOTTER, check_free, write_model
from ..models.networks.base import Classifier
from ..models.networks.dgr import Dgr, DgrOptions
from ..models.networks.guided_fusion import GuidedFusion, GuidedFusionOptions
from ..models.networks.gvar_fusion import GvarFusion, GvarFusionOptions
from ..models.networks.motion_fusion import MotionFusion, MotionFusionOptions
from ..models.networks.spotter import Spotter, SpotterOptions
from ..preprocessing.inputs import HAND_CROP, build_inputs, images_for
from ..preprocessing.motion import FEATURES
from .classification import clip_task
from .curves import curve_files
from .datasets.base import ClipSet, split_people
from .export import to_onnx
from .loop import fit
from .recipe import Recipe, StreamRecipe
from .streams import corpus, windows
from .streams.spotting import spotting_task
from .streams.stitching import Stitcher

_NETWORKS: dict[str, tuple[Callable[[int, Any, Any], Classifier], type[Settings]]] = {
    "gvar_fusion": (GvarFusion, GvarFusionOptions),
    "dgr": (Dgr, DgrOptions),
    "motion_fusion": (MotionFusion, MotionFusionOptions),
    "guided_fusion": (GuidedFusion, GuidedFusionOptions),
}


def build_network(recipe: Recipe, classes: int, seed: int = 0) -> Classifier:
    network, options = _NETWORKS[recipe.network]
    torch.manual_seed(seed)
    return network(classes, recipe.preprocessing, parse_settings(options, recipe.options, "options"))


@dataclass(frozen=True)
class Run:
    """Checkpoints lie beside `output` until the model is written, so a killed run goes on."""

    recipe: Recipe
    output: Path
    seed: int = 0
    held_out: tuple[str, ...] = ()

    @property
    def workshop(self) -> Path:
        return self.output.with_name(f"{self.output.name}.training")

    def begin(self, data: list[str]) -> Provenance:
        check_free(self.output)
        recipe = self.recipe.model_dump(mode="json", exclude={"decision"})
        provenance = Provenance(data=tuple(data), recipe=recipe, seed=self.seed, held_out=self.held_out)
        self.workshop.mkdir(parents=True, exist_ok=True)
        record = self.workshop / "run.json"
        if record.exists() and record.read_text() != provenance.model_dump_json():
            raise SettingsError(
                f"{self.workshop} holds an unfinished run with another recipe, seed or data set. "
                "Repeat that command to finish it, delete that folder, or choose another --output."
            )
        record.write_text(provenance.model_dump_json())
        return provenance

    def finish(self, network: Classifier, example: Clip, files: dict[str, bytes], **fields: Any) -> None:
        settings = self.recipe.preprocessing
        inputs = {k: v[None] for k, v in build_inputs(example, network.inputs, settings).items()}
        description = Description(
            inputs=network.inputs, preprocessing=settings, decision=self.recipe.decision, **fields
        )
        write_model(self.output, description, files | {CLASSIFIER: to_onnx(network, inputs, ["logits"])})
        shutil.rmtree(self.workshop)


def train_on_clips(run: Run, data: ClipSet, clips: list[Clip]) -> None:
    """`clips` is the training split; the people in `run.held_out` only draw the curves."""
    recipe = run.recipe
    train, validation = split_people(clips, set(run.held_out))
    network = build_network(recipe, len(data.labels), run.seed)
    if HAND_CROP in images_for(network.inputs) and not any(HAND_CROP in clip.images for clip in train):
        raise SettingsError(
            "This network reads the hand's depth, and no clip has any, so it would fail once a camera gave some. "
            "Use --recipe benchmark-14 --set options.depth=false."
        )
    provenance = run.begin([data.credit])
    task = clip_task(recipe, network.inputs, data.labels, train, validation)
    curves = fit(network, task, recipe.schedule, run.seed, run.workshop / "classifier.pt")
    run.finish(
        network,
        train[0],
        curve_files({"classifier": curves}),
        labels=data.labels,
        right_hand_only=data.is_built_in,
        spotter="default" if data.is_built_in else "motion",
        training=provenance,
    )


def train_on_streams(run: Run, streams: StreamRecipe, root: Path) -> None:
    """First the spotter, then the classifier on its proposals. `run.held_out` names a fold."""
    recipe, provenance = run.recipe, run.begin(corpus.credit_lines(root))
    episodes = corpus.read_corpus(root, recipe.preprocessing)
    for fold in run.held_out:
        episodes, _ = corpus.split_fold(episodes, fold)
    stitcher = Stitcher(episodes, streams.mix, run.seed)

    torch.manual_seed(run.seed)
    spotter = Spotter(len(GESTURES), parse_settings(SpotterOptions, streams.spotter, "spotter"))
    task = spotting_task(stitcher, streams.schedule.batch_size, streams.steps_per_epoch)
    curves = {"spotter": fit(spotter, task, streams.schedule, run.seed, run.workshop / "spotter.pt")}

    network = build_network(recipe, len(windows.LABELS), run.seed)
    task = windows.window_task(recipe, network.inputs, stitcher, spotter, streams.steps_per_epoch)
    curves["classifier"] = fit(network, task, recipe.schedule, run.seed, run.workshop / "classifier.pt")

    step = {"features": np.zeros((1, 1, FEATURES)), "state": spotter.blank_state(1).numpy()}
    files = curve_files(curves) | {SPOTTER: to_onnx(spotter, step, ["scores", "next_state"])}
    example = episodes["shrec"][0].clip
    run.finish(network, example, files, labels=windows.LABELS, spotter="own", training=provenance)
