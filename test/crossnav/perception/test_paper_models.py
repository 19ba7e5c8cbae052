"""The paper set's architectures, small and randomly initialised, loaded from folders."""

import shutil

import numpy as np
import pytest
import torch
import transformers as tf
import yaml
from PIL import Image
from tokenizers import Tokenizer, models, pre_tokenizers

from crossnav.errors import CrossNavError
from crossnav.perception.interfaces import Detection
from crossnav.perception.loading import load_object_models, load_stair_segmenter
from crossnav.perception.settings import PerceptionSettings
from crossnav.perception.siglip import Siglip
from crossnav.perception.vocabulary import VOCABULARY
from crossnav.sensing.frame import Frame, Intrinsics

COLOUR = np.random.default_rng(0).integers(0, 256, (120, 160, 3), np.uint8)
CAMERA = Intrinsics(160, 120, 80, 80, 79.5, 59.5)
FRAME = Frame(0, COLOUR, np.ones((120, 160), np.float32), CAMERA, np.eye(4), np.eye(4))
SMALL = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}


def siglip():
    words = sorted({word for phrase in VOCABULARY for word in phrase.split()})
    ids = {word: index for index, word in enumerate(["<pad>", "<unk>", *words])}
    tokenizer = Tokenizer(models.WordLevel(ids, "<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tower = {**SMALL, "intermediate_size": 32}
    config = tf.SiglipConfig(
        text_config={**tower, "vocab_size": len(ids), "max_position_embeddings": 12},
        vision_config={**tower, "image_size": 32},
    )
    fast = tf.PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token="<pad>")
    return tf.SiglipModel(config), tf.SiglipImageProcessor(), fast


def d_fine():
    backbone = tf.HGNetV2Config(
        stem_channels=[3, 8, 8],
        stage_in_channels=[8, 16, 32, 32],
        stage_mid_channels=[8, 8, 8, 8],
        stage_out_channels=[16, 32, 32, 32],
        hidden_sizes=[16, 32, 32, 32],
        stage_num_blocks=[1, 1, 1, 1],
        stage_numb_of_layers=[1, 1, 1, 1],
        out_indices=[2, 3, 4],
    )
    config = tf.DFineConfig(
        backbone_config=backbone,
        encoder_in_channels=[32] * 3,
        decoder_in_channels=[32] * 3,
        encoder_hidden_dim=32,
        d_model=32,
        encoder_ffn_dim=32,
        decoder_ffn_dim=32,
        decoder_layers=2,
        num_queries=10,
        id2label={0: "sofa", 1: "tvmonitor", 2: "pottedplant"},
    )
    return tf.DFineForObjectDetection(config), tf.RTDetrImageProcessor()


def sam():
    vision = {"output_channels": 32, "image_size": 64, "mlp_dim": 32, "num_pos_feats": 16}
    config = tf.SamConfig(
        vision_config={**SMALL, **vision, "global_attn_indexes": [0]},
        prompt_encoder_config={"hidden_size": 32, "image_size": 64},
        mask_decoder_config={**SMALL, "mlp_dim": 32, "iou_head_hidden_dim": 32},
    )
    images = tf.SamImageProcessor(size={"longest_edge": 64}, pad_size={"height": 64, "width": 64})
    return tf.SamModel(config), tf.SamProcessor(images)


def segformer(labels=("wall", "stairs", "stairway, staircase", "step", "floor")):
    config = tf.SegformerConfig(
        depths=[1] * 4,
        hidden_sizes=[8] * 4,
        num_attention_heads=[1] * 4,
        decoder_hidden_size=8,
        id2label=dict(enumerate(labels)),
    )
    network = tf.SegformerForSemanticSegmentation(config)
    network.decode_head.classifier.weight.data.zero_()
    network.decode_head.classifier.bias.data = torch.arange(1.0, len(labels) + 1).log()
    return network, tf.SegformerImageProcessor()


def save(parts, folder):
    for part in parts:
        part.save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="module")
def choices(tmp_path_factory):
    torch.manual_seed(0)
    folder = tmp_path_factory.mktemp("models")
    return {
        "encoder": {"name": save(siglip(), folder / "siglip"), "size": 112},
        "detector": {"name": save(d_fine(), folder / "d_fine"), "size": 128, "min_score": 0.001},
        "masker": {"name": save(sam(), folder / "sam")},
        "stair_segmenter": {"name": save(segformer(), folder / "segformer"), "size": 112},
    }


@pytest.fixture
def settings(choices, tmp_path, monkeypatch):
    """Gives the settings for the small set, with any of its models replaced."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))

    def replacing(**names):
        chosen = choices | {job: {**choices[job], "name": str(name)} for job, name in names.items()}
        (tmp_path / "set.yaml").write_text(yaml.safe_dump(chosen))
        return PerceptionSettings(models=str(tmp_path / "set.yaml"), threads=1)

    return replacing


def test_d_fine_gives_the_boxes_of_its_own_pipeline(settings, choices):
    detector = load_object_models(settings()).detector
    assert detector.label_for("a television") == "tvmonitor"
    assert detector.label_for("a bed") is None

    square = np.ascontiguousarray(np.tile(COLOUR, (2, 1, 1))[:128, :128])
    found = detector.detect(Frame(0, square, FRAME.depth, CAMERA, np.eye(4), np.eye(4)))
    pipeline = tf.pipeline("object-detection", choices["detector"]["name"], device="cpu")
    pipeline.image_processor.size = {"height": 128, "width": 128}
    expected = pipeline(Image.fromarray(square), threshold=0.001)
    assert found[0].score == pytest.approx(max(box["score"] for box in expected), rel=1e-3)
    for detection in found:
        assert any(
            box["label"] == detection.label
            and np.allclose(np.clip(list(box["box"].values()), 0, 128), detection.box, atol=1)
            for box in expected
        )


def test_sam_gives_one_mask_for_each_box(settings):
    masker = load_object_models(settings()).masker
    boxes = [Detection("sofa", 1.0, (5, 5, 60, 70)), Detection("sofa", 1.0, (80, 40, 160, 120))]
    first, second = masker.masks(FRAME, boxes)
    assert (first.shape, first.dtype) == ((120, 160), bool)
    assert np.mean(masker.masks(FRAME, boxes[1:])[0] == second) > 0.999
    assert not np.array_equal(first, second)
    assert masker.masks(FRAME, []) == []


def test_the_segmenter_adds_up_the_stair_classes(settings):
    probability = load_stair_segmenter(settings()).stairs(FRAME)
    assert probability.shape == (24, 32)
    assert np.allclose(probability, (2 + 3 + 4) / 15)


def test_a_segmenter_must_know_stairs(settings, tmp_path):
    folder = save(segformer(("wall", "floor")), tmp_path / "walls")
    with pytest.raises(CrossNavError, match="no class for stairs"):
        load_stair_segmenter(settings(stair_segmenter=folder))


def test_features_keep_the_image_shape(settings):
    encoder = load_object_models(settings()).encoder
    features = encoder.encode(FRAME)
    assert features.shape == (6, 8, encoder.dimensions)
    assert np.allclose(np.linalg.norm(features, axis=-1), 1, atol=1e-5)
    assert encoder.query("a long goal " * 50).similarity(features).shape == (6, 8)


def test_the_vocabulary_is_embedded_once_and_again_if_its_cache_is_damaged(
    settings, tmp_path, monkeypatch
):
    first = load_object_models(settings()).encoder.encode(FRAME)
    (cached,) = (tmp_path / "cache" / "crossnav").iterdir()
    cached.write_bytes(cached.read_bytes()[:200])
    assert np.array_equal(load_object_models(settings()).encoder.encode(FRAME), first)
    monkeypatch.setattr(Siglip, "texts", None)
    assert np.array_equal(load_object_models(settings()).encoder.encode(FRAME), first)


def test_a_missing_folder_is_named(settings, tmp_path):
    with pytest.raises(CrossNavError, match="nowhere") as raised:
        load_object_models(settings(detector=tmp_path / "nowhere"))
    assert "\n" not in str(raised.value)


def test_damaged_weights_are_named(settings, choices, tmp_path):
    folder = shutil.copytree(choices["detector"]["name"], tmp_path / "damaged")
    (folder / "model.safetensors").write_bytes(b"not weights")
    with pytest.raises(CrossNavError, match=r"Cannot load the model .*damaged"):
        load_object_models(settings(detector=folder))


@pytest.mark.parametrize(
    ("job", "other"), [("detector", "encoder"), ("encoder", "masker"), ("masker", "detector")]
)
def test_a_model_for_another_job_is_refused(settings, choices, job, other):
    with pytest.raises(CrossNavError, match=choices[other]["name"]):
        load_object_models(settings(**{job: choices[other]["name"]}))


def test_weights_without_their_head_are_refused(settings, tmp_path):
    network, processor = segformer()
    folder = save([network.base_model, processor], tmp_path / "headless")
    with pytest.raises(CrossNavError, match="not a trained Segformer"):
        load_stair_segmenter(settings(stair_segmenter=folder))
