import itertools
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from crossnav.errors import CrossNavError
from crossnav.perception.loading import load_object_models, load_stair_segmenter
from crossnav.perception.settings import PerceptionSettings
from crossnav.sensing.frame import Frame, Intrinsics, TrueLabels

TRUTH = PerceptionSettings(source="truth")
MODELS = load_object_models(TRUTH)
CATEGORIES = ("", "sofa", "sofa", "bookshelf", "stairs", "tv_monitor")


def labelled(labels, shape=(96, 128)):
    camera = Intrinsics(shape[1], shape[0], 64, 64, 63.5, 47.5)
    colour, depth = np.zeros((*shape, 3), np.uint8), np.ones(shape, np.float32)
    return Frame(0, colour, depth, camera, np.eye(4), np.eye(4), labels)


@pytest.fixture
def frame():
    instances = np.zeros((96, 128), np.uint16)
    instances[10:30, 20:60] = 1
    instances[20:40, 40:80] = 2
    instances[60:96, 100:128] = 3
    instances[50:70, 0:20] = 4
    instances[0:2, 0:2] = 5
    return labelled(TrueLabels(instances, CATEGORIES))


def test_each_instance_but_a_speck_has_a_box(frame):
    assert [(found.label, found.box) for found in MODELS.detector.detect(frame)] == [
        (MODELS.detector.label_for("The couch"), (20, 10, 60, 30)),
        ("sofa", (40, 20, 80, 40)),
        (MODELS.detector.label_for("a bookshelf"), (100, 60, 128, 96)),
        ("stairs", (0, 50, 20, 70)),
    ]


@settings(derandomize=True, deadline=None, max_examples=40)
@given(arrays(np.uint16, (6, 7), elements=st.integers(0, 5)))
def test_masks_are_exact_and_fill_their_boxes(blocks):
    instances = np.kron(blocks, np.ones((4, 4), np.uint16))
    frame = labelled(TrueLabels(instances, CATEGORIES), instances.shape)
    detections = MODELS.detector.detect(frame)
    masks = MODELS.masker.masks(frame, detections)
    shown = np.unique(blocks[blocks > 0])
    for instance, detection, mask in zip(shown, detections, masks, strict=True):
        rows, columns = np.nonzero(instances == instance)
        assert detection.box == (columns.min(), rows.min(), columns.max() + 1, rows.max() + 1)
        assert np.array_equal(mask, instances == instance)


@pytest.mark.parametrize(
    ("goal", "instances"), [("a couch", [1, 2]), ("stairs", [4]), ("bookshelves", [3]), ("cat", [])]
)
def test_similarity_is_one_on_the_category_and_zero_elsewhere(frame, goal, instances):
    features = MODELS.encoder.encode(frame)
    assert features.shape == (48, 64, MODELS.encoder.dimensions)
    assert np.allclose(np.linalg.norm(features, axis=-1), 1)
    expected = np.isin(frame.labels.instances[1::2, 1::2], instances)
    assert np.allclose(MODELS.encoder.query(goal).similarity(features), expected, atol=0.05)


def test_a_mean_of_features_goes_to_the_majority():
    names = ("", "chair", "bed", "toilet", "plant", "sofa", "tv_monitor", "stairs", "table")
    instances = np.arange(64, dtype=np.uint16)[None] % len(names)
    features = MODELS.encoder.encode(labelled(TrueLabels(instances, names), (1, 64)))[0]
    for goal, other in itertools.permutations(range(len(names)), 2):
        if names[goal]:
            query = MODELS.encoder.query(names[goal])
            assert query.similarity(0.7 * features[goal] + 0.3 * features[other]) > 0.9
            assert query.similarity(0.2 * features[goal] + 0.8 * features[other]) < 0.15


def test_a_frame_without_labels_is_refused():
    with pytest.raises(CrossNavError, match="needs a simulator's labels"):
        MODELS.detector.detect(labelled(None))


def test_truth_has_no_segmenter_whatever_the_set():
    assert load_stair_segmenter(PerceptionSettings(source="truth", models="paper")) is None


def test_truth_does_not_import_torch():
    script = (
        "import sys; from crossnav.perception import loading, settings;"
        "loading.load_object_models(settings.PerceptionSettings(source='truth'));"
        "sys.exit('torch' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
