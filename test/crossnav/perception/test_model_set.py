import pytest

from crossnav.errors import CrossNavError
from crossnav.perception.loading import load_stair_segmenter
from crossnav.perception.model_set import read_model_set
from crossnav.perception.settings import PerceptionSettings


def test_only_the_paper_set_has_a_masker_and_a_segmenter():
    paper = read_model_set("paper")
    assert "sam" in paper.masker.name
    assert "segformer-b2" in paper.stair_segmenter.name
    assert read_model_set("default").masker is None
    assert load_stair_segmenter(PerceptionSettings()) is None


def test_an_unknown_set_lists_the_known_ones():
    with pytest.raises(CrossNavError, match=r"'papr'\. Give default, paper or a YAML file"):
        read_model_set("papr")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "It is empty"),
        (b"encoder: [", "is not YAML"),
        (b"\xff\xfe\x80", "not UTF-8"),
        (b"encoder: {name: a, size: 224}", "detector is missing"),
        (b"encoder: {name: a, size: 2}", "encoder.size is 2: Input should be greater"),
        (b"encoder: {name: a, sise: 224}", "encoder.sise is not a known key"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(tmp_path, content, message):
    path = tmp_path / "mine.yaml"
    path.write_bytes(content)
    with pytest.raises(CrossNavError, match=f"mine.yaml.*{message}"):
        read_model_set(str(path))
