"""Compiled networks on disk make a start quicker, and never change its result."""

import pytest
from support import events_of, filmed, performed

from gesture_recognition.models import compiled, runtime
from gesture_recognition.models.model import load_model
from gesture_recognition.tracking.weights import FOLDER_VARIABLE, networks_folder


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv(FOLDER_VARIABLE, str(networks_folder()))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    return tmp_path / "gesture_recognition/compiled"


def recognised(frames):
    return [(event.label, event.confidence, event.position_m) for event in events_of(load_model(), frames)]


def test_a_second_start_compiles_nothing_and_recognises_the_very_same(cache, monkeypatch):
    first = recognised(filmed("grab"))
    monkeypatch.setattr(runtime.core(), "compile_model", None)
    assert recognised(filmed("grab")) == first
    assert [label for label, *_ in first] == ["grab"]


def test_a_damaged_file_is_never_used(cache):
    compiled.keep("key", b"weights")
    assert compiled.recall("key") == b"weights"
    (path,) = cache.iterdir()
    path.write_bytes(path.read_bytes().replace(b"weights", b"weighty"))
    assert compiled.recall("key") is None


def test_a_cache_that_cannot_be_written_is_done_without(cache):
    cache.parent.write_text("a file, where the folder would be")
    assert [label for label, *_ in recognised(performed("grab"))] == ["grab"]


def test_the_networks_in_use_stay_and_old_ones_go(cache):
    compiled.keep("in use", b"weights")
    for number in range(50):
        compiled.keep(str(number), b"other weights")
        assert compiled.recall("in use") == b"weights"
    assert len(list(cache.iterdir())) == 32
