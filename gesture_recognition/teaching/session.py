"""A recording session: prompting, cutting, and saving each take as soon as it is finished."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..core.clips import Clip
from ..core.errors import SettingsError
from ..core.frames import NS_PER_S, Frame
from ..core.labels import NO_GESTURE
from ..datasets.recorded import Kind, Take, save_take
from ..recognition.settings import RecognizerSettings
from .cutting import TakeCutter, whole_take

MAX_LABEL_LENGTH = 64
PROMPTS = {
    "gesture": "hold still, make the gesture, and hold still again",
    "pose": "hold the pose still, then lower your hand",
}


@dataclass
class Session:
    folder: Path
    person: str
    settings: RecognizerSettings
    say: Callable[[str], object]
    takes: list[Take] = field(default_factory=list)
    """Those that were saved."""

    @property
    def kept(self) -> int:
        return sum(take.kind != "idle" for take in self.takes)

    @staticmethod
    def check_label(text: str) -> str:
        label = text.strip()
        if not 0 < len(label) <= MAX_LABEL_LENGTH or not label.isprintable() or label in (NO_GESTURE, "all"):
            raise SettingsError(
                f"A label is 1 to {MAX_LABEL_LENGTH} printable characters, and not '{NO_GESTURE}' or 'all'."
            )
        return label

    def keep(self, label: str, kind: Kind, result: Clip | str | None) -> None:
        if isinstance(result, str):
            self.say(f"Not kept: {result}.")
        elif result is not None:
            take = Take(kind, replace(result, label=label, person=self.person))
            path = save_take(self.folder, take)
            self.takes.append(replace(take, name=path.name))
            self.say(f"Kept {path.name} ({result.time_s[-1]:.1f} s).")

    def collect(self, label: str, kind: Kind, frames: Iterable[Frame], takes: int, *, prompt: bool = False) -> None:
        """Until the session has `takes` takes, or the frames run out."""
        cutter = TakeCutter(kind, self.settings)
        prompted = None
        for frame in frames:
            if self.kept >= takes:
                return
            if prompt and prompted != self.kept:
                prompted = self.kept
                self.say(f"'{label}', take {self.kept + 1} of {takes}: {PROMPTS[kind]}.")
            self.keep(label, kind, cutter.add(frame))

    def keep_whole(self, label: str, kind: Kind, frames: Iterable[Frame]) -> None:
        self.keep(label, kind, whole_take(frames, self.settings))

    def collect_idle(self, frames: Iterable[Frame], seconds: float = math.inf) -> None:
        cutter = TakeCutter("idle", self.settings)
        start_ns = None
        for frame in frames:
            start_ns = frame.stamp_ns if start_ns is None else start_ns
            if frame.stamp_ns - start_ns > seconds * NS_PER_S:
                return
            self.keep("idle", "idle", cutter.add(frame))
