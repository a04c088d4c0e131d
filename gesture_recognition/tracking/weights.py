"""Google's hand networks (Apache-2.0): taken once from their wheel, checked, and cached."""

import hashlib
import logging
import os
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from ..core.errors import ModelError
from ..core.files import atomic, cache_folder

FOLDER_VARIABLE = "GESTURE_NETWORKS"
PALM = "palm_detection_full.tflite"
LITE_PALM = "palm_detection_lite.tflite"
LANDMARKS = "hand_landmark_full.tflite"
LITE_LANDMARKS = "hand_landmark_lite.tflite"
SHA256 = {
    PALM: "1b14e9422c6ad006cde6581a46c8b90dd573c07ab7f3934b5589e7cea3f89a54",
    LANDMARKS: "11c272b891e1a99ab034208e23937a8008388cf11ed2a9d776ed3d01d0ba00e3",
    LITE_PALM: "e9a4aaddf90dda56a87235303cf00e4c2d3fb28725f68fd88772997dac905c18",
    LITE_LANDMARKS: "048edd3645c9bf7397d19a9f6e3a42957d6e414c9bea6598030a2e9b624156e6",
}
# The wheel is only unzipped, so this one serves every platform. Later ones hold no networks.
_WHEEL = "mediapipe==0.10.21 --platform manylinux_2_28_x86_64 --python-version 3.11"
_DOWNLOAD_TIMEOUT_S = 900


def networks_folder(named: str = "") -> Path:
    chosen = named or os.environ.get(FOLDER_VARIABLE)
    return Path(chosen).expanduser() if chosen else cache_folder()


def _check(content: bytes, name: str, origin: str, cure: str) -> None:
    if hashlib.sha256(content).hexdigest() != SHA256[name]:
        raise ModelError(f"{origin} does not match its pinned checksum. {cure}")


def _download(folder: Path) -> None:
    """pip does the download, so the user's own index, proxy and certificates apply."""
    logging.getLogger(__name__).warning("Fetching the hand networks (36 MB, once) into %s", folder)
    cure = f"Try again online, or copy {', '.join(SHA256)} into {folder} or a folder named in {FOLDER_VARIABLE}."
    with tempfile.TemporaryDirectory() as scratch:
        command = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--dest", scratch]
        command += ["--disable-pip-version-check", "--only-binary", ":all:", *_WHEEL.split()]
        try:
            subprocess.run(command, check=True, capture_output=True, timeout=_DOWNLOAD_TIMEOUT_S)
            with zipfile.ZipFile(next(Path(scratch).glob("*.whl"))) as wheel:
                for name in SHA256:
                    content = wheel.read(f"mediapipe/modules/{name.rsplit('_', 1)[0]}/{name}")
                    _check(content, name, f"The downloaded {name}", cure)
                    with atomic(folder / name) as staged:
                        staged.write_bytes(content)
        except subprocess.CalledProcessError as error:
            reason = error.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise ModelError(f"pip could not fetch the hand networks ({reason}). {cure}") from error
        except (OSError, KeyError, subprocess.TimeoutExpired, zipfile.BadZipFile) as error:
            raise ModelError(f"Could not fetch or keep the hand networks ({error}). {cure}") from error


def network_file(name: str, folder: Path) -> Path:
    path = folder / name
    if not os.path.exists(path):  # noqa: PTH110 - Path.exists raises for a folder that may not be read
        _download(folder)
    _check(path.read_bytes(), name, str(path), "Delete it, and it will be fetched again.")
    return path
