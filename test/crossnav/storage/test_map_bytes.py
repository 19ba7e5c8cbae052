import json
import os
import resource
import signal
import subprocess
import sys
import zlib

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from crossnav.errors import CrossNavError
from crossnav.storage.atomic import check_writable
from crossnav.storage.container import MAGIC, PREFIX, layers_from_bytes, layers_to_bytes
from crossnav.storage.map_file import MapFacts, SavedMap, read_map, write_map

seeded = settings(derandomize=True, deadline=None, max_examples=150)
DATA = layers_to_bytes({"a": np.arange(6, dtype=np.int32).reshape(2, 3), "b": np.ones(2, bool)})
TYPES = st.sampled_from(["?", "i1", "u1", "<i4", ">i4", "<u2", "<f2", ">f4", "<f8", "<i8"])
ARRAYS = arrays.arrays(TYPES, arrays.array_shapes(min_dims=0, max_dims=4, min_side=0))


def with_header(header, data=b"", version=1):
    text = header if isinstance(header, bytes) else json.dumps(header).encode()
    return PREFIX.pack(MAGIC, version, len(text), zlib.crc32(text)) + text + data


def claiming(shape, kind="uint8"):
    return with_header({"facts": {}, "layers": {"a": {"type": kind, "shape": shape, "crc32": 0}}})


def filled(value, size=1000):
    facts = MapFacts(frame="map", voxel_size=0.1, encoder=None)
    return SavedMap(facts, {"geometry": {"a": np.full(size, value, np.uint8)}})


def value_in(path):
    return read_map(path).stages["geometry"]["a"][0]


@seeded
@given(st.dictionaries(st.text(max_size=5), ARRAYS, max_size=3))
def test_layers_come_back_as_they_were(layers):
    layers = {name: array.T for name, array in layers.items()}
    back = layers_from_bytes(layers_to_bytes(layers))
    assert list(back) == list(layers)
    for name, array in layers.items():
        assert (back[name].dtype.name, back[name].shape) == (array.dtype.name, array.shape)
        np.testing.assert_array_equal(back[name], array)


def test_every_cut_and_every_flipped_bit_is_refused():
    for n in range(len(DATA)):
        with pytest.raises(CrossNavError, match="cut off"):
            layers_from_bytes(DATA[:n])
        for bit in range(8):
            with pytest.raises(CrossNavError):
                layers_from_bytes(DATA[:n] + bytes([DATA[n] ^ 1 << bit]) + DATA[n + 1 :])


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (DATA + b"\0", "corrupt"),
        (b"PK\3\4 some archive", "not a CrossNav map"),
        (with_header({}, version=99), "newer format 99"),
        (claiming([10**9]), "cut off"),
        (claiming([10**9, 10**9]), "limit"),
        (claiming([-1, -1]), "corrupt"),
        (claiming([1], "object"), "corrupt"),
        (PREFIX.pack(MAGIC, 1, 2**32 - 1, 0), "limit"),
        (with_header(b"[" * 60_000), "corrupt"),
        (with_header(b"\xff\xfe"), "corrupt"),
    ],
    ids=range(10),
)
def test_bad_bytes_are_refused_by_name(data, cause):
    with pytest.raises(CrossNavError, match=cause):
        layers_from_bytes(data)


ANY = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3)


@seeded
@given(ANY | st.lists(ANY | st.sampled_from([0, 1, 10**9]), max_size=10), ANY | st.just("int64"))
@example([0, 10**9, 10**9, 10**9], "int64")  # no data, yet too large for numpy
def test_no_header_gives_anything_but_layers_or_a_refusal(shape, kind):
    try:
        layers = layers_from_bytes(claiming(shape, kind))
    except CrossNavError:
        return
    assert layers["a"].size == 0


def test_a_full_disk_keeps_the_old_map_and_leaves_nothing_behind(tmp_path):
    path = tmp_path / "home.map"
    write_map(path, filled(1))
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (10**7, limits[1]))
    try:
        with pytest.raises(CrossNavError, match=r"home\.map.*too large"):
            write_map(path, filled(2, 2 * 10**7))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert value_in(path) == 1
    assert os.listdir(tmp_path) == ["home.map"]


KILLED_WRITER = """
import os, signal, sys
from crossnav.storage.atomic import replacing
with replacing(sys.argv[1]) as file:
    file.write(b"CROSSNAV and half a map")
    file.flush()
    os.kill(os.getpid(), signal.SIGKILL)
"""


def test_a_kill_keeps_the_old_map_and_the_next_save_tidies_up(tmp_path):
    path = tmp_path / "home [1].map"
    write_map(path, filled(1))
    assert subprocess.run([sys.executable, "-c", KILLED_WRITER, path]).returncode == -signal.SIGKILL
    assert (value_in(path), len(os.listdir(tmp_path))) == (1, 2)
    write_map(path, filled(2))
    assert (value_in(path), os.listdir(tmp_path)) == (2, [path.name])


KILLER = """
import os, random, signal, sys, time
from pathlib import Path
import numpy as np
from crossnav.storage.map_file import MapFacts, SavedMap, read_map, write_map

path, facts = Path(sys.argv[1]), MapFacts(frame="map", voxel_size=0.1, encoder=None)
random.seed(0)
for _ in range(100):
    reader, writer = os.pipe()
    if (child := os.fork()) == 0:
        os.write(writer, b"!")
        for value in range(10**6):
            write_map(path, SavedMap(facts, {"geometry": {"a": np.full(10**6, value % 256, "u1")}}))
    os.read(reader, 1)
    time.sleep(random.uniform(0, 0.01))
    os.kill(child, signal.SIGKILL)
    os.waitpid(child, 0)
    print(len(set(read_map(path).stages["geometry"]["a"][::999])), len(os.listdir(path.parent)))
"""


def test_a_hundred_kills_at_random_moments_never_harm_the_file(tmp_path):
    write_map(tmp_path / "home.map", filled(1))
    output = subprocess.check_output([sys.executable, "-c", KILLER, tmp_path / "home.map"])
    values, files = np.array(output.split(), int).reshape(100, 2).T
    assert (values == 1).all()
    assert files.max() == 2  # some kills fell within a write, and what they left never piles up


def test_the_data_is_on_the_disk_before_the_name_and_then_the_name(tmp_path, monkeypatch):
    path, synced = tmp_path / "home.map", []
    monkeypatch.setattr(os, "fsync", lambda fd: synced.append((os.fstat(fd), path.exists())))
    write_map(path, filled(1))
    (file, named_before), (folder, named_after) = synced
    assert (file.st_size, named_before) == (path.stat().st_size, False)
    assert (folder.st_ino, named_after) == (tmp_path.stat().st_ino, True)


def test_saving_follows_a_link_and_keeps_permissions(tmp_path):
    real, link = tmp_path / "new" / "home.map", tmp_path / "link.map"
    write_map(real, filled(1))
    real.chmod(0o600)
    link.symlink_to(real)
    write_map(link, filled(2))
    assert (link.is_symlink(), value_in(real), real.stat().st_mode & 0o777) == (True, 2, 0o600)


def test_a_map_replaces_nothing_but_a_map_and_only_files_are_read(tmp_path):
    notes, pipe = tmp_path / "notes.txt", tmp_path / "pipe"
    notes.write_text("mine")
    os.mkfifo(pipe)
    for path in (notes, pipe, tmp_path, notes / "home.map"):
        for attempt in (check_writable, lambda path: write_map(path, filled(1)), read_map):
            with pytest.raises(CrossNavError, match=path.name):
                attempt(path)
    assert notes.read_text() == "mine"
