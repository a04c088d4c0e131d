"""The one path from a frame to what is published: tracker, gestures, held poses and pointing."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace

from .core.frames import Array, Event, Frame, Hand, frame_of
from .core.timeline import Timeline
from .models.model import Model, load_model
from .preprocessing.inputs import SCENE_COLOUR
from .recognition.dial import DialWatcher
from .recognition.history import HandHistory
from .recognition.holds import PoseEvent, PoseWatcher
from .recognition.pipeline import HandFinder
from .recognition.pointing import Pointer, Ray
from .recognition.recognizer import Miss, Recognizer, check_vocabulary
from .recognition.settings import RecognizerSettings
from .sources.topics import COLOUR, DEPTH
from .tracking.tracker import TrackerSettings


@dataclass(frozen=True)
class Result:
    """What one frame gave."""

    frame: Frame
    """With its hands filled in."""
    gestures: list[Event] = field(default_factory=list)
    poses: list[PoseEvent] = field(default_factory=list)
    ray: Ray | None = None
    """Of the hand that has pointed longest."""
    dials: list[PoseEvent] = field(default_factory=list)
    """Each held pinch, with how far it has been turned or raised as its `value`."""
    raised_palms: list[PoseEvent] = field(default_factory=list)
    """Open palms as soon as they show, for stopping a robot."""
    candidates: list[Event] = field(default_factory=list)
    """Every gesture that was considered, before the threshold and the vocabulary."""
    misses: list[Miss] = field(default_factory=list)
    """The gestures that were seen and not published, with the reason."""
    histories: list[HandHistory] = field(default_factory=list)
    """Of the hands in this frame; the next frame changes them."""

    @property
    def hands(self) -> tuple[Hand, ...]:
        return self.frame.hands or ()


@dataclass(frozen=True)
class Ended:
    """What was being held when the pipeline forgot its hands."""

    poses: list[PoseEvent] = field(default_factory=list)
    dials: list[PoseEvent] = field(default_factory=list)
    gestures: list[Event] = field(default_factory=list)
    candidates: list[Event] = field(default_factory=list)
    """These two only from `finish`."""


def _with_ray(pose: PoseEvent, ray: Ray | None) -> PoseEvent:
    if ray is None:
        return pose
    fingertip_m = tuple(ray.origin_m.tolist())
    return replace(pose, event=replace(pose.event, fingertip_m=fingertip_m, direction=tuple(ray.direction.tolist())))


class Pipeline:
    """Nodes, commands, evaluation and benchmarks all run this, so a replay gives what the live nodes gave."""

    def __init__(
        self,
        model: Model | None = None,
        settings: RecognizerSettings | None = None,
        tracker: TrackerSettings | None = None,
    ) -> None:
        """Without a `model`, the one that `settings` names is loaded."""
        settings = settings or RecognizerSettings()
        self.model = model or load_model(settings.model)
        self._hands = HandFinder(tracker or TrackerSettings(camera_rotation_deg=settings.camera_rotation_deg))
        self._recognizer = Recognizer(self.model, settings)
        self._watcher = PoseWatcher(self.model)
        self._dials = DialWatcher()
        self._pointer = Pointer()
        self._timeline = Timeline()

    @property
    def settings(self) -> RecognizerSettings:
        return self._recognizer.settings

    def configure(self, settings: RecognizerSettings, names: Collection[str] = ()) -> Ended:
        """`names` were set. Setting the model reloads it, for a folder that was trained again; poses then end."""
        if "model" not in names:
            check_vocabulary(self.model, settings)
            self._recognizer.settings = settings
            return Ended()
        recognizer = Recognizer(load_model(settings.model), settings)
        ended = self.reset()
        self.model = recognizer.model
        self._recognizer = recognizer
        self._watcher = PoseWatcher(self.model)
        return ended

    @property
    def labels(self) -> tuple[str, ...]:
        """The gestures that can be published."""
        return self._recognizer.labels

    @property
    def images(self) -> set[str]:
        """Which of the camera's images the model looks at, beyond the hands."""
        if SCENE_COLOUR in self.model.images:
            return {COLOUR, DEPTH}
        return {DEPTH} if self.model.images else set()

    def scores(self) -> Array:
        """The spotter's present belief in each built-in gesture."""
        return self._recognizer.scores()

    def track(self, frame: Frame) -> Frame:
        """The first stage alone; `process` does not repeat it."""
        return self._hands.find(frame)

    def process(self, frame: Frame | Array, *, poses: bool = True) -> Result:
        """An RGB image counts as taken now. Leaving out `poses`, and with them rays and dials, saves their cost."""
        frame = self.track(frame_of(frame))
        steady_ns = self._timeline.steady_ns(frame.stamp_ns)
        gestures = self._recognizer.process(replace(frame, stamp_ns=steady_ns) if self._timeline.offset_ns else frame)
        histories = self._recognizer.histories
        held = self._watcher.update(histories, frame, self.settings.hold_s) if poses else self._watcher.release_all()
        rays = self._pointer.update(steady_ns, self._watcher.pointing)
        return Result(
            frame,
            list(map(self._restamped, gestures)),
            self._restamped_poses([_with_ray(pose, rays.get(pose.event.hand_id)) for pose in held]),
            next((replace(ray, stamp_ns=frame.stamp_ns) for ray in rays.values()), None),
            self._restamped_poses(self._dials.update(histories) if poses else self._dials.release_all()),
            self._restamped_poses(self._watcher.raised_palms),
            list(map(self._restamped, self._recognizer.candidates)),
            [replace(miss, event=self._restamped(miss.event)) for miss in self._recognizer.misses],
            histories.in_view(),
        )

    def finish(self) -> Ended:
        """At a recording's end: decide on the gestures that it cut short, and forget every hand."""
        gestures = list(map(self._restamped, self._recognizer.finish()))
        candidates = list(map(self._restamped, self._recognizer.candidates))
        return replace(self.reset(), gestures=gestures, candidates=candidates)

    def reset(self) -> Ended:
        """Forget every hand."""
        poses = self._restamped_poses(self._watcher.release_all())
        dials = self._restamped_poses(self._dials.release_all())
        self._hands.reset()
        self._recognizer.histories.clear()
        self._pointer = Pointer()
        self._timeline = Timeline()
        return Ended(poses, dials)

    def _restamped(self, event: Event) -> Event:
        """By the camera's own clock again."""
        if not (offset_ns := self._timeline.offset_ns):
            return event
        stamps = {name: getattr(event, name) - offset_ns for name in ("stamp_ns", "start_ns", "end_ns")}
        return replace(event, **stamps)

    def _restamped_poses(self, poses: list[PoseEvent]) -> list[PoseEvent]:
        offset_ns = self._timeline.offset_ns
        return [replace(p, event=self._restamped(p.event), began_ns=p.began_ns - offset_ns) for p in poses]
