"""A recipe: which network to train, and how."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

from pydantic import Field
from ruamel.yaml.error import YAMLError

from ..core.errors import SettingsError, suggest
from ..core.settings import Settings, parse_settings, parse_yaml, read_yaml
from ..models.description import Decision
from ..preprocessing.inputs import Preprocessing

RECIPES = Path(__file__).parent / "recipes"


class Schedule(Settings):
    epochs: int = Field(50, ge=1)
    batch_size: int = Field(16, ge=2)
    optimizer: Literal["adamw", "adam", "muon"] = "adamw"
    learning_rate: float = Field(3e-4, gt=0)
    weight_decay: float = Field(0.1, ge=0)
    warmup_epochs: float = Field(0, ge=0)
    decay: Literal["cosine", "step"] = "cosine"
    step_epochs: int = Field(10, ge=1)
    step_factor: float = Field(0.5, gt=0, le=1)
    max_gradient_norm: float = Field(0, ge=0, description="0 leaves gradients unclipped")


class StreamRecipe(Settings):
    """Train a spotter too, and train both networks on streams stitched from the whole corpus."""

    mix: dict[str, float] = Field(description="each kind of episode's share")
    spotter: dict[str, Any] = Field(default_factory=dict, description="the spotter's options")
    schedule: Schedule = Field(description="the spotter's")
    steps_per_epoch: int = Field(250, ge=1)
    depth_share: float = Field(0.25, gt=0, le=1, description="of the classifier's windows")


class Recipe(Settings):
    network: Literal["gvar_fusion", "dgr", "guided_fusion", "poses", "embedder"]
    options: dict[str, Any] = Field(default_factory=dict, description="the network's own")
    classes: Literal[14, 28] = Field(14, description="SHREC'17 and DHG only")
    preprocessing: Preprocessing = Preprocessing()
    schedule: Schedule = Schedule()
    augmentation: Literal["none", "paper", "strong"] = "none"
    label_smoothing: float = Field(0, ge=0, lt=1)
    mixup: float = Field(0, ge=0, description="the Beta distribution's parameter; 0 is off")
    decision: Decision = Decision()
    streams: StreamRecipe | None = None

    @property
    def is_an_addition(self) -> bool:
        """Whether its network goes into a copy of another model."""
        return self.network in ("poses", "embedder")


def _merged(values: Any, changes: Any) -> Any:
    if not (isinstance(values, dict) and isinstance(changes, dict)):
        return changes
    return values | {key: _merged(values.get(key), change) for key, change in changes.items()}


def _read(name: str) -> Any:
    shipped = {path.stem: path for path in sorted(RECIPES.glob("*.yaml"))}
    path = shipped.get(name, Path(name))
    if not path.is_file():
        raise SettingsError(f"'{name}' is no recipe and no file. {suggest(name, shipped)}")
    return read_yaml(path)


def load_recipe(name: str, changes: Sequence[str] = ()) -> Recipe:
    """A shipped recipe by name, or a YAML file; `changes` are like 'schedule.epochs=5'."""
    values = _read(name)
    if isinstance(values, dict) and "extends" in values:
        values = _merged(_read(str(values.pop("extends"))), values)
    for change in changes:
        keys, _, text = change.partition("=")
        try:
            nested = parse_yaml(text)
        except YAMLError as error:
            raise SettingsError(f"--set {change}: write KEY=VALUE, with the value as in YAML.") from error
        for key in reversed(keys.split(".")):
            nested = {key: nested}
        values = _merged(values, nested)
    return parse_settings(Recipe, values, name)
