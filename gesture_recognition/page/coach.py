"""Teaching and practice from the page: recording, a review of the takes, then learning."""

import getpass
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, Literal

from platformdirs import user_data_path
from pydantic import Field

from ..core.errors import GestureError, SettingsError
from ..core.settings import Settings, parse_settings
from ..datasets.recorded import Take
from ..models.folder import is_shipped
from ..models.model import load_model
from ..pipeline import Pipeline, Result
from ..recognition.holds import Phase
from ..teaching.drills import CuedPractice, Drill, Prompt, Recording
from ..teaching.lesson import Lesson, teach, update
from ..teaching.session import Session
from . import drawing


class _Request(Settings):
    kind: Literal["gesture", "pose", "practice"]
    label: str = ""
    takes: int = Field(5, ge=1, le=20, description="of each gesture")
    idle_s: float = Field(20, ge=0, le=300)


def _learn(name: str, takes: list[Take]) -> tuple[Lesson, str]:
    """A model of the user's grows in place. A shipped one gets a copy, which later lessons add to."""
    folder = user_data_path("gesture_recognition") / Path(name).name
    if is_shipped(name) and not folder.exists():
        return teach(load_model(name), takes, folder), str(folder)
    name = str(folder) if is_shipped(name) else name
    return update(name, takes), name


class Coach:
    def __init__(self) -> None:
        self._session: Session | None = None
        self._drill: Drill | None = None
        self._prompt: Prompt | None = None
        self._lines: list[str] = []
        self._learning: Future[tuple[Lesson, str]] | None = None

    @property
    def _takes(self) -> list[Take]:
        return self._session.takes if self._session else []

    def state(self) -> dict[str, Any]:
        stage = "learning" if self._learning else "recording" if self._drill else "review" if self._takes else "ready"
        takes = [{"name": take.name, "label": take.clip.label} for take in self._takes if take.kind != "idle"]
        return {"stage": stage, "prompt": self._prompt and asdict(self._prompt), "takes": takes, "lines": self._lines}

    def start(self, values: dict[str, Any], pipeline: Pipeline) -> None:
        request = parse_settings(_Request, values, "Not started")
        if self._drill or self._learning:
            raise SettingsError("A lesson is under way. Stop it first.")
        folder = user_data_path("gesture_recognition") / "takes"
        session = Session(folder, getpass.getuser(), pipeline.settings, self._say)
        if request.kind != "practice":
            self._drill = Recording(
                session, request.label, request.kind, request.takes, request.idle_s * (request.kind == "gesture")
            )
        elif labels := [label for label in pipeline.labels if pipeline.model.has_built_in(label)]:
            self._drill = CuedPractice(session, labels, request.takes)
        else:
            raise SettingsError("No built-in gesture is in use. Tick those that you want to practise.")
        self._session = session
        self._lines = []

    def _say(self, line: str) -> None:
        if not line.startswith("Kept"):
            self._lines = [line]

    def stop(self) -> None:
        if isinstance(self._drill, CuedPractice):
            self._lines = self._drill.practice.summary()
        self._drill = None
        self._prompt = None

    def see(self, result: Result) -> Result:
        """What is made for a lesson must command nothing. A palm still stops a robot."""
        if self._drill is None:
            return result
        try:
            self._prompt = self._drill.see(result)
        except OSError as error:
            self._drill = None
            self._prompt = None
            self._lines = [f"Cannot save the take: {error}"]
        if self._prompt is None:
            self.stop()
        ended = [pose for pose in result.poses if pose.phase == Phase.ENDED]
        return replace(result, gestures=[], poses=ended, dials=[], ray=None)

    def _take(self, name: object) -> Take:
        if (take := next((take for take in self._takes if take.name == name), None)) is None:
            raise SettingsError("This lesson has no such take.")
        return take

    def replay(self, name: object) -> Any:
        return drawing.animation(self._take(name).clip.joints)

    def discard(self, name: object) -> None:
        take = self._take(name)
        if self._session and not self._learning:
            (self._session.folder / take.name).unlink(missing_ok=True)
            self._session.takes = [each for each in self._takes if each is not take]

    def learn(self, model: str) -> None:
        """In a thread of its own, so that no frame waits for it."""
        if self._drill or self._learning or not self._takes:
            raise SettingsError("Record some takes first.")
        worker = ThreadPoolExecutor(1)
        self._learning = worker.submit(_learn, model, self._takes)
        worker.shutdown(wait=False)

    def learnt(self) -> str | None:
        """The model's folder, once, when learning has succeeded."""
        if not (self._learning and self._learning.done()):
            return None
        learning = self._learning
        self._learning = None
        try:
            lesson, name = learning.result()
        except (GestureError, OSError) as error:
            self._lines = [str(error)]
            return None
        self._lines = [*lesson.lines, *lesson.warnings, f"The model is {name}."]
        self._session = None
        return name
