"""A synthetic operator in a room, before a camera whose place is known."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from gesture_recognition.consumers.places import CameraMounting
from gesture_recognition.core.frames import Array, Frame, Hand, Intrinsics
from gesture_recognition.preprocessing.skeleton import INDEX_BASE, INDEX_TIP
from gesture_recognition.simulation.camera import FRAME_ID, TREMOR_M
from gesture_recognition.simulation.hand import film, joints_of
from gesture_recognition.simulation.motion import minimum_jerk, pose
from gesture_recognition.simulation.render import backdrop, render

UP = np.array([0, 0, 1.0])
_CHANGE_S = 0.6
_WALL_MM = 6000
_D435_FOCAL_HEIGHTS = 1.28


def _axes(along: Array, across: Array) -> Array:
    along = along / np.linalg.norm(along)
    across = across - along * (across @ along)
    across /= np.linalg.norm(across)
    return np.array([along, across, np.cross(along, across)])


def hand(shape: str, fingertip_m: Sequence[float], direction: Sequence[float], back: Sequence[float]) -> Array:
    """A right hand's joints in the room. Its index finger lies along `direction` when straight."""
    joints, straight = joints_of(np.array([pose(shape), pose("one")])) * (-1, 1, 1)
    own = _axes(straight[INDEX_TIP] - straight[INDEX_BASE], np.array([0, 0, 1.0]))
    placed = _axes(np.array(direction, float), np.array(back, float))
    return (joints - straight[INDEX_TIP]) @ own.T @ placed + fingertip_m


def shown(shape: str, fingertip_m: Sequence[float]) -> Array:
    """Upright, with its palm to a camera that looks along x."""
    return hand(shape, fingertip_m, UP, (1, 0, 0))


def pointing_at(spot_m: Sequence[float], fingertip_m: Sequence[float], tilt: float = 0.6) -> Array:
    """With a `tilt` of 0 the palm is down; with more, it turns towards a handshake."""
    direction = np.subtract(spot_m, fingertip_m)
    right = np.cross(direction, UP) / np.linalg.norm(direction[:2])
    return hand("one", fingertip_m, direction, UP + tilt * right)


@dataclass(frozen=True)
class Room:
    mounting: CameraMounting
    size: tuple[int, int] = (640, 480)
    rate_hz: int = 15

    @property
    def intrinsics(self) -> Intrinsics:
        focal = _D435_FOCAL_HEIGHTS * self.size[1]
        return Intrinsics(focal, focal, (self.size[0] - 1) / 2, (self.size[1] - 1) / 2)

    def frames(self, *acts: tuple[float, list[Array]], images: bool = True) -> Iterator[Frame]:
        """Each act is its seconds, and hands that move there from the act before. Without `images`, true joints."""
        to_camera = np.linalg.inv(self.mounting.transform())
        background = backdrop(self.size)
        before = acts[0][1]
        start_s = 1.0
        for seconds, hands in acts:
            for time_s in np.arange(0, seconds - 1e-6, 1 / self.rate_hz):
                left = 1 - minimum_jerk(time_s / _CHANGE_S)
                placed = [
                    now + (was - now) * left for was, now in zip(before + hands[len(before) :], hands, strict=False)
                ]
                tremor_m = 2 * TREMOR_M * np.sin(np.array([19, 23, 0]) * (start_s + time_s))
                seen = [joints @ to_camera[:3, :3].T + to_camera[:3, 3] + tremor_m for joints in placed]
                stamp_ns = round((start_s + time_s) * 1e9)
                if images:
                    colour, depth_mm = render(seen, self.intrinsics, background, _WALL_MM)
                    yield Frame(stamp_ns, self.size, colour, depth_mm, self.intrinsics, frame_id=FRAME_ID)
                else:
                    known = tuple(Hand(n, film(j, self.intrinsics), "right", 1.0, j) for n, j in enumerate(seen))
                    yield Frame(stamp_ns, self.size, hands=known, frame_id=FRAME_ID)
            before = hands
            start_s += seconds


WALL_CAMERA = CameraMounting(z_m=1.1)
SPOTS_M = ((0.6, -1.8, 0), (0.6, 2.2, 0))


def errand() -> tuple[list[Frame], list[Frame]]:
    """An operator wakes the robot and sends it to a spot. Then to another, and a second hand stops it."""
    place_m = (1.0, 0.1, 1.2)
    first, second = (pointing_at(spot_m, place_m) for spot_m in SPOTS_M)
    wake, rest = (shown(shape, place_m) for shape in ("two", "fist"))
    palms = [shown("open", (1.0, -0.3, height_m)) for height_m in (0.55, 1.2)]
    acts = [(0.6, [rest]), (1.6, [wake]), (3.4, [first]), (2.0, [rest])]
    later = [(1.4, [wake]), (3.4, [second]), (0.6, [second, palms[0]]), (2.0, [second, palms[1]])]
    frames = list(Room(WALL_CAMERA).frames(*acts, *later))
    count = round(sum(seconds for seconds, _ in acts) * Room.rate_hz)
    return frames[:count], frames[count:]
