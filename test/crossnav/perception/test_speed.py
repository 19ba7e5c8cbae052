import numpy as np
import pytest
import torch
from torch import nn
from transformers.activations import ACT2FN

from crossnav.perception.passes import MIX, mixed
from crossnav.perception.speed import fold_batch_norms, use_int8

x86_only = pytest.mark.skipif(
    not torch.backends.cpu.get_cpu_capability().startswith("AVX"), reason="int8 needs an x86 CPU"
)


@pytest.fixture(autouse=True)
def seeded_inference():
    torch.manual_seed(0)
    with torch.no_grad():
        yield


def int8_error(layer, inputs):
    network, exact = nn.Sequential(layer), layer(inputs)
    use_int8(network)
    return (network(inputs) - exact).norm(dim=-1) / exact.norm(dim=-1)


def test_folding_removes_batch_norms_and_keeps_the_output():
    network = nn.Sequential(nn.Conv2d(3, 8, 3), nn.BatchNorm2d(8), nn.ReLU(), nn.BatchNorm2d(8))
    images = 3 * torch.randn(4, 3, 9, 9) + 1
    network(images)  # moves the running statistics
    expected = network.eval()(images)
    fold_batch_norms(network)
    assert [type(layer) for layer in network] == [nn.Conv2d, nn.Identity, nn.ReLU, nn.BatchNorm2d]
    assert torch.allclose(network(images), expected, atol=1e-5)


@x86_only
def test_int8_linear_keeps_small_tokens_and_channels_beside_huge_ones():
    layer, tokens = nn.Linear(128, 64, bias=False), torch.randn(1, 10, 128)
    tokens[0, 0] *= 1000
    tokens[..., 5] *= 20
    assert 0 < int8_error(layer, tokens).max() < 0.03


@x86_only
@pytest.mark.parametrize("low", [-1.0, 0.0, 0.5])
def test_int8_convolution_takes_inputs_of_any_sign(low):
    layer = nn.Conv2d(16, 8, 3, stride=2, padding=1)
    assert 0 < int8_error(layer, low + 2 * torch.rand(1, 16, 20, 30)).mean() < 0.03


@x86_only
def test_int8_layers_give_their_bias_for_a_blank_input():
    assert int8_error(nn.Linear(32, 8), torch.zeros(2, 32)).max() < 1e-5
    assert int8_error(nn.Conv2d(8, 8, 1), torch.zeros(1, 8, 4, 4)).max() < 1e-5


@x86_only
def test_int8_convolution_converts_no_weights_once_it_knows_the_shape(capfd):
    network = nn.Sequential(nn.Conv2d(256, 64, 1))
    use_int8(network)
    for shape in ((13, 13), (9, 20), (13, 13)):
        image = torch.rand(1, 256, *shape).to(memory_format=torch.channels_last)
        network(image)
        with torch.backends.mkldnn.verbose(torch.backends.mkldnn.VERBOSE_ON):
            network(image)
    log = capfd.readouterr().out
    assert log.count("exec,cpu,convolution") == 3
    assert "exec,cpu,reorder" not in log


def test_mixing_spreads_a_channel_and_keeps_products():
    rows = np.random.default_rng(0).normal(size=(5, 3 * MIX)).astype(np.float32)
    assert mixed(rows) @ mixed(rows).T / MIX == pytest.approx(rows @ rows.T, abs=1e-4)
    spread = np.abs(mixed(np.eye(3 * MIX, dtype=np.float32)))
    assert (spread.max(), *np.unique(spread.sum(axis=1))) == (1, MIX)


def test_the_quick_gelu_is_the_models_own():
    values = torch.cat([torch.linspace(-12, 12, 2001), torch.tensor([-300.0, 300.0])])
    network = nn.Sequential(ACT2FN["gelu_pytorch_tanh"])
    expected = network(values)
    use_int8(network)
    assert 0 < (network(values) - expected).abs().max() < 3e-4
