"""The default set, with its real weights."""

import numpy as np
import pytest
import torch
from PIL import Image

from crossnav.perception.loading import load_object_models
from crossnav.perception.settings import PerceptionSettings
from crossnav.sensing.frame import Frame, Intrinsics


@pytest.fixture(scope="module")
def models():
    return load_object_models(PerceptionSettings(threads=1))


@pytest.fixture
def photo(test_data):
    colour = np.array(Image.open(test_data / "rgbd" / "TUM_color.png").convert("RGB"))
    camera = Intrinsics(640, 480, 525, 525, 319.5, 239.5)
    return Frame(0, colour, np.ones((480, 640), np.float32), camera, np.eye(4), np.eye(4))


@pytest.mark.parametrize(
    ("goal", "label"),
    [
        ("the sofa", "couch"),
        ("tv_monitor", "tv"),
        ("plants", "potted plant"),
        ("a bookshelf", None),
        ("bedside table", None),
        ("N/A", None),
    ],
)
def test_goals_name_coco_classes(models, goal, label):
    assert models.detector.label_for(goal) == label


def test_the_features_agree_with_the_box_round_a_real_chair(models, photo):
    chairs = [found for found in models.detector.detect(photo) if found.label == "chair"]
    assert chairs[0].score > 0.9
    left, top, right, bottom = chairs[0].box
    features = models.encoder.encode(photo)
    rows = np.arange(top, bottom) * features.shape[0] // 480
    columns = np.arange(left, right) * features.shape[1] // 640
    boxed = features[np.ix_(rows, columns)].mean(axis=(0, 1))
    assert models.encoder.query("a chair").similarity(boxed) > 0.5
    for absent in ("toilet", "bed", "stairs"):
        assert models.encoder.query(absent).similarity(boxed) < 0.05


@pytest.mark.parametrize(
    ("goal", "box"), [("a globe", (55, 10, 165, 105)), ("the yellow chair", (372, 232, 532, 437))]
)
def test_free_text_peaks_on_its_object(models, photo, goal, box):
    similarity = models.encoder.query(goal).similarity(models.encoder.encode(photo))
    peak = np.add(np.unravel_index(similarity.argmax(), similarity.shape), 0.5)
    y, x = peak / similarity.shape * (480, 640)
    assert box[0] < x < box[2]
    assert box[1] < y < box[3]
    assert similarity.max() > 0.5
    assert np.mean(similarity > 0.5) < 0.2


def test_a_rival_that_means_the_goal_is_dropped(models):
    every = len(models.encoder.query("a globe").prompts)
    for goal in ("couches", "a dresser", "the big green plant"):
        assert len(models.encoder.query(goal).prompts) == every - 1


def test_results_do_not_depend_on_the_number_of_threads(models, photo):
    def outputs(threads):
        torch.set_num_threads(threads)
        features, query = models.encoder.encode(photo), models.encoder.query("a violin")
        return models.detector.detect(photo), features.tolist(), query.prompts.tolist()

    assert outputs(2) == outputs(1)
