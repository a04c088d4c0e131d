"""How far a robot is driven by hands that mean nothing, each of which has just shown the wake pose.

commands.py [MODEL]   with a pose network that was trained with --hold-out, only what it left out
"""

import sys
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np
from common import data_root, header, row
from poses import idle_streams

from gesture_recognition.consumers.arming import Arming
from gesture_recognition.consumers.commander import Commander
from gesture_recognition.consumers.places import NoTransformError
from gesture_recognition.consumers.robot import Action, RobotSettings
from gesture_recognition.core.frames import Array, Event, Frame
from gesture_recognition.core.settings import load_settings
from gesture_recognition.models.model import load_model
from gesture_recognition.pipeline import Pipeline

EXAMPLE = Path(__file__).parents[1] / "config/robot.yaml"


class Recorder:
    """Stands in for a robot that has no tf2, and is done with each action at once."""

    def __init__(self) -> None:
        self.actions: list[Action] = []

    def act(self, action: Action) -> None:
        self.actions.append(action)

    def is_busy(self) -> bool:
        return False

    def cancel(self) -> None:
        pass

    def transform(self, frame: str, event: Event) -> Array:
        raise NoTransformError(f"tf2 has no transform to {frame}")


class Robot(Recorder):
    """The pipeline and the commander as the nodes join them, with the frames' stamps for a clock."""

    def __init__(self, pipeline: Pipeline, settings: RobotSettings | None = None) -> None:
        super().__init__()
        settings = settings or load_settings(RobotSettings, EXAMPLE)
        self.pipeline = pipeline
        self.said: list[str] = []
        self.arming = Arming(settings.arming, self.said.append)
        self.commander = Commander(settings, self.arming, self)
        self.metres = 0.0
        self.radians = 0.0
        self.moved_s = 0.0
        self.now_s = 0.0

    def see(self, frame: Frame, now_s: float | None = None, *, awake: bool = False) -> None:
        """If `awake`, whatever hand is there is in command."""
        now_s = frame.stamp_ns / 1e9 if now_s is None else now_s
        if velocity := self.commander.velocity(now_s):
            self.metres += np.hypot(velocity.forward_m_s, velocity.left_m_s) * (now_s - self.now_s)
            self.radians += abs(velocity.turn_left_rad_s) * (now_s - self.now_s)
            self.moved_s = now_s if any(velocity.model_dump().values()) else self.moved_s
        self.now_s = now_s
        result = self.pipeline.process(frame)
        for event in [*result.gestures, *(pose.event for pose in result.poses)] if awake else ():
            self.arming.keep(event, now_s)
        self.commander.take(result, now_s)
        self.commander.tick(now_s)

    def watch(self, *parts: Iterable[Frame]) -> "Robot":
        """One after the other, at 30 Hz."""
        for frame in (frame for part in parts for frame in part):
            self.see(replace(frame, stamp_ns=round((self.now_s + 1 / 30) * 1e9)))
        return self


def main(model: str = "default") -> None:
    """The hand stays in command throughout, which is worse than any real wake."""
    pipeline = Pipeline(load_model(model))
    training = pipeline.model.description.pose_training
    header(["Hands", "Minutes", "Metres an hour", "Radians an hour", "Other commands an hour"])
    for name, streams in idle_streams(data_root(), (training and training.held_out) or None).items():
        robots = []
        for frames in streams:
            pipeline.reset()
            robots.append(robot := Robot(pipeline))
            for frame in frames:
                robot.see(frame, awake=True)
        hours = sum(robot.now_s for robot in robots) / 3600
        totals = np.sum([(r.metres, r.radians, sum(not a.stop for a in r.actions)) for r in robots], axis=0) / hours
        row(name, f"{hours * 60:.0f}", f"{totals[0]:.2f}", f"{totals[1]:.2f}", f"{totals[2]:.1f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
