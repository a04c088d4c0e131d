"""Metric joints, from pixel joints and aligned depth."""

from dataclasses import replace

import numpy as np

from ..core.frames import Array, Frame, Intrinsics, unknown_joints
from ..preprocessing.depth import HAND_REACH_MM, depth_under, hand_box, locate_hand_mm
from ..preprocessing.skeleton import PALM_SIZE_M, palm_size

_TRUSTED_M = 0.035


def metric_joints(pixels: Array, depth_mm: Array, camera: Intrinsics) -> Array:
    """Measured where the sensor sees a joint; from the network's relative depth where it is hidden.

    A fingertip's pixel often lands on the wall behind it, or in a hole.
    """
    measured_mm = depth_under(depth_mm, pixels)
    hand_m = locate_hand_mm(depth_mm, pixels) / 1000
    # A hand nearer than the sensor's range has only background under it, which would make it huge.
    if not palm_size(pixels) * hand_m / camera.fx < 2.2 * PALM_SIZE_M:
        return unknown_joints()
    measured_m = measured_mm / 1000
    on_hand = (measured_mm > 0) & (np.abs(measured_m - hand_m) <= HAND_REACH_MM / 1000)
    relative_m = pixels[:, 2] * (hand_m / camera.fx)
    offsets_m = np.sort((measured_m - relative_m)[on_hand])
    expected_m = relative_m + (offsets_m[len(offsets_m) // 2] if len(offsets_m) else hand_m)
    depths_m = np.where(np.abs(measured_m - expected_m) < _TRUSTED_M, measured_m, expected_m)
    return camera.unproject(pixels, depths_m).astype(np.float32)


def with_metric_joints(frame: Frame) -> Frame:
    """Fill in the metric joints that the frame's hands lack, if it has the depth to do so."""
    if frame.hands and frame.depth_in and frame.depth_mm is None:
        frame = replace(frame, depth_mm=frame.depth_in([hand_box(hand.pixels) for hand in frame.hands]))
    depth_mm = frame.depth_mm
    camera = frame.intrinsics
    if depth_mm is None or camera is None or not frame.hands:
        return frame
    hands = tuple(
        replace(hand, points_m=metric_joints(hand.pixels, depth_mm, camera)) if np.isnan(hand.points_m[0, 0]) else hand
        for hand in frame.hands
    )
    return replace(frame, hands=hands)
