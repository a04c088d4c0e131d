"""Running the pipeline over a labelled stream."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from ..core.frames import NS_PER_S, Event, Frame
from ..core.truth import Truth
from ..models.description import Decision
from ..pipeline import Ended, Pipeline, Result
from ..recognition.decoder import Decoder
from ..recognition.holds import finished_poses
from .streams import Replay


def from_zero(frames: Iterable[Frame]) -> Iterator[Frame]:
    """Count stamps from the first frame."""
    origin_ns = None
    for frame in frames:
        origin_ns = frame.stamp_ns if origin_ns is None else origin_ns
        yield replace(frame, stamp_ns=frame.stamp_ns - origin_ns) if origin_ns else frame


def replay(
    name: str, frames: Iterable[Frame], truths: Sequence[Truth], pipeline: Pipeline, *, poses: bool = False
) -> Replay:
    """With `poses`, its events are the held poses, each with its whole span."""
    events: list[Event] = []
    candidates: list[Event] = []
    last_ns = 0
    pipeline.reset()

    def note(outcome: Result | Ended) -> None:
        events.extend([pose.event for pose in finished_poses(outcome.poses)] if poses else outcome.gestures)
        candidates.extend([] if poses else outcome.candidates)

    for frame in from_zero(frames):
        note(pipeline.process(frame, poses=poses))
        last_ns = max(last_ns, frame.stamp_ns)
    note(pipeline.finish())
    return Replay(name, truths, events, last_ns / NS_PER_S, candidates)


def at_sensitivity(result: Replay, decision: Decision, sensitivity: float, labels: Sequence[str]) -> Replay:
    """What another sensitivity would have given for these labels, without running again."""
    decoders: dict[int, Decoder] = defaultdict(lambda: Decoder(decision))
    admitted = [c for c in result.candidates if not decoders[c.hand_id].refusal(c, sensitivity)]
    return replace(result, events=[event for event in admitted if event.label in labels])


def restricted(result: Replay, labels: Sequence[str]) -> Replay:
    """Leave out the other true gestures, and the events that were decided during them."""
    foreign = [truth for truth in result.truths if truth.label not in labels]

    def outside(events: Sequence[Event]) -> list[Event]:
        return [e for e in events if not any(t.start_s <= e.stamp_ns / NS_PER_S <= (t.end_s or 0) for t in foreign)]

    truths = [truth for truth in result.truths if truth.label in labels]
    return replace(result, truths=truths, events=outside(result.events), candidates=outside(result.candidates))
