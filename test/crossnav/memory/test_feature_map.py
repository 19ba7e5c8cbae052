import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import softmax

from crossnav.memory import codes
from crossnav.memory.feature_map import FeatureMap
from crossnav.memory.places import best_places
from crossnav.memory.sight import Camera, Noise, frozen
from crossnav.memory.voxel_rows import VoxelRows
from crossnav.perception.interfaces import Query

seeded = settings(derandomize=True, deadline=None, max_examples=30)
SEEDS = st.integers(0, 2**32 - 1)
WIDTH = 156


def like_the_encoders(random, *shape):
    """Small numbers and a large last one, of unit length."""
    features = random.normal(0, 0.035, (*shape, WIDTH))
    features[..., -1] = 0.88
    return (features / np.linalg.norm(features, axis=-1, keepdims=True)).astype(np.float32)


def prompts(random, count):
    return np.pad(random.normal(0, 3.2, (count, WIDTH - 1)), ((0, 0), (0, 1))).astype(np.float32)


def camera(depth, x=0.0):
    pose = np.eye(4)
    pose[0, 3] = x
    return Camera(
        frozen(np.broadcast_to(np.float32(depth), (80, 80))), 40.0, 40.0, 39.5, 39.5, pose
    )


def stored_features(features):
    layers = features.layers()
    return layers["codes"] * layers["steps"][:, None] / codes.gains(WIDTH)


@seeded
@given(SEEDS, st.integers(0, 48), st.integers(0, 3), st.sampled_from([1, 10]))
def test_a_query_equals_the_softmax_whichever_rivals_it_changes(seed, dropped, added, sharpness):
    random = np.random.default_rng(seed)
    probe = sharpness * prompts(random, 50)
    features = FeatureMap(0.1, probe)
    features.fuse(camera(1.05), like_the_encoders(random, 14, 14), 7.0)
    query = Query(np.vstack([sharpness * prompts(random, 1 + added), probe[1 + dropped :]]))
    expected = softmax(stored_features(features).astype(float) @ query.prompts.T, axis=1)[:, 0]
    np.testing.assert_allclose(features.similarity(query), expected, rtol=0.02, atol=1e-6)


def test_one_byte_a_number_keeps_the_best_voxels_of_float_features():
    random = np.random.default_rng(0)
    probe, exact = prompts(random, 49), like_the_encoders(random, 80, 80)
    features = FeatureMap(0.1, probe)
    features.fuse(camera(6.05), exact, 7.0)  # so far that each pixel has a voxel of its own
    query = Query(np.vstack([prompts(random, 1), probe[1:]]))
    scores = (features.similarity(query), query.similarity(exact).ravel())
    assert len(features) == 6400
    assert len(np.intersect1d(*(np.argsort(-score)[:64] for score in scores))) >= 0.95 * 64


def test_small_votes_move_a_surface_that_was_watched_for_long():
    random = np.random.default_rng(1)
    before = like_the_encoders(random, 1, 1)
    after = before + np.float32(0.1) * (like_the_encoders(random, 1, 1) - before)
    features = FeatureMap(0.1, prompts(random, 2))
    for seen in [before] * 300 + [after] * 100:
        features.fuse(camera(1.05), seen, 7.0)
    left = np.linalg.norm(stored_features(features) - after[0], axis=1)
    assert left.max() < 0.5 * np.linalg.norm(before - after)


def test_only_what_is_seen_through_is_empty():
    random = np.random.default_rng(2)
    features = FeatureMap(0.1, prompts(random, 2))
    depth = np.full((80, 80), 3.05)
    depth[20:60, 40] = 1.55  # a pole, one pixel wide
    features.fuse(camera(depth), like_the_encoders(random, 80, 80), 7.0)

    def empty(depth):
        return features.seen_empty(camera(depth), Noise(0.0, 0.0), 5.0)

    assert len(empty(depth)) == len(empty(0)) == len(empty(1.0)) == 0
    assert sorted(empty(3.05).tolist()) == [[0, y, 15] for y in range(-8, 8)]
    holed = np.where(depth < 2, 0, depth)  # the pole gives no depth, and is still there
    assert len(empty(holed)) == 0


@seeded
@given(SEEDS)
def test_rows_stay_dense_and_findable_through_removals(seed):
    random, rows, expected = np.random.default_rng(seed), VoxelRows(), set()
    for _ in range(5):
        voxels = random.integers(-10, 10, (random.integers(200), 3))
        np.testing.assert_array_equal(rows.add(voxels), rows.find(voxels))
        going = random.permutation(len(rows))[: random.integers(len(rows) + 1)]
        gone = rows.voxels[going]
        rows.remove(going)
        expected = (expected | set(map(tuple, voxels))) - set(map(tuple, gone))
        assert sorted(map(tuple, rows.voxels)) == sorted(expected)
        assert rows.find(rows.voxels).tolist() == list(range(len(rows)))
        assert (rows.find(gone) == -1).all()


def test_a_large_thing_is_one_place_and_a_stray_voxel_ranks_below_a_small_one():
    centres = np.indices((60, 30, 1)).reshape(3, -1).T * 0.1
    similarity = np.full((60, 30), 0.001)
    similarity[0:23, 0:23], similarity[1:22, 1:22] = 0.5, 0.9  # a bed and its blurred rim
    similarity[40:45, 10:15], similarity[55, 25] = 0.8, 0.99
    positions, scores = zip(*best_places(centres, similarity.ravel(), 3), strict=True)
    np.testing.assert_allclose(positions, [[1.1, 1.1, 0], [4.2, 1.2, 0], [5.5, 2.5, 0]])
    assert scores == pytest.approx([0.9, 0.8, 0.099])
    assert best_places(centres[:0], np.zeros(0), 3) == []


def test_a_place_is_on_the_thing_and_not_on_the_floor_that_shares_its_features():
    floor = np.indices((9, 9, 1)).reshape(3, -1).T / 10
    seat = np.indices((3, 3, 1)).reshape(3, -1).T / 10 + [0, 0, 0.4]
    ((position, _),) = best_places(np.vstack([floor, seat]), np.ones(90), 3)
    assert position == pytest.approx([0.1, 0.1, 0.4])
