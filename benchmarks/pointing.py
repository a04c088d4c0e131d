"""The pointing ray: its error on the rendered hand, from pixels, and its steadiness on real hands.

pointing.py [SEED]   the method was chosen with seed 1
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from commands import Robot
from common import data_root, header, row
from room import Room, pointing_at, shown

from gesture_recognition.consumers.places import CameraMounting
from gesture_recognition.consumers.robot import RobotSettings
from gesture_recognition.core.frames import Frame
from gesture_recognition.pipeline import Pipeline
from gesture_recognition.sources.videos import video_frames

MOUNTING = CameraMounting(z_m=1.0)
SPOT_RANGE_M = 3.0
SEND_SPOT = {"pose": "pointing", "publish": {"topic": "spot", "type": "", "message": {"from": "spot.pose.position"}}}
SETTINGS = RobotSettings(arming={"wake_pose": None}, actions=[SEND_SPOT], target_frame="map", camera_mounting=MOUNTING)
TRIALS = 12


def with_depth_noise(frame: Frame, rng: np.random.Generator) -> Frame:
    """A D435's grows with the square of range, and is shared by neighbouring pixels."""
    height, width = frame.depth_mm.shape
    noise = rng.standard_normal((height // 4, width // 4), np.float32).repeat(4, axis=0).repeat(4, axis=1)
    return replace(frame, depth_mm=(frame.depth_mm * (1 + noise * frame.depth_mm * 2.5e-6)).astype(np.uint16))


def error_m(pipeline: Pipeline, room: Room, range_m: float, rng: np.random.Generator, *, noisy: bool) -> float:
    """The operator points between straight at the camera and straight sideways. NaN if nothing is sent."""
    fingertip_m = np.array([range_m, rng.uniform(-0.1, 0.1), rng.uniform(1.1, 1.25)])
    bearing = np.radians(rng.uniform(-90, 90))
    spot_m = fingertip_m * (1, 1, 0) + SPOT_RANGE_M * np.array([-np.cos(bearing), np.sin(bearing), 0])
    raised = shown("one", fingertip_m + np.array([0.1, 0, 0.1]))
    pipeline.reset()
    robot = Robot(pipeline, SETTINGS)
    for frame in room.frames((0.8, [raised]), (3.6, [pointing_at(spot_m, fingertip_m, rng.uniform(0, 1.5))])):
        robot.see(with_depth_noise(frame, rng) if noisy else frame)
        if robot.actions:
            return float(np.linalg.norm(list(robot.actions[0].publish.message.values()) - spot_m))
    return np.nan


def rendered(pipeline: Pipeline, seed: int) -> None:
    header(["Hand's range", "Depth", "Spots sent", "Median error", "Within 0.3 m", "Worst"])
    for range_m, size in ((1, (640, 480)), (2, (640, 480)), (3, (1280, 720)), (4, (1280, 720))):
        for noisy in (False, True):
            rngs = (np.random.default_rng([seed, range_m, trial]) for trial in range(TRIALS))
            errors = np.array([error_m(pipeline, Room(MOUNTING, size, 30), range_m, rng, noisy=noisy) for rng in rngs])
            sent = errors[np.isfinite(errors)]
            figures = [f"{np.median(sent):.2f} m", (sent < 0.3).sum(), f"{sent.max():.2f} m"] if len(sent) else []
            name = f"{range_m} m, {size[0]}×{size[1]}"
            row(name, "noisy" if noisy else "exact", f"{len(sent)} of {TRIALS}", *figures)


def steadiness(pipeline: Pipeline, root: Path) -> None:
    """These videos have no depth, so the direction is the landmark network's alone."""
    spreads = []
    for path in sorted([*root.glob("videos/poses/*point*"), *root.glob("videos/poses/*one*")]):
        pipeline.reset()
        held = [pose.event for frame in video_frames(path) for pose in pipeline.process(frame).poses]
        directions = np.array([event.direction for event in held if event.label == "pointing"]).reshape(-1, 3)
        if len(directions := directions[np.isfinite(directions[:, 0])]) >= 10:
            middle = np.median(directions, axis=0)
            spreads.append(np.degrees(np.median(np.arccos((directions @ middle / np.linalg.norm(middle)).clip(-1, 1)))))
    print(f"\nIn {len(spreads)} real videos a held ray strays {np.median(spreads):.1f}°; at worst {max(spreads):.1f}°.")


if __name__ == "__main__":
    steadiness(Pipeline(), data_root())
    rendered(Pipeline(), int(sys.argv[1]) if sys.argv[1:] else 0)
