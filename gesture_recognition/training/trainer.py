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
from ..datasets.base import ClipSet, split_people
from ..models.description import Description, Provenance
from ..models.folder import CLASSIFIER, EMBEDDER, POSES, SPOTTER, ModelFiles, check_free, write_model
from ..models.model import EMBEDDED_AT_ONCE
from ..models.networks.base import Classifier
from ..models.networks.dgr import Dgr, DgrOptions
from ..models.networks.embedder import Embedder
from ..models.networks.guided_fusion import GuidedFusion, GuidedFusionOptions
from ..models.networks.gvar_fusion import GvarFusion, GvarFusionOptions
from ..models.networks.poses import pose_network
from ..models.networks.spotter import Spotter, SpotterOptions
from ..preprocessing.inputs import HAND_CROP, build_inputs, images_for
from ..preprocessing.motion import FEATURES
from ..preprocessing.pose import POSE_FEATURES
from ..preprocessing.windows import POINTS, WINDOW_FEATURES
from . import likeness, poses
from .classification import clip_task
from .curves import curve_files
from .export import to_onnx
from .loop import fit
from .recipe import Recipe, StreamRecipe
from .streams import corpus, windows
from .streams.spotting import spotting_task
from .streams.variation import Repertoire

_NETWORKS: dict[str, tuple[Callable[[int, Any, Any], Classifier], type[Settings]]] = {
    "gvar_fusion": (GvarFusion, GvarFusionOptions),
    "dgr": (Dgr, DgrOptions),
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
    def checkpoints(self) -> Path:
        return self.output.with_name(f"{self.output.name}.training")

    def provenance(self, data: list[str]) -> Provenance:
        recipe = self.recipe.model_dump(mode="json", exclude={"decision"})
        return Provenance(data=tuple(data), recipe=recipe, seed=self.seed, held_out=self.held_out)

    def begin(self, data: list[str]) -> Provenance:
        check_free(self.output)
        provenance = self.provenance(data)
        self.checkpoints.mkdir(parents=True, exist_ok=True)
        record = self.checkpoints / "run.json"
        if record.exists() and record.read_text("utf-8") != provenance.model_dump_json():
            raise SettingsError(
                f"{self.checkpoints} holds an unfinished run with another recipe, seed or data set. "
                "Repeat that command to finish it, delete that folder, or choose another --output."
            )
        record.write_text(provenance.model_dump_json(), "utf-8")
        return provenance

    def finish(self, network: Classifier, example: Clip, files: dict[str, bytes], **fields: Any) -> None:
        settings = self.recipe.preprocessing
        inputs = {k: v[None] for k, v in build_inputs(example, network.inputs, settings).items()}
        description = Description(
            inputs=network.inputs, preprocessing=settings, decision=self.recipe.decision, **fields
        )
        write_model(self.output, description, files | {CLASSIFIER: to_onnx(network, inputs, ["logits"])})
        shutil.rmtree(self.checkpoints)

    def add_to(self, base: ModelFiles, files: dict[str, bytes], **fields: Any) -> None:
        write_model(self.output, base.description.model_copy(update=fields), base.contents | files)
        shutil.rmtree(self.checkpoints)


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
    curves = fit(network, task, recipe.schedule, run.seed, run.checkpoints / "classifier.pt")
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
    recipe = run.recipe
    provenance = run.begin(corpus.credit_lines(root))
    episodes = corpus.read_corpus(root, recipe.preprocessing)
    for fold in run.held_out:
        episodes = corpus.without_fold(episodes, fold)
    repertoire = Repertoire(episodes, streams.mix, run.seed)

    torch.manual_seed(run.seed)
    spotter = Spotter(len(GESTURES), parse_settings(SpotterOptions, streams.spotter, "spotter"))
    task = spotting_task(spotter, repertoire, streams.schedule.batch_size, streams.steps_per_epoch)
    curves = {"spotter": fit(spotter, task, streams.schedule, run.seed, run.checkpoints / "spotter.pt")}

    network = build_network(recipe, len(windows.LABELS), run.seed)
    task = windows.window_task(recipe, network.inputs, repertoire, spotter, streams)
    curves["classifier"] = fit(network, task, recipe.schedule, run.seed, run.checkpoints / "classifier.pt")

    step = {"features": np.zeros((1, 1, FEATURES)), "state": spotter.blank_state().numpy()}
    files = curve_files(curves) | {SPOTTER: to_onnx(spotter, step, ["scores", "next_state", "embedding"])}
    example = episodes["shrec"][0].clip
    run.finish(network, example, files, labels=windows.LABELS, spotter="own", training=provenance)


def train_on_poses(run: Run, base: ModelFiles, root: Path) -> None:
    """A copy of `base` with a new pose network. `run.held_out` names a fold."""
    provenance = run.begin(poses.credit_lines(root))
    options = parse_settings(poses.PoseOptions, run.recipe.options, "options")
    torch.manual_seed(run.seed)
    network = pose_network(options.width)
    task = poses.pose_task(root, run.held_out, run.recipe, options)
    curves = fit(network, task, run.recipe.schedule, run.seed, run.checkpoints / "poses.pt")
    files = curve_files({"poses": curves})
    files[POSES] = to_onnx(network, {"features": np.zeros((1, POSE_FEATURES))}, ["logits"])
    run.add_to(base, files, pose_training=provenance)


def train_embedder(run: Run, base: ModelFiles, root: Path) -> None:
    """A copy of `base` with a new embedder. `run.held_out` names a fold."""
    provenance = run.begin(likeness.credit_lines(root))
    options = parse_settings(likeness.LikenessOptions, run.recipe.options, "options")
    torch.manual_seed(run.seed)
    network = Embedder(options.width, options.size)
    task = likeness.likeness_task(root, run.held_out, run.recipe.schedule.batch_size, options)
    files = curve_files(
        {"embedder": fit(network, task, run.recipe.schedule, run.seed, run.checkpoints / "embedder.pt")}
    )
    example = {"features": np.zeros((EMBEDDED_AT_ONCE, POINTS, WINDOW_FEATURES))}
    files[EMBEDDER] = to_onnx(network, example, ["embeddings", "bars"])
    run.add_to(base, files, embedder_training=provenance)
