"""Teaching the pose network: real hands in poses, against real hands that mean nothing."""

import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from pydantic import Field
from torch import Tensor, nn
from torch.nn import functional

from ..core.frames import JOINTS, Array
from ..core.labels import COUNTED, NO_GESTURE, POSE_CLASSES, RAISED_FINGERS
from ..core.settings import Settings
from ..datasets import people, webcams
from ..models.networks.poses import FINGERS
from ..preprocessing import skeleton
from ..preprocessing.pose import pose_features
from ..simulation.hand import (
    FINGER_BENDS,
    PITCH,
    POSE_SIZE,
    ROLL,
    SHAPE,
    THUMB_BENDS,
    TWIST,
    X,
    Y,
    Z,
    film,
    joints_of,
    rotation,
)
from ..simulation.motion import pose
from ..simulation.styles import POSE_SHAPES
from . import augmentation
from .loop import Task
from .recipe import Recipe
from .streams.corpus import is_held_out

_HAGRID = {
    "palm": "11111",
    "stop": "11111",
    "stop_inverted": "11111",
    "fist": "00000",
    "like": "10000",
    "dislike": "10000",
    "peace": "01100",
    "one": "01000",
    "ok": "00111",
    "call": "10001",
    "rock": "01001",
}
_NAMES = {fingers: name for name, fingers in RAISED_FINGERS.items() if not name.startswith(("thumb", "ok"))}
_NAMES["11000"] = "pointing"
_ASPECTS = np.array([9 / 16, 3 / 4, 1, 4 / 3, 16 / 9])
_PALM_JOINTS = [skeleton.WRIST, skeleton.THUMB_ROOT, *skeleton.KNUCKLES]
_COMMON_COUNTS = ("01110", "01111", "11100")
_EACH = 1500
"""Hands made for each way of showing a pose."""
_UNKNOWN = -1.0


class PoseOptions(Settings):
    width: int = Field(160, ge=2)
    idle_share: float = Field(0.5, gt=0, lt=1, description="of each batch")
    steps_per_epoch: int = Field(250, ge=1)


def credit_lines(root: Path) -> list[str]:
    sources = webcams.describe_sources(root / "mediapipe" / "clips")
    thanking = [source for source, about in sources.items() if "thanks" in about["labels"]]
    idle = [webcams.IDLE_CREDIT, people.CREDITS["talks"], people.CREDITS["hand_washing"]]
    return [people.HAGRID_CREDIT, *idle, *webcams.clip_credits(root / "mediapipe" / "clips", thanking)]


def _in_palms(joints: Array) -> Array:
    """Right hands in palm sizes, around their palm."""
    local = skeleton.describe(joints).local
    local[skeleton.rightness(local) < 0, :, X] *= -1
    in_palms: Array = local.astype(np.float32)
    return in_palms


def _proportions(joints: Array) -> Array:
    """The lengths that no pose changes, as logarithms around their mean."""
    ends = np.array([*((skeleton.WRIST, k) for k in skeleton.KNUCKLES), (skeleton.INDEX_BASE, skeleton.LITTLE_BASE)])
    lengths = np.log(np.linalg.norm(joints[..., ends[:, 0], :] - joints[..., ends[:, 1], :], axis=-1) + 1e-6)
    centred: Array = lengths - lengths.mean(axis=-1, keepdims=True)
    return centred


def _undistorted(landmarks: Array, usual: Array) -> Array:
    """Each photo's shape is taken to be the one that gives its palm the usual proportions."""
    stretched = landmarks[:, None] * np.stack([_ASPECTS, np.ones(len(_ASPECTS)), _ASPECTS], axis=1)[:, None]
    # Nearly all are upright photos, so other shapes must fit clearly better.
    misfit = np.square(_proportions(stretched) - usual).sum(axis=-1) + 0.03 * (_ASPECTS > 0.8)
    best: Array = stretched[np.arange(len(landmarks)), misfit.argmin(axis=1)]
    return best


def _turned(hands: Array, axis: int, degrees: Array) -> Array:
    turned: Array = hands @ rotation(axis, degrees).transpose(0, 2, 1)
    return turned


def _tipped(hands: Array, degrees: Array) -> Array:
    """Hands that lie sideways, with their knuckles lowered by this much."""
    return _turned(hands, Z, degrees * np.sign(hands[:, skeleton.MIDDLE_BASE, X] - hands[:, skeleton.WRIST, X]))


def _grafted(fingers: str, real: dict[str, Array], rng: np.random.Generator) -> Array:
    """Real open hands, with the folded fingers of real fists: every combination that the photos lack."""
    hands, fists = (real[name][rng.integers(len(real[name]), size=_EACH)] for name in ("palm", "fist"))
    left, _, right = np.linalg.svd(fists[:, _PALM_JOINTS].transpose(0, 2, 1) @ hands[:, _PALM_JOINTS])
    left[..., 2] *= np.sign(np.linalg.det(left @ right))[:, None]
    fists = fists @ left @ right
    for finger in (finger for finger, raised in enumerate(fingers) if raised == "0"):
        base = skeleton.THUMB_ROOT + 4 * finger
        hands[:, base : base + 4] = fists[:, base : base + 4] + hands[:, base, None] - fists[:, base, None]
    return hands


def _synthetic(poses: Array, rng: np.random.Generator) -> Array:
    spread = np.zeros(POSE_SIZE)
    spread[[ROLL, PITCH, TWIST]] = 8, 12, 20
    spread[SHAPE] = 5
    return _in_palms(film(joints_of(poses + pose(None, {Z: 0.7}) + rng.normal(size=(_EACH, POSE_SIZE)) * spread)))


def _posed(real: dict[str, Array], rng: np.random.Generator) -> Iterator[tuple[str, str, Array]]:
    """Each class, the fingers that are raised, and hands that show it."""

    def drawn(name: str) -> Array:
        return real[name][rng.integers(len(real[name]), size=_EACH)]

    for name, fingers in _HAGRID.items():
        label = {"like": "thumb_up", "dislike": "thumb_down", "ok": "ok"}.get(name, _NAMES.get(fingers, COUNTED))
        yield from [(label, fingers, drawn(name))] * 3
    for fingers in ("".join(digits) for digits in itertools.product("01", repeat=FINGERS)):
        if fingers not in ("00000", "10000", "11111", RAISED_FINGERS["ok"]):
            often = fingers in (*_NAMES, *_COMMON_COUNTS)
            yield _NAMES.get(fingers, COUNTED), fingers, _grafted(fingers, real, rng)[: _EACH if often else _EACH // 8]
            if fingers in (RAISED_FINGERS["love_you"], *_COMMON_COUNTS):
                yield _NAMES.get(fingers, COUNTED), fingers, _grafted(fingers, real, rng)
    for label, (shape, fingers) in POSE_SHAPES.items():
        yield label if label in RAISED_FINGERS else COUNTED, fingers, _synthetic(shape, rng)[: _EACH // 2]
    yield "open_palm", "11111", _synthetic(pose("flat"), rng)[: _EACH // 2]
    for label, name in (("thumb_up", "like"), ("thumb_down", "dislike")) * 2:
        # An outstretched arm shows the knuckles end on.
        hands = _turned(drawn(name), Y, rng.uniform(-110, 110, _EACH))
        yield label, "10000", hands
        yield label, "10000", _turned(hands, X, rng.normal(0, 20, _EACH)) * (1, 1, 0.6)
    for label in ("thumb_up", "thumb_down"):
        yield label, "10000", _turned(_synthetic(POSE_SHAPES[label][0], rng), Y, rng.uniform(-110, 110, _EACH))
    yield "thumb_down", "10000", _turned(drawn("like"), Z, rng.normal(180, 12, _EACH))
    yield "thumb_up", "10000", _turned(drawn("dislike"), Z, rng.normal(180, 12, _EACH))
    yield COUNTED, "10000", _tipped(drawn("like"), rng.normal(-80, 8, _EACH))
    yield COUNTED, "10000", _grafted("10000", real, rng)[: _EACH // 2]
    for fingers in (RAISED_FINGERS["victory"], RAISED_FINGERS["love_you"], *_COMMON_COUNTS):
        hands = drawn("peace") if fingers == RAISED_FINGERS["victory"] else _grafted(fingers, real, rng)
        from_behind = _turned(hands, Y, rng.normal(180, 15, _EACH))
        yield _NAMES.get(fingers, COUNTED), fingers, from_behind[: _EACH if fingers in _NAMES else _EACH // 3]
    # Seen from behind, folded fingers are hidden, and are guessed to lie at their knuckles.
    for _ in range(3):
        hands = drawn("peace")
        for base in (skeleton.RING_BASE, skeleton.LITTLE_BASE):
            finger = hands[:, base : base + 4]
            finger += (finger[:, :1] - finger) * rng.uniform(0, 0.7, (_EACH, 1, 1))
        hands[:, [*range(skeleton.THUMB_ROOT, skeleton.INDEX_BASE), *range(skeleton.RING_BEND, JOINTS)], Z] *= -0.15
        yield "victory", RAISED_FINGERS["victory"], _turned(hands, Z, rng.normal(0, 12, _EACH))
    yield from [("open_palm", "11111", drawn("palm"))] * 2
    # A finger points in any direction, also at the camera or the floor.
    for hands in (drawn("one"), _synthetic(pose("one"), rng)):
        hands = _turned(_turned(hands, Y, rng.uniform(-180, 180, _EACH)), X, rng.uniform(-20, 75, _EACH))  # noqa: PLW2901
        yield "pointing", "01000", _turned(hands, Z, rng.uniform(-180, 180, _EACH))
    for hands in (drawn("one"), _grafted("01000", real, rng), *(_synthetic(pose("one"), rng) for _ in range(2))):
        # At a spot on the floor it is seen from the side, with the other fingers hanging loosely below it.
        hands = _turned(hands, Y, rng.uniform(-180, 180, _EACH))  # noqa: PLW2901
        aside = rng.uniform(85, 145, _EACH) * rng.choice([-1, 1], _EACH)
        yield "pointing", "01000", _turned(_turned(hands, X, rng.uniform(-25, 40, _EACH)), Z, aside)


def _at_ease(real: dict[str, Array], rng: np.random.Generator) -> Iterator[Array]:
    """Hands that hang, lie flat or are half closed."""

    def drawn(*names: str) -> Array:
        hands = np.concatenate([real[name] for name in names])
        return hands[rng.integers(len(hands), size=_EACH)]

    for names in (("palm", "stop", "stop_inverted"), ("fist",), ("peace", "ok", "rock")):
        yield _turned(drawn(*names), Z, rng.uniform(85, 275, _EACH))
    yield _turned(drawn("palm", "stop", "stop_inverted", "fist"), X, rng.uniform(75, 180, _EACH))
    yield _turned(drawn("stop", "stop_inverted"), Y, rng.normal(90, 14, _EACH) * rng.choice([-1, 1], _EACH))
    # On a lap or a table the thumb lies on top, but forwards and not up.
    yield _tipped(drawn("like"), rng.uniform(35, 90, _EACH))
    for lowest_deg in (5, 20):
        hands = drawn("like")
        thumb = slice(skeleton.THUMB_BASE, skeleton.THUMB_TIP + 1)
        along = np.linspace(hands[:, skeleton.THUMB_ROOT], hands[:, skeleton.INDEX_BEND], 4, axis=1)[:, 1:]
        hands[:, thumb] += (along - hands[:, thumb]) * rng.uniform(0.65 - lowest_deg / 60, 0.85, (_EACH, 1, 1))
        yield _tipped(hands, rng.uniform(lowest_deg, 60, _EACH))
    for _ in range(2):
        # Around a cup or in a handshake, the thumb is up but the fingers are not closed.
        poses = np.tile(POSE_SHAPES["thumb_up"][0], (_EACH, 1))
        poses[:, FINGER_BENDS] += (pose("loose") - poses)[:, FINGER_BENDS] * rng.uniform(0.5, 1, (_EACH, 1))
        poses[:, THUMB_BENDS] += (pose("claw") - poses)[:, THUMB_BENDS] * rng.uniform(0, 1, (_EACH, 1))
        yield _turned(_synthetic(poses, rng), Y, rng.uniform(-180, 180, _EACH))
    for first, second in (("loose", "claw"), ("claw", "beak"), ("loose", "beak")):
        share = rng.uniform(0.45, 1, (_EACH, 1))
        hands = _synthetic(pose(first) * (1 - share) + pose(second) * share, rng)
        yield _turned(_turned(hands, Y, rng.uniform(-180, 180, _EACH)), Z, rng.normal(0, 60, _EACH))


def _gripping(real: dict[str, Array], rng: np.random.Generator) -> Iterator[Array]:
    """Hands around a bottle, a handle or a sponge. They differ from a thumb up only in degree."""

    def any_way(hands: Array) -> Array:
        hands = _turned(_turned(hands, Y, rng.uniform(-180, 180, _EACH)), X, rng.normal(0, 40, _EACH))
        return _turned(hands, Z, rng.normal(0, 30, _EACH))

    for thumbs in (("thumb", "flat"), ("flat", "claw"), ("claw", "beak")):
        poses = np.tile(POSE_SHAPES["thumb_up"][0], (_EACH, 1))
        # The thing leaves a hollow between the fingers and the palm.
        poses[:, FINGER_BENDS] *= rng.uniform(0.4, 0.72, (_EACH, 1)) * rng.uniform(0.75, 1.15, (_EACH, 2)).repeat(4, 1)
        share = rng.uniform(0.3, 1, (_EACH, 1))
        poses[:, THUMB_BENDS] = (pose(thumbs[0]) * (1 - share) + pose(thumbs[1]) * share)[:, THUMB_BENDS]
        yield any_way(_synthetic(poses, rng))
    for _ in range(2):
        # The thumb lies along a handle, towards the camera or away from it.
        hands = _turned(real["like"][rng.integers(len(real["like"]), size=_EACH)], Y, rng.uniform(-180, 180, _EACH))
        hands = _turned(hands, X, rng.uniform(50, 100, _EACH) * rng.choice([-1, 1], _EACH))
        yield _turned(hands, Z, rng.normal(0, 15, _EACH))


def _mostly_still(joints: Array) -> Array:
    """A moving hand passes through every pose and begins none, so few of its frames count against them."""
    moved = np.abs(joints - np.roll(joints, 6, axis=0))[..., :2].mean(axis=(1, 2)) / skeleton.palm_size(joints)
    kept: Array = joints[skeleton.is_seen(joints) & ((moved < 0.12) | (np.arange(len(joints)) % 12 == 0))]
    return kept


def _idle(root: Path, folds: Sequence[str]) -> list[Array]:
    sources = {
        "idle": webcams.idle_clips(root / "mediapipe" / "idle"),
        "talks": people.read_clips(root, "talks"),
        "washing": people.read_clips(root, "hand_washing"),
    }
    signs = webcams.clips_of_kind(root / "mediapipe" / "clips", "other motion")
    # This sign is a flat hand at the chin, which is also how people listen.
    sources["signs"] = [clip for clip in signs if clip.label == "thanks"]
    kept = [clips for kind, clips in sources.items() if not any(is_held_out(kind, "", fold) for fold in folds)]
    return [_in_palms(np.concatenate([_mostly_still(clip.joints) for clip in clips])) for clips in kept]


def pose_task(root: Path, folds: Sequence[str], recipe: Recipe, options: PoseOptions) -> Task:
    rng = np.random.default_rng(0)
    idle = _idle(root, folds)
    landmarks, names = people.read_hagrid(root)
    photos = _in_palms(_undistorted(landmarks, np.median(_proportions(np.concatenate(idle)), axis=0)))
    real = {name: photos[names == name] for name in _HAGRID}
    kinds = list(_posed(real, rng))
    posed = np.concatenate([hands for _, _, hands in kinds])
    classes = np.concatenate([[POSE_CLASSES.index(label)] * len(hands) for label, _, hands in kinds])
    raised = np.concatenate([[list(map(float, fingers))] * len(hands) for _, fingers, hands in kinds])
    idle.append(np.concatenate(list(_at_ease(real, rng))))
    idle.append(np.concatenate(list(_gripping(real, rng))))
    size = recipe.schedule.batch_size
    each_idle = round(size * options.idle_share / len(idle))

    def batches(rng: np.random.Generator) -> Iterator[list[Array]]:
        for _ in range(options.steps_per_epoch):
            rows = rng.integers(len(posed), size=size - each_idle * len(idle))
            hands = np.concatenate([posed[rows], *(each[rng.integers(len(each), size=each_idle)] for each in idle)])
            placement, view, _ = augmentation.people(rng, size, 0.8)
            hands = (placement @ hands @ view.transpose(0, 2, 1)) * np.exp(
                rng.normal(0, (0.06, 0.06, 0.3), (size, 1, 3))
            )
            hands = _turned(hands, Z, rng.normal(0, 6, size))
            hands[rng.random(size) < 0.5, :, X] *= -1
            hands[rng.random(size) < 0.04, :, Z] = 0
            # Trackers differ most in each finger's depth.
            hands[:, 1:, Z] *= rng.normal(1, 0.35, (size, FINGERS)).repeat(4, axis=1)
            hands += rng.normal(size=hands.shape) * rng.exponential(0.02, (size, 1, 1))
            labels = np.pad(classes[rows], (0, size - len(rows)), constant_values=POSE_CLASSES.index(NO_GESTURE))
            fingers = np.pad(raised[rows], ((0, size - len(rows)), (0, 0)), constant_values=_UNKNOWN)
            yield [pose_features(hands.astype(np.float32)), labels, fingers.astype(np.float32)]

    def loss(network: nn.Module, batch: list[Tensor]) -> Tensor:
        features, labels, fingers = batch
        logits = network(features).float()
        named = functional.cross_entropy(logits[:, :-FINGERS], labels, label_smoothing=recipe.label_smoothing)
        weight = (fingers != _UNKNOWN).float()
        return named + functional.binary_cross_entropy_with_logits(logits[:, -FINGERS:], fingers.clamp_min(0), weight)

    return Task(options.steps_per_epoch, batches, loss)
