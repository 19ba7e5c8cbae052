"""Reads the YAML and JSON files that people write. A refusal names the file and the cause."""

import gzip
import io
import json
import os
import re
import stat
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml

from crossnav.errors import CrossNavError
from crossnav.limits import (
    ALWAYS_UNPACKED,
    MAX_JSON_BYTES,
    MAX_PACKING,
    MAX_YAML_BYTES,
    MAX_YAML_VALUES,
)

NOT_UNICODE = "It is not UTF-8 text. Save it as UTF-8."
# What word processors and web pages put where YAML needs a plain quote, space or minus.
TYPOGRAPHY = re.compile(r"^[\u00a0\u200b\ufeff\u2013\u2018-\u201e\u2212]|[\u00a0\u200b]$|:\u00a0")
UNPRINTABLE = re.compile(r"[\0-\x08\x0e-\x1f\x7f\ud800-\udfff]")  # white space is not among them


class _TextLoader(yaml.SafeLoader):
    """Guesses no types. YAML's guesses make 8 of `010`, 90 of `1:30`, and 1.0 of `yes`."""

    yaml_implicit_resolvers = {  # noqa: RUF012
        first: [rule for rule in rules if rule[0].endswith((":null", ":merge"))]
        for first, rules in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }


def read_yaml(path: Path, what: str, *, typed: bool = False) -> Any:
    """Unless `typed`, each value is text or None, for its declaration to convert."""
    with reading(path, what):
        data = read_bytes(path, MAX_YAML_BYTES)
        try:
            loader = (yaml.SafeLoader if typed else _TextLoader)(data)
            root = loader.get_single_node()
            if root is None:
                return None
            _check_nodes(root)
            return loader.construct_document(root)
        except yaml.reader.ReaderError:
            raise CrossNavError(NOT_UNICODE) from None
        except yaml.MarkedYAMLError as error:
            raise CrossNavError(_syntax_fault(error)) from None
        except (ValueError, OverflowError, LookupError, AttributeError, TypeError) as error:
            raise CrossNavError(f"A value is not of the type that it claims: {error}.") from None


def read_json(path: Path, what: str) -> Any:
    """Plain or gzipped, whatever its name says."""
    with reading(path, what):
        data = read_bytes(path, MAX_JSON_BYTES)
        try:
            data = _unpacked(data) if data.startswith(b"\x1f\x8b") else data
            return json.loads(data, object_pairs_hook=_without_repeats)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise CrossNavError(f"Its gzip data is cut off or corrupt: {error}.") from None
        except UnicodeError:
            raise CrossNavError(NOT_UNICODE) from None
        except json.JSONDecodeError as error:
            if not (found := error.doc[error.pos : error.pos + 20]):
                raise CrossNavError("It is empty or cut off.") from None
            where = f"Line {error.lineno}, column {error.colno}"
            raise CrossNavError(f"{where} is not JSON, at {found!a}: {error.msg}.") from None
        except ValueError:
            raise CrossNavError("It has a number with thousands of digits.") from None


def read_bytes(path: Path, limit: int) -> bytes:
    """A pipe will not do: each node reads the file, some of them more than once."""
    name = os.path.expanduser(path)
    facts = os.stat(name)
    if not stat.S_ISREG(facts.st_mode):
        raise CrossNavError("It is a folder, a pipe or a device, not a file.")
    if facts.st_size > limit:
        raise CrossNavError(f"It has {facts.st_size:,} bytes; the limit is {limit:,}.")
    return Path(name).read_bytes()


@contextmanager
def reading(path: Path, what: str) -> Iterator[None]:
    """Puts the file's name before a refusal."""
    try:
        yield
        return
    except CrossNavError as error:
        cause = str(error)
    except OSError as error:
        cause = f"{error.strerror}."
    except UnicodeError:
        cause = NOT_UNICODE
    except ValueError as error:  # a name that no file can have
        cause = f"{str(error).capitalize()}."
    except RecursionError:
        cause = "Its brackets or indents are nested too deeply."
    raise CrossNavError(f"Cannot read the {what} {path}. {cause}")


def _check_nodes(root: yaml.Node) -> None:
    """Refuses what YAML itself would pass over in silence, or spend all memory on."""
    nodes = [root]
    for node in nodes:
        if isinstance(node, yaml.MappingNode):
            _check_keys([key for key, _ in node.value if isinstance(key, yaml.ScalarNode)])
            nodes += [part for pair in node.value for part in pair]
        elif isinstance(node, yaml.SequenceNode):
            nodes += node.value
        elif isinstance(node, yaml.ScalarNode):
            _check_text(node)
        if len(nodes) > MAX_YAML_VALUES:
            raise CrossNavError(f"Its aliases make more than {MAX_YAML_VALUES:,} values.")


def _check_text(node: yaml.ScalarNode) -> None:
    line, text = node.start_mark.line + 1, node.value
    if not node.style and TYPOGRAPHY.search(text):
        raise CrossNavError(
            f"Line {line} has a typographic quote, space or minus: {text[:40]!a}. Type a plain one."
        )
    if UNPRINTABLE.search(text):
        raise CrossNavError(f"Line {line} has a control character: {text[:40]!a}.")


def _check_keys(keys: list[yaml.ScalarNode]) -> None:
    lines: dict[str, int] = {}
    for key in keys:
        if key.value in lines:
            both = f"lines {lines[key.value]} and {key.start_mark.line + 1}"
            raise CrossNavError(f"It has {key.value[:80]!r} twice, on {both}. Make one of the two.")
        lines[key.value] = key.start_mark.line + 1


def _syntax_fault(error: yaml.MarkedYAMLError) -> str:
    mark, start = error.problem_mark, error.context_mark
    assert mark is not None
    where, problem = f"Line {mark.line + 1}, column {mark.column + 1}", error.problem or ""
    if "'\\t'" in problem:
        return f"{where} is a tab. Use spaces."
    near = (mark.buffer or "").splitlines()[max(mark.line - 1, 0) : mark.line + 1]
    if any("\u00a0" in line.partition("#")[0] for line in near):
        return f"{where} is not YAML: there is a no-break space near it. Type a plain one."
    if error.context:
        begun = f" from line {start.line + 1}" if start else ""
        problem = f"{error.context}{begun}, {problem}"
    return f"{where} is not YAML: {problem}. Check the indents, quotes and spaces after colons."


def _unpacked(data: bytes) -> bytes:
    limit = min(MAX_JSON_BYTES, max(ALWAYS_UNPACKED, MAX_PACKING * len(data)))
    with gzip.open(io.BytesIO(data)) as file:
        unpacked = file.read(limit + 1)
    if len(unpacked) > limit:
        raise CrossNavError(
            f"It unpacks to over {limit:,} bytes, the limit for a gzip file of {len(data):,}."
        )
    return unpacked


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(content := dict(pairs)) < len(pairs):
        ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise CrossNavError(f"One of its objects has {key[:80]!r} twice. Make one of the two.")
    return content
