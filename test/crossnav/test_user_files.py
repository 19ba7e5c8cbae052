import gzip
import json
import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crossnav import limits, user_files
from crossnav.errors import CrossNavError
from crossnav.user_files import read_json, read_yaml

# Each line names the one before ten times: a billion values in 500 bytes.
ALIASES = "a0: &a0 {x: 1}\n" + "".join(
    f"a{n + 1}: &a{n + 1} {{<<: [{', '.join([f'*a{n}'] * 10)}]}}\n" for n in range(9)
)


def read(reader, folder, data, **options):
    (folder / "mine").write_bytes(data.encode() if isinstance(data, str) else data)
    return reader(folder / "mine", "file", **options)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_any_editor_may_save_yaml(tmp_path, encoding, end):
    text = end.join(["---", "a: &a  # m/s²", "  b: café", "c: {<<: *a, b: 1}", "d:"])
    content = read(read_yaml, tmp_path, text.encode(encoding))
    assert content == {"a": {"b": "café"}, "c": {"b": "1"}, "d": None}


@pytest.mark.parametrize(
    ("reader", "data", "cause"),
    [
        (read_yaml, "a:\n  b: 1\nc: 2\na:\n  d: 3", "'a' twice, on lines 1 and 4"),
        (read_yaml, "a: {b: 1, b: 2}", "'b' twice"),
        (read_yaml, "a:\t1", "Line 1, column 3 is a tab"),
        (read_yaml, "a: \u201cbody\u201d", "Line 1 has a typographic quote"),
        (read_yaml, "a:\n\u00a0\u00a0b: 1", "Line 2 has a typographic"),
        (read_yaml, "a:\n  b:\u00a01\n  c: 2", "no-break space"),
        (read_yaml, "a: 1  # m/s²".encode("cp1252"), "Save it as UTF-8"),
        (read_yaml, "a: 1".encode("utf-16-le"), "Save it as UTF-8"),
        (read_yaml, 'a: "\\ud800"', "control character"),
        (read_yaml, "a: [1\nb: 2", "Line 2, column 2 is not YAML.*from line 1"),
        (read_yaml, "a: !!int b", "not of the type"),
        (read_yaml, "a: !!python/name:os.system", "is not YAML"),
        (read_yaml, "- " * 3000, "nested too deeply"),
        (read_yaml, "a: &a [*a]", "aliases"),
        (read_yaml, ALIASES, "aliases"),
        (read_json, '{"a": [{"b": 1, "b": 2}]}', "'b' twice"),
        (read_json, '{"a": 1,\n// note\n}', "Line [12], column . is not JSON"),
        (read_json, '{"a": [1,', "cut off"),
        (read_json, '"é"'.encode("cp1252"), "Save it as UTF-8"),
        (read_json, "[" * 100_000, "nested too deeply"),
        (read_json, gzip.compress(b"{}")[:-3], "gzip data is cut off"),
        (read_json, gzip.compress(b" " * 10**6) * 60, "unpacks to over 50,000,000 bytes"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_a_refusal_names_the_file_and_the_cause(tmp_path, reader, data, cause):
    with pytest.raises(CrossNavError, match=f"mine. .*{cause}"):
        read(reader, tmp_path, data)


@pytest.mark.parametrize(
    ("reader", "limit"), [(read_yaml, limits.MAX_YAML_BYTES), (read_json, limits.MAX_JSON_BYTES)]
)
def test_a_huge_file_or_a_pipe_is_refused_unread(tmp_path, reader, limit):
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(limit + 1)
    os.mkfifo(tmp_path / "pipe")
    for name, cause in (("huge", f"limit is {limit:,}"), ("pipe", "a pipe"), ("no", "No such")):
        with pytest.raises(CrossNavError, match=cause):
            reader(tmp_path / name, "file")


def test_a_large_file_that_gzip_shrank_as_usual_is_read_up_to_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(user_files, "ALWAYS_UNPACKED", 1000)
    content = [str(n) * 40 for n in range(1000)]
    packed = gzip.compress(json.dumps(content).encode())
    assert read(read_json, tmp_path, packed) == content
    monkeypatch.setattr(user_files, "MAX_JSON_BYTES", 100_000)
    with pytest.raises(CrossNavError, match="unpacks to over 100,000 bytes"):
        read(read_json, tmp_path, packed)


PIECES = [*"[]{}:,-?\"'\n\t |>=\\", "a", "1", ": ", "&a ", "*a", "<<: ", "2024-13-45", "0x_"]
PIECES += [f"!!{tag} " for tag in ("int", "float", "bool", "binary", "timestamp", "set", "omap")]


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_any_text_is_read_or_refused(tmp_path_factory, text):
    folder = tmp_path_factory.getbasetemp()
    for reader, options in ((read_yaml, {}), (read_yaml, {"typed": True}), (read_json, {})):
        try:
            read(reader, folder, text, **options)
        except CrossNavError as error:
            assert str(error).startswith(f"Cannot read the file {folder}/mine. ")


def test_the_page_of_limits_gives_those_in_force(pytestconfig):
    page = (pytestconfig.rootpath / "docs" / "limits.md").read_text()
    values = {name: value for name, value in vars(limits).items() if name.isupper()}
    assert [name for name, value in values.items() if f" {value:,} " not in page] == []
