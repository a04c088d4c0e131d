"""Synthetic streams and messages for the tests. They prove plumbing, never accuracy."""

import functools
import json
import struct
import urllib.request
from dataclasses import replace
from pathlib import Path

import av
import cv2
import numpy as np

from gesture_recognition.core.frames import Frame
from gesture_recognition.pipeline import Pipeline
from gesture_recognition.recognition.settings import RecognizerSettings
from gesture_recognition.simulation.camera import SyntheticCamera, choreograph
from gesture_recognition.simulation.hand import Y, Z
from gesture_recognition.simulation.motion import Motion, pose
from gesture_recognition.sources.bag_files import standard_types
from gesture_recognition.sources.bag_writer import bag_builder, frame_rows, write_messages

ROOT = Path(__file__).parents[1]
SMALL = (320, 240)
build = bag_builder()


def performed(*labels, **camera):
    """Frames with true joints and no images."""
    return list(SyntheticCamera(choreograph(labels), **camera).frames(images=False, hands=True))


@functools.cache
def filmed(*labels, hands=False):
    return tuple(SyntheticCamera(choreograph(labels), size=SMALL, rate_hz=20).frames(hands=hands))


def held(*shapes, seconds=1.0, angles=None, **camera):
    """Each shape in turn, kept still."""
    place = pose(None, {Y: 0.08, Z: 0.7} | (angles or {}))
    motion = Motion(pose(shapes[0]) + place)
    for shape in shapes:
        motion.move_to(pose(shape) + place, 0.2)
        motion.wait(seconds)
    return list(SyntheticCamera(motion, **camera).frames(images=False, hands=True))


def changed(frames, change):
    """With `change` applied to every hand's pixels."""
    return [replace(f, hands=tuple(replace(h, pixels=np.float32(change(h.pixels))) for h in f.hands)) for f in frames]


def events_of(model, frames, **settings):
    pipeline = Pipeline(model, RecognizerSettings(**settings))
    return [event for frame in frames for event in pipeline.process(frame, poses=False).gestures]


def labels_of(model, frames, **settings):
    return [event.label for event in events_of(model, frames, **settings)]


def write_bag(path, frames, truths=(), **options):
    write_messages(path, frame_rows(frames, truths), **options)
    return path


def write_landmarks(path, frames, **arrays):
    width, height = frames[0].size
    landmarks = [f.hands[0].pixels / (width, height, width) if f.hands else np.full((21, 3), np.nan) for f in frames]
    time_s = [frame.stamp_ns / 1e9 for frame in frames]
    np.savez(
        path, **{"landmarks": landmarks, "time": time_s, "image_size": (width, height), "mirrored": False} | arrays
    )
    return path


def ask(url, name, **values):
    """As the page does."""
    request = urllib.request.Request(url + name, json.dumps(values).encode(), {"Content-Type": "application/json"})
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
        return json.load(response)


def write_video(path, pictures):
    """At 20 Hz."""
    with av.open(path, "w") as container:
        stream = container.add_stream("h264", 20, {"preset": "ultrafast", "crf": "16"})
        stream.codec_context.height, stream.codec_context.width = pictures[0].shape[:2]
        for picture in pictures:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "rgb24")))
        container.mux(stream.encode())
    return path


def raw_image(pixels, encoding, *, padding=0, big_endian=False, header=None):
    pixels = np.ascontiguousarray(pixels, pixels.dtype.newbyteorder(">" if big_endian else "<"))
    rows = np.pad(pixels.view(np.uint8).reshape(len(pixels), -1), ((0, 0), (0, padding)), constant_values=7)
    message = build.image(Frame(1, (0, 0)), np.zeros((1, 1), np.uint16))
    fields = {"height": len(rows), "width": pixels.shape[1], "step": rows.shape[1], "data": rows.ravel()}
    return replace(message, header=header or message.header, encoding=encoding, is_bigendian=int(big_endian), **fields)


def compressed_image(form, payload, header=None):
    kind = standard_types().types["sensor_msgs/msg/CompressedImage"]
    return kind(header or build.header(1, ""), form, np.frombuffer(payload, np.uint8))


def png(image):
    return cv2.imencode(".png", image)[1].tobytes()


def rvl(depth):
    """A plain encoder, written from the codec's description, with the transport's size fields."""
    nibbles = []
    values = depth.ravel().astype(int)
    previous = 0
    runs = np.split(values, np.flatnonzero(np.diff(values > 0)) + 1)
    runs = [values[:0]] * int(values[0] > 0) + runs + [values[:0]] * int(values[-1] == 0)
    for index, run in enumerate(runs):
        numbers = [len(run)]
        for value in run.tolist() if index % 2 else ():
            numbers.append(2 * (value - previous) if value >= previous else 2 * (previous - value) - 1)
            previous = value
        for number in numbers:
            digits = [int(digit) for digit in reversed(f"{number:o}")]
            nibbles += [digit | 8 for digit in digits[:-1]] + digits[-1:]
    text = "".join(f"{nibble:x}" for nibble in nibbles)
    words = [int(text[first : first + 8].ljust(8, "0"), 16) for first in range(0, len(text), 8)]
    return struct.pack(f"<II{len(words)}I", depth.shape[1], depth.shape[0], *words)


def compressed_depth(form, payload, header=None, scale=0.0, offset=0.0):
    return compressed_image(form, struct.pack("<iff", 0, scale, offset) + payload, header)
