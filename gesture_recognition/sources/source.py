"""Any recording by its path: a bag, a video or landmarks."""

import functools
import weakref
from collections.abc import Collection, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..core.addresses import camera_name, is_camera
from ..core.errors import SourceError
from ..core.frames import Frame
from ..core.problems import Problems
from ..core.truth import Truth
from .bag_files import SUFFIXES, BagFile
from .bags import bag_frames, bag_roles, bag_truths, needed_roles
from .label_files import read_labels
from .landmarks import read_recording
from .topics import COLOUR, DEPTH
from .videos import video_frames


@dataclass
class Source:
    path: Path
    mirrored: bool = False
    """Says that the images are flipped; a recording that says so itself needs no telling."""
    camera: str = ""
    """Part of the topics' names, to choose among a bag's cameras."""
    problems: Problems = field(default_factory=Problems)
    origin_ns: int = 0
    """The first frame's stamp, once `frames` has given it."""

    def __post_init__(self) -> None:
        self.path = Path(self.path)
        if is_camera(name := str(self.path)):
            raise SourceError(f"{camera_name(name)} is a live camera, not a recording. Use `gesture run`.")
        if not self.path.exists():
            raise SourceError(f"{self.path} does not exist. Check the path.")
        self.is_bag = self.path.is_dir() or self.path.suffix in SUFFIXES or self.path.name == "metadata.yaml"
        self.is_landmarks = not self.is_bag and self.path.suffix.lower() == ".npz"

    @functools.cached_property
    def bag(self) -> BagFile:
        """Open for as long as this source lives, since opening may mean unpacking or salvaging all of it."""
        stack = ExitStack()
        weakref.finalize(self, stack.close)
        return stack.enter_context(BagFile(self.path, self.problems))

    def _read(self, images: Collection[str], *, lazy: bool) -> Iterator[Frame]:
        if self.is_bag:
            roles = needed_roles(bag_roles(self.bag, self.camera, self.problems), images)
            yield from bag_frames(self.bag, roles, self.problems, lazy=lazy)
        elif self.is_landmarks:
            yield from read_recording(self.path).frames()
        else:
            yield from video_frames(self.path, self.problems)

    def frames(self, images: Collection[str] = (COLOUR, DEPTH), *, lazy: bool = False) -> Iterator[Frame]:
        """`images` are the ones wanted even if hands were recorded, so that no tracker will run.

        If `lazy`, depth is made only once a hand is found, and only around it.
        """
        count = 0
        for count, frame in enumerate(self._read(images, lazy=lazy), start=1):
            if count == 1:
                self.origin_ns = frame.stamp_ns
            yield replace(frame, mirrored=True) if self.mirrored else frame
        if not count:
            raise SourceError(f"{self.path} has no usable frame. `gesture doctor {self.path}` says why.")

    def truths(self) -> list[Truth] | None:
        """From a CSV beside or inside it, a topic or cues; None if it is not labelled."""
        folder = self.path if self.path.is_dir() else self.path.parent
        path = self.path.resolve() if self.path.name in ("", "..") else self.path
        beside = path.parent / f"{path.name if path.is_dir() else path.stem}.csv"
        inside = sorted(folder.glob("*.csv")) if (folder / "metadata.yaml").exists() and self.is_bag else []
        if len(inside) > 1:
            raise SourceError(f"{folder} holds several CSV files. Choose one with --labels.")
        if found := [path for path in (beside, *inside) if path.is_file()]:
            return read_labels(found[0])
        if self.is_bag:
            next(self.frames(()))
            return bag_truths(self.bag, self.origin_ns)
        if self.is_landmarks:
            return [Truth(label, when_s) for when_s, label in read_recording(self.path).cues] or None
        return None
