"""Go where I point: from a pointing finger's reports to one spot on the floor."""

from dataclasses import dataclass, field, replace

import numpy as np

from ..core.frames import NOWHERE, Array, Event, Point
from .arming import Hold
from .places import Dwell, PlaceError, Places, floor_spot, ray_of


@dataclass
class Aim:
    """One holding of `pointing`, which gives one spot at most."""

    hold: Hold
    places: Places
    event: Event
    """The last report."""
    text: str = ""
    spot_m: Point = NOWHERE
    """In the camera's frame."""
    is_sent: bool = False
    objections: set[str] = field(default_factory=set)
    """Those that have been said."""

    def __post_init__(self) -> None:
        self._dwell = Dwell(self.places)

    def see(self, event: Event, transform: Array) -> Event | None:
        """Once the finger has dwelt on a spot, the event with the middle of its recent rays."""
        self.event = event
        origin_m, direction, has_dwelt = self._dwell.add(event.stamp_ns, *ray_of(event, transform))
        try:
            spot_m = floor_spot(origin_m, direction, self.places)
        except PlaceError as error:
            self.text = str(error)
            self.spot_m = NOWHERE
            # A finger on its way to the floor passes through such rays.
            if has_dwelt:
                raise
            return None
        back = np.linalg.inv(transform)
        self.text = f"at {spot_m[0]:.2f}, {spot_m[1]:.2f}"
        self.spot_m = tuple((back[:3] @ [*spot_m, 1]).tolist())
        fingertip_m = tuple((back[:3] @ [*origin_m, 1]).tolist())
        steadied = replace(event, fingertip_m=fingertip_m, direction=tuple((back[:3, :3] @ direction).tolist()))
        return steadied if has_dwelt else None
