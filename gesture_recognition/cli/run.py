"""Print the gestures before a webcam or a network camera as they happen, and act on them, without ROS."""

import argparse
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..core.addresses import is_camera
from ..core.problems import Problems
from .options import add_recognizer_options, add_resolution_option, make_pipeline, print_event, refuse

if TYPE_CHECKING:
    from ..consumers.base import Consumer, Status
    from ..core.frames import Frame
    from ..page.page import Page


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "source", metavar="CAMERA", help="0, /dev/video0, rtsp://... or http://...; or 'synthetic', or a recording"
    )
    add_recognizer_options(parser)
    add_resolution_option(parser)
    parser.add_argument("--poses", action="store_true", help="also print each held pose when it begins")
    parser.add_argument("--view", action="store_true", help="serve a page that shows what it sees")
    parser.add_argument("--view-address", metavar="HOST:PORT", help="serve it there; beyond this machine, with a token")
    parser.add_argument("--home", type=Path, metavar="FILE", help="drive Home Assistant, as this YAML file says")
    parser.add_argument("--keys", type=Path, metavar="FILE", help="press keys, as this YAML file says")


def _say(line: str) -> None:
    print(f"gesture: {line}", file=sys.stderr, flush=True)


class _Run:
    """Hosts the page, as the recognizer's node does."""

    def __init__(self, arguments: argparse.Namespace, stack: ExitStack) -> None:
        self._arguments = arguments
        self._problems = Problems()
        self.pipeline = make_pipeline(arguments)
        self._consumers = [stack.enter_context(closing(consumer)) for consumer in self._open_consumers()]
        self._announce()
        self._page: Page | None = None
        if arguments.view or arguments.view_address:
            from ..page import page

            self._page = stack.enter_context(closing(page.Page(arguments.view_address or "", self)))
            _say(f"The page is at {self._page.url}")

    def _open_consumers(self) -> Iterator["Consumer"]:
        from ..consumers.arming import Arming, read_consumer_file

        description = self.pipeline.model.description
        if self._arguments.keys:
            from ..consumers.keys import Keyboard, KeySettings

            keys = read_consumer_file(KeySettings, self._arguments.keys, description)
            yield Keyboard(keys, Arming(keys.arming, _say))
        if self._arguments.home:
            from ..consumers.home import Home
            from ..consumers.mqtt import HomeSettings

            home = read_consumer_file(HomeSettings, self._arguments.home, description)
            yield Home(home, Arming(home.arming, _say), _say)

    def _announce(self) -> None:
        for consumer in self._consumers:
            consumer.vocabulary(self.pipeline.labels, self.pipeline.model.description.poses)

    def change(self, values: dict[str, Any]) -> None:
        self.pipeline.configure(self.pipeline.settings.model_validate(dict(self.pipeline.settings) | values), values)
        self._announce()

    def statuses(self) -> list["Status"]:
        return [consumer.status(time.monotonic()) for consumer in self._consumers]

    def problems(self) -> list[str]:
        return self._problems.active()

    def _tick(self) -> None:
        for consumer in self._consumers:
            consumer.tick(time.monotonic())
        if self._page:
            self._page.answer()

    def _frames(self) -> Iterator["Frame"]:
        arguments = self._arguments
        if is_camera(arguments.source):
            from ..sources.cameras import Camera

            refuse(arguments, "--camera", "on a live camera, only on a bag")
            return Camera(arguments.source, self._problems, arguments.resolution).frames(self._tick)
        from ..playback import in_real_time, recorded_frames

        refuse(arguments, "--resolution", "on a recording")
        # There must be time to look at the page, but nothing may be commanded twice.
        loop = bool(self._page) and not self._consumers
        return in_real_time(
            recorded_frames(arguments.source, loop=loop, camera=arguments.camera, problems=self._problems)
        )

    def watch(self) -> None:
        from ..recognition.holds import Phase

        arguments = self._arguments
        origin_ns = None
        for frame in self._frames():
            origin_ns = origin_ns or frame.stamp_ns
            wants_poses = bool(arguments.poses or self._consumers or (self._page and self._page.is_watched()))
            result = self.pipeline.process(
                replace(frame, mirrored=True) if arguments.mirrored else frame, poses=wants_poses
            )
            if self._page:
                result = self._page.see(result)
            for consumer in self._consumers:
                consumer.take(result, time.monotonic(), (time.time_ns() - frame.stamp_ns) / 1e9)
            for event in result.gestures:
                print_event(event, origin_ns, as_json=arguments.json)
            for pose in result.poses if arguments.poses else ():
                if pose.phase == Phase.BEGAN:
                    print_event(pose.event, origin_ns, as_json=arguments.json, fingers=pose.fingers)
            self._tick()


def run(arguments: argparse.Namespace) -> None:
    with ExitStack() as stack:
        _Run(arguments, stack).watch()
