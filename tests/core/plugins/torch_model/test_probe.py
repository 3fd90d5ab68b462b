import copy
import gc
import math
import random
from collections import namedtuple

import numpy as np
import pytest

from ravine.core import BadInput, load_plugin, probe, table
from ravine.core.activations.user_models import MODELS
from ravine.core.activations.verdicts import Health
from ravine.core.base.progress import Cancelled
from ravine.core.scene.results import as_scene

torch = pytest.importorskip("torch")
nn = torch.nn


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def column(report, name):
    found = table(report)
    return dict(zip(found["name"], found[name], strict=True))


def chain(inplace=False):
    return nn.Sequential(nn.Linear(8, 16), nn.ReLU(inplace), nn.Linear(16, 16), nn.Tanh())


class Language(nn.Module):
    """Integer tokens, attention, tied weights, a module that is called twice, and a dict."""

    def __init__(self):
        super().__init__()
        self.embed, self.head = nn.Embedding(50, 16), nn.Linear(16, 50, bias=False)
        self.head.weight = self.embed.weight
        self.attention = nn.MultiheadAttention(16, 2, dropout=0.1, batch_first=True)
        self.norm, self.counter, self.seen = nn.BatchNorm1d(6), torch.zeros(()), []

    def forward(self, tokens, mask=None):
        self.counter += 1
        self.seen.append(random.random() + np.random.rand())
        x = self.last = self.norm(self.embed(tokens))
        x = self.norm(x + self.attention(x, x, x, key_padding_mask=mask)[0])
        return {"logits": self.head(x), "tokens": tokens, "more": (None, [x])}


def test_the_numbers_are_those_of_the_layers_themselves():
    model, x = chain(), 3 * torch.randn(200, 8)
    model[0].bias.data[:4] = -100
    model[2].weight.data *= 4
    found = table(probe(model, x))
    assert list(found) == ["row", "layer", "mean", "std", "saturated", "dead", "grad_std", "name"]
    assert found["name"] == ["0", "1", "2", "3"]
    outputs = [model[: index + 1](x).detach() for index in range(4)]
    assert found["mean"] == pytest.approx([y.mean().item() for y in outputs], abs=1e-5)
    assert found["std"] == pytest.approx([y.std(correction=0).item() for y in outputs], rel=1e-5)
    assert found["dead"] == [0, 0.25, 0, 0]
    assert found["saturated"][3] == pytest.approx((outputs[3].abs() > 0.95).float().mean().item())
    slopes = (1 - outputs[3] ** 2).square().mean().sqrt().item()
    assert found["grad_std"][2:] == pytest.approx([slopes, 1], rel=0.06)


def test_a_large_layer_has_exact_numbers_and_a_sampled_histogram():
    model, x = nn.Sequential(nn.Conv2d(3, 8, 1), nn.ReLU()), torch.randn(3, 3, 150, 150)
    model[0].bias.data[:2] = -100
    report, y = probe(model, x), model(x).detach().numpy()
    layer = report.findings[0].profile.layers[1]
    assert "50,000 random values" in report.describe()
    histogram = layer.output.histogram
    counts = np.histogram(y[y > 0], histogram.bins.edges)[0]
    assert histogram.fractions == pytest.approx(counts / y.size, abs=0.002)
    assert (layer.output.std, layer.dead) == pytest.approx((y.std(dtype=float), 0.25), rel=1e-5)
    model[0].bias.data[:] = 1e4
    assert table(probe(model, x))["std"][0] == pytest.approx(model(x).std().item(), rel=1e-3)


def test_a_tensor_that_is_changed_in_place_under_a_second_name_keeps_its_gradient():
    class Net(nn.Module):
        def __init__(self):
            super().__init__()
            self.first, self.same, self.last = nn.Linear(8, 8), nn.Identity(), nn.Linear(8, 8)

        def forward(self, x, in_place):
            h = 2 * self.first(x)
            if in_place:
                self.same(h).relu_()
            return self.last(h if in_place else h.relu())

    model, x = Net(), torch.randn(50, 8)
    plain, in_place = (table(probe(model, (x, flag), ["first"])) for flag in (False, True))
    assert in_place["grad_std"] == plain["grad_std"]


@pytest.mark.parametrize("shape", [(30, 8), (5, 6, 8)])
def test_an_in_place_relu_changes_nothing(shape):
    plain, in_place, x = chain(), chain(inplace=True), torch.randn(shape)
    in_place.load_state_dict(plain.state_dict())
    assert table(probe(in_place, x)) == table(probe(plain, x))


def test_frozen_weights_and_no_grad_change_nothing():
    model, x = Language().eval(), torch.randint(50, (4, 6))
    expected = table(probe(model, x))
    with torch.inference_mode():
        assert table(probe(model.requires_grad_(False), x.clone())) == expected
    assert min(expected["grad_std"]) > 0


def test_inputs_can_be_a_tuple_or_a_dict_and_each_call_is_a_layer():
    model, tokens, mask = Language(), torch.randint(50, (4, 6)), torch.arange(6).expand(4, 6) > 3
    found = table(probe(model, (tokens, mask)))
    assert found["name"] == ["embed", "norm", "attention", "norm#2", "head"]
    assert found == table(probe(model, {"mask": mask, "tokens": tokens}))
    assert found != table(probe(model, tokens))


def test_a_named_tuple_is_one_argument_and_an_lstm_may_give_only_its_state():
    class Reader(nn.Module):
        def __init__(self):
            super().__init__()
            self.lstm, self.head = nn.LSTM(8, 8, batch_first=True), nn.Linear(8, 2)

        def forward(self, batch):
            return self.head(self.lstm(batch.x)[1][0])

    batch = namedtuple("Batch", "x")(torch.randn(4, 5, 8))
    report = probe(Reader(), batch, initializers=["as-is", "orthogonal"])
    assert [row.verdict.health for row in report.findings] == [Health.HEALTHY] * 2
    model = Reader()
    columns = table(probe(model, batch._replace(x=torch.randn(2000, 5, 8))))
    expected = model.head.weight.square().sum(0).mean().sqrt().item()  # of noise through the head
    assert columns["grad_std"][0] == pytest.approx(expected, rel=0.05)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float64])
def test_other_precisions_give_nearly_the_same(dtype):
    model, x = chain(), torch.randn(500, 8)
    expected = table(probe(model, x, initializers=["as-is", "he"]))
    found = table(probe(model.to(dtype), x.to(dtype), initializers=["as-is", "he"]))
    for name in ("std", "grad_std"):
        assert found[name] == pytest.approx(expected[name], rel=0.02)


@pytest.mark.parametrize("reentrant", [False, True])
def test_a_checkpointed_part_is_measured_once(reentrant):
    from torch.utils.checkpoint import checkpoint

    class Thrifty(nn.Sequential):
        def forward(self, x):
            return self[3](checkpoint(self[2], self[1](self[0](x)), use_reentrant=reentrant))

    model, x = chain(), torch.randn(30, 8)
    assert table(probe(Thrifty(*model), x)) == table(probe(model, x))


@pytest.mark.slow
def test_a_compiled_model_gives_the_same():
    model, x = chain(), torch.randn(30, 8)
    compiled = torch.compile(model, backend="eager")
    assert table(probe(compiled, x))["grad_std"] == table(probe(model, x))["grad_std"]


def state_of(model):
    tensors = [*model.state_dict(keep_vars=True).values(), model.counter]
    return (
        [(id(x), x.tolist(), x.requires_grad, x.grad is None or x.grad.tolist()) for x in tensors],
        [
            {
                k: copy.copy(x)
                if isinstance(x, dict | list) and not k.endswith(("ters", "fers"))
                else id(x)
                for k, x in vars(module).items()
            }
            for module in model.modules()
        ],
        (torch.get_rng_state().tolist(), random.getstate(), np.random.get_state()[1].tolist()),
    )


@pytest.mark.parametrize("ending", [None, BadInput, Cancelled])
def test_the_model_is_left_exactly_as_it_was(ending):
    model, tokens = Language(), torch.randint(50, (4, 6))
    model.head.register_forward_hook(lambda *_: 1 / (ending is not BadInput) and None)
    loss = model.attention(*[model.embed(tokens)] * 3)[0].sum()
    model.attention.eval().out_proj.requires_grad_(False)
    model.norm.weight.grad = torch.ones(6)
    before, calls = state_of(model), iter(range(10**6))

    def report(done, partial=None):
        if ending is Cancelled and next(calls) > 2:
            raise Cancelled

    if ending:
        with pytest.raises(ending):
            probe(model, tokens, report=report)
    else:
        probe(model, tokens, initializers=["as-is", "he"])
    assert state_of(model) == before
    loss.backward()  # this fails if a weight was written to since the forward pass


def test_the_input_is_left_as_it_was():
    x = torch.randn(20, 8, requires_grad=True)
    before = x.tolist()
    probe(nn.Sequential(nn.ReLU(inplace=True), chain()), x)
    assert (x.tolist(), x.grad) == (before, None)


class InOut(nn.Module):
    """Its weight is (in, out), as in GPT-2."""

    def __init__(self):
        super().__init__()
        self.weight, self.bias = nn.Parameter(torch.ones(64, 256)), nn.Parameter(torch.ones(256))

    def forward(self, x):
        return x @ self.weight + self.bias


@pytest.mark.parametrize(
    ("make", "shape"),
    [
        (lambda: nn.Linear(64, 256), (200, 64)),
        (InOut, (200, 64)),
        (lambda: nn.utils.parametrizations.weight_norm(nn.Linear(64, 256)), (200, 64)),
        (lambda: nn.Conv2d(16, 64, 3, groups=2), (8, 16, 10, 10)),
        (lambda: nn.ConvTranspose1d(64, 256, 1), (8, 64, 20)),
    ],
)
def test_an_initializer_uses_each_kind_of_layers_fan_in(make, shape):
    rows = ["he", {"initializer": "xavier", "gain": 3}]
    found = table(probe(make(), torch.randn(shape), initializers=rows))
    assert found["std"] == pytest.approx([math.sqrt(2), 3], rel=0.05)


def deep():
    def block():
        return nn.TransformerEncoderLayer(8, 2, 8, batch_first=True)

    return nn.Sequential(nn.Linear(8, 8), nn.Sequential(*(block() for _ in range(20))), chain())


def test_a_model_of_200_modules_shows_its_blocks_and_any_can_be_opened():
    model, x = deep(), torch.randn(2, 4, 8)
    report = probe(model, x)
    assert len(list(model.modules())) > 200
    assert report.names == ("0", *(f"1.{n}" for n in range(20)), "2.0", "2.1", "2.2", "2.3")
    assert "1.7" in report.blocks
    opened = table(as_scene(report).put(["activations"], {"block": "1.7"}))
    inside = "self_attn", "norm1", "linear1", "linear2", "norm2"
    assert opened["name"] == [*(f"1.7.{name}" for name in inside), "1.7"]
    assert opened["std"][-1] == column(report, "std")["1.7"]
    assert probe(model, x, layers=["1.1*.norm1", "0"]).names[:3] == ("0", "1.1.norm1", "1.10.norm1")


def test_a_long_chain_shows_some_of_its_activations_and_says_so():
    model = nn.Sequential(*(x for _ in range(100) for x in (nn.Linear(4, 4), nn.Tanh())))
    report = probe(model, torch.randn(9, 4))
    assert (len(report.names), report.names[0], report.names[-1]) == (32, "1", "199")
    assert all(int(name) % 2 for name in report.names)
    assert "32 of its 200 layers" in repr(report)


class Broken(nn.Module):
    def __init__(self, then):
        super().__init__()
        self.layer, self.then = nn.Linear(8, 4), then

    def forward(self, x):
        return self.then(self.layer(x))


FORWARD = Broken.forward.__code__.co_firstlineno


@pytest.mark.parametrize(
    ("model", "width", "message"),
    [
        (Broken(abs), 5, rf"^test_probe.py, line {FORWARD + 1}: RuntimeError: .*layer 'layer'"),
        (
            Broken(torch.argmax),
            8,
            rf"^test_probe.py, line {FORWARD}: .*nothing that has a gradient",
        ),
        (Broken(torch.Tensor.detach), 8, "nothing that has a gradient"),
        (Broken(lambda y: y.new_empty(2**60)), 8, r"^test_probe.py, line \d+: .*memory"),
        (chain(), 5, "^RuntimeError: .*layer '0'"),
        (nn.LazyLinear(3), 8, "Call the model once"),
        (abs, 8, "must be a torch.nn.Module"),
    ],
)
def test_a_mistake_gets_a_plain_message(model, width, message):
    with pytest.raises(BadInput, match=message):
        probe(model, torch.randn(3, width))


def test_unknown_names_are_refused():
    with pytest.raises(BadInput, match=r"layers: .*Did you mean 'layer'"):
        probe(Broken(abs), torch.randn(3, 8), layers=["layr"])
    with pytest.raises(BadInput, match=r"initializers.*Did you mean 'xavier'"):
        probe(chain(), torch.randn(3, 8), initializers=["xavir"])
    with pytest.raises(BadInput, match="Choose a model"):
        table({"view": "depth", "activations": {"rows": [{"initializer": "as-is"}]}})


def test_overflow_is_a_result():
    model = chain()
    model[2].weight.data[0, 0] = math.nan
    verdict = probe(model, torch.randn(9, 8)).verdict
    assert (verdict.health, verdict.layer) == (Health.FAILING, "2")


def test_nan_in_the_inputs_is_not_blamed_on_the_model():
    x = torch.randn(9, 8)
    x[3, 4] = math.nan
    with pytest.raises(BadInput, match="inputs hold NaN"):
        probe(chain(), x)
    model = chain()
    model.register_forward_pre_hook(lambda module, args: args[0].nan_to_num())
    assert probe(model, x).verdict.health is not Health.FAILING


def test_a_report_keeps_its_numbers_and_its_model_goes_with_it():
    model, x = chain(), torch.randn(9, 8)
    report = probe(model, x)
    before, name = table(report), report.activations.model
    model[0].weight.data *= 5
    assert table(probe(model, x)) != before == table(report)
    del report
    gc.collect()
    assert name not in MODELS


def test_a_plugins_models_are_found_by_name_and_replaced_on_reload(tmp_path, load):
    file = tmp_path / "nets.py"
    source = (
        "import torch\ndef net():\n    return torch.nn.Linear(3, 3), {}\nMODELS = {{'{}': net}}"
    )
    scene = {"view": "activations", "activations": {"model": "mine"}}
    file.write_text(source.format("torch.randn(9, 3)", "mine"))
    assert load_plugin(file) == ["mine"]
    assert table(scene)["row"] == [1, 2, 3]
    file.write_text(source.format("1 / 0", "mine"))
    load_plugin(file)
    with pytest.raises(BadInput, match=r"nets\.py, line 3: ZeroDivisionError"):
        table(scene)
    file.write_text(source.format("0", "other"))
    load_plugin(file)
    with pytest.raises(BadInput, match="unknown model 'mine'"):
        table(scene)
    file.write_text("import torch\nMODELS = {'mine': torch.nn.Linear(3, 3)}")
    with pytest.raises(BadInput, match=r"returns \(module, inputs\)"):
        load_plugin(file)
