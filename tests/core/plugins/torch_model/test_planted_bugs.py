from itertools import pairwise

import pytest

from ravine.core import probe
from ravine.core.activations.verdicts import Health
from ravine.core.activations.wording import headline

torch = pytest.importorskip("torch")
nn, F = torch.nn, torch.nn.functional


@pytest.fixture(autouse=True, params=[0, 1])
def seeded(request):
    torch.manual_seed(request.param)


def he(module):
    for layer in module.modules():
        if isinstance(layer, nn.Linear | nn.Conv2d):
            nn.init.kaiming_normal_(layer.weight)
            nn.init.zeros_(layer.bias)
    return module


def mlp(sizes=(64,) * 9, activation=nn.ReLU):
    pairs = [(nn.Linear(n, m), activation()) for n, m in pairwise(sizes)]
    return nn.Sequential(*sum(pairs, ()), nn.Linear(sizes[-1], 10))


class Residual(nn.Module):
    def __init__(self, norm=True, scale=1.0, detach=False):
        super().__init__()
        self.norm = nn.LayerNorm(64) if norm else nn.Identity()
        self.branch = he(nn.Sequential(nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, 64)))
        self.scale, self.detach = scale, detach

    def forward(self, x):
        y = self.scale * self.branch(self.norm(x))
        return x + (y.detach() if self.detach else y)


class Attention(nn.Module):
    def __init__(self, scale=None, fused=False):
        super().__init__()
        self.norm, self.qkv, self.out = nn.LayerNorm(128), nn.Linear(128, 384), nn.Linear(128, 128)
        self.scale, self.fused = scale, fused

    def forward(self, x):
        q, k, v = self.qkv(self.norm(x)).unflatten(-1, (3, 2, 64)).permute(2, 0, 3, 1, 4)
        if self.fused:
            y = F.scaled_dot_product_attention(q, k, v, is_causal=True, scale=self.scale)
        else:
            y = (q @ k.mT * (self.scale or 64**-0.5)).softmax(-1) @ v
        return x + self.out(y.transpose(1, 2).flatten(2))


class Stack(nn.Module):
    def __init__(self, blocks, width=64, norm=True):
        super().__init__()
        self.blocks, self.head = nn.ModuleList(blocks), nn.Linear(width, 10)
        self.norm = nn.LayerNorm(width) if norm else nn.Identity()

    def forward(self, x):
        for block in self.blocks:
            x = block(x)
        return self.head(self.norm(x))


class ConvBlock(nn.Module):
    def __init__(self, norm):
        super().__init__()
        self.conv1, self.conv2 = (he(nn.Conv2d(16, 16, 3, padding=1)) for _ in "12")
        self.bn1, self.bn2 = (nn.BatchNorm2d(16) if norm else nn.Identity() for _ in "12")

    def forward(self, x):
        return F.relu(x + self.bn2(self.conv2(F.relu(self.bn1(self.conv1(x))))))


def resnet(norm):
    blocks = [ConvBlock(norm) for _ in range(16)]
    ending = nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(16, 10)
    return nn.Sequential(nn.Conv2d(3, 16, 3), nn.Sequential(*blocks), *ending)


def cnn():
    return nn.Sequential(
        *(nn.Conv2d(3, 16, 3), nn.ReLU(), nn.MaxPool2d(2), nn.Conv2d(16, 32, 3), nn.ReLU()),
        *(nn.Flatten(), nn.Linear(128, 64), nn.ReLU(), nn.Linear(64, 10), nn.Softmax(1)),
    )


def encoder(**settings):
    layer = nn.TransformerEncoderLayer(128, 4, 128, batch_first=True, **settings)
    return nn.TransformerEncoder(layer, 6, enable_nested_tensor=False)


ROWS, IMAGES, TOKENS = (64, 64), (16, 3, 10, 10), (4, 32, 128)
SOUND = {
    "he": (lambda: he(mlp()), ROWS),
    "he with changing widths": (lambda: he(mlp((64, 1024, 32, 256))), ROWS),
    "torch's defaults": (lambda: mlp((64, 128, 128, 64)), ROWS),
    "tanh": (lambda: mlp((64,) * 4, nn.Tanh), ROWS),
    "convolutions": (cnn, IMAGES),
    "batch norm": (lambda: resnet(norm=True), IMAGES),
    "pre-norm": (lambda: Stack(Residual() for _ in range(24)), ROWS),
    "scaled residuals": (
        lambda: Stack([Residual(False, 0.2) for _ in range(12)], norm=False),
        ROWS,
    ),
    "branches at zero": (lambda: Stack([Residual(False, 0) for _ in range(6)], norm=False), ROWS),
    "attention": (lambda: Stack([Attention() for _ in range(4)], 128), TOKENS),
    "attention under he": (lambda: he(Stack([Attention() for _ in range(4)], 128)), TOKENS),
    "fused attention": (lambda: Stack([Attention(fused=True) for _ in range(4)], 128), TOKENS),
    "torch's post-norm encoder": (encoder, TOKENS),
    "torch's pre-norm encoder": (lambda: encoder(norm_first=True), TOKENS),
}


def verdict_of(model, shape, **settings):
    return probe(model, torch.randn(shape), **settings).verdict


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_model_is_healthy(name):
    make, shape = SOUND[name]
    verdict = verdict_of(make(), shape)
    assert (verdict.health, verdict.layer) == (Health.HEALTHY, "")


def test_a_missing_norm_is_named_where_the_growth_begins():
    model, x = resnet(norm=False), torch.randn(IMAGES)
    verdict = probe(model, x).verdict
    sizes = [model[1][: count + 1](model[0](x)).square().mean().sqrt() for count in range(16)]
    limit = min(4, 6 * model[0](x).square().mean().sqrt())
    first = next(index for index, size in enumerate(sizes) if size > limit)
    assert (headline(verdict), verdict.layer) == ("exploding", f"1.{first}")


@pytest.mark.parametrize(("factor", "word"), [(1024**0.5, "exploding"), (1 / 1024, "vanishing")])
def test_a_wrong_fan_is_named(factor, word):
    model = he(mlp((64, 64, 1024, 64, 64)))
    model[4].weight.data *= factor
    verdict = verdict_of(model, ROWS)
    assert (headline(verdict), verdict.layer) == (word, "4")


def test_fan_out_in_a_narrowing_layer_is_named():
    model = he(mlp((64, 1024, 32, 64)))
    nn.init.kaiming_normal_(model[2].weight, mode="fan_out")
    assert verdict_of(model, ROWS).layer == "2"


@pytest.mark.parametrize("fused", [False, True])
def test_unscaled_attention_is_named(fused):
    blocks = [Attention(1.0 if index == 2 else None, fused) for index in range(4)]
    verdict = verdict_of(Stack(blocks, 128), TOKENS)
    assert (headline(verdict), verdict.layer) == ("unscaled attention", "blocks.2")


@pytest.mark.parametrize("is_masked", [False, True])
def test_saturated_attention_inside_torchs_own_layer_is_named(is_masked):
    layer = nn.TransformerEncoderLayer(128, 4, 128, batch_first=True)
    model = nn.TransformerEncoder(layer, 3, enable_nested_tensor=False)
    samples, length, _ = TOKENS
    inputs = {"src": torch.randn(TOKENS)}
    if is_masked:
        inputs["mask"] = torch.ones(4 * samples, length, length, dtype=torch.bool).triu(1)
        inputs["src_key_padding_mask"] = (torch.arange(length) == length - 1).expand(samples, -1)
    assert headline(probe(model, inputs).verdict) == "healthy"
    model.layers[1].self_attn.in_proj_weight.data[:256] *= 8
    verdict = probe(model, inputs).verdict
    assert (headline(verdict), verdict.layer) == ("saturated attention", "layers.1.self_attn")


def test_unscaled_residuals_are_named():
    verdict = verdict_of(Stack([Residual(norm=False) for _ in range(12)], norm=False), ROWS)
    assert headline(verdict) == "exploding"
    assert verdict.layer in ("blocks.1", "blocks.2", "blocks.3")


def test_a_block_that_drowns_the_others_is_named_although_a_norm_reads_it():
    blocks = [Residual(scale=scale) for scale in (0.3, 0.3, 20, 0.3)]
    model = nn.Sequential(nn.Linear(64, 64), *blocks, nn.LayerNorm(64), nn.Linear(64, 10))
    verdict = verdict_of(model, (64, 64))
    assert (verdict.health, verdict.layer) == (Health.BORDERLINE, "3")


def test_a_norm_after_a_small_residual_stream_is_no_jump():
    first = nn.Embedding(50, 64)
    first.weight.data *= 0.02
    blocks = [Residual(scale=0.01) for _ in range(3)]
    model = nn.Sequential(first, *blocks, nn.LayerNorm(64), nn.Linear(64, 10))
    assert probe(model, torch.arange(50)).verdict.health is Health.HEALTHY


def test_dead_relus_are_named_even_if_they_are_not_shown():
    model = he(mlp())
    model[6].bias.data -= 8
    verdict = verdict_of(model, ROWS, layers=["0"])
    assert (headline(verdict), verdict.layer) == ("dead", "7")


@pytest.mark.parametrize("kind", ["GELU", "SiLU", "Mish", "Hardswish"])
@pytest.mark.parametrize(("shift", "layer"), [(0, ""), (20, "blocks.2.branch.1")])
def test_a_smooth_relu_can_be_dead_too(kind, shift, layer):
    model = Stack(Residual() for _ in range(4))
    for block in model.blocks:
        block.branch[1] = getattr(nn, kind)()
    model.blocks[2].branch[0].bias.data -= shift
    verdict = verdict_of(model, ROWS)
    assert (headline(verdict), verdict.layer) == ("dead" if shift else "healthy", layer)


def test_a_gelu_that_is_negative_but_passes_a_gradient_is_alive():
    model = Stack([Residual()])
    first, model.blocks[0].branch[1] = model.blocks[0].branch[0], nn.GELU()
    first.weight.data *= 0.1
    first.bias.data -= 1.5
    assert headline(verdict_of(model, ROWS)) == "healthy"


def test_a_relu_without_a_module_counts_for_the_layer_before_it():
    model = resnet(norm=True)
    model[1][4].bn1.bias.data -= 8
    verdict = verdict_of(model, IMAGES)
    assert (headline(verdict), verdict.layer) == ("dead", "1.4.bn1")


def test_a_detached_branch_is_named_unless_it_is_frozen():
    model = Stack(Residual(detach=index == 3) for index in range(6))
    verdict = verdict_of(model, ROWS)
    assert (headline(verdict), verdict.layer) == ("detached gradient", "blocks.3.branch")
    model.blocks[3].requires_grad_(False)
    assert verdict_of(model, ROWS).health is Health.HEALTHY


def test_a_deep_sigmoid_network_loses_its_gradient():
    assert headline(verdict_of(mlp(activation=nn.Sigmoid), ROWS)) == "vanishing gradient"


def test_rows_compare_initializers():
    report = probe(mlp((64,) * 21), torch.randn(ROWS), initializers=["he", "normal", "zeros"])
    words = [headline(row.verdict) for row in report.findings]
    assert words == ["healthy", "vanishing", "identical units"]


def test_a_value_that_is_not_finite_is_blamed_on_one_layer_in_both_directions():
    model = nn.Sequential(nn.Linear(4, 4), nn.Linear(4, 4), nn.Linear(4, 4))
    nn.init.constant_(model[1].bias, float("nan"))
    verdict = probe(model, torch.ones(8, 4), initializers=["as-is"]).findings[0].verdict
    assert (verdict.forward.layer, verdict.backward.layer) == ("1", "1")


@pytest.mark.parametrize("ending", [[], [nn.LogSoftmax(1)]])
@pytest.mark.parametrize("bias", [0.0, 0.1])
def test_a_head_that_starts_at_zero_is_named_and_does_not_fail(ending, bias):
    model = he(mlp((64, 64, 64))).extend(ending)
    head = len(model) - 1 - len(ending)
    nn.init.zeros_(model[head].weight)
    nn.init.uniform_(model[head].bias, -bias, bias)
    report = probe(model, torch.randn(ROWS))
    assert (report.verdict.health, report.verdict.backward.layer) == (Health.BORDERLINE, str(head))
    assert f"the weights are 0 in '{head}'" in str(report)


class Listed(nn.Module):
    def __init__(self, container):
        super().__init__()
        self.hidden = container([nn.Linear(64, 64), nn.Linear(64, 64)])
        self.head = nn.Linear(64, 10)

    def forward(self, x):
        for layer in self.hidden:
            x = F.relu(layer(x))
        return self.head(x)


def test_layers_in_a_plain_list_are_named_unless_they_are_frozen():
    assert verdict_of(Listed(nn.ModuleList), ROWS).health is Health.HEALTHY
    model = Listed(list)
    model.hidden[0].bias.grad = torch.ones(64)
    verdict = verdict_of(nn.Sequential(nn.Linear(64, 64), model), ROWS)
    assert (headline(verdict), verdict.layer) == ("unregistered weights", "1")
    assert headline(verdict_of(model, ROWS)) == "unregistered weights"
    assert model.hidden[0].weight.grad is None and model.hidden[0].bias.grad.eq(1).all()
    nn.ModuleList(model.hidden).requires_grad_(False)
    assert verdict_of(model, ROWS).health is Health.HEALTHY


def test_a_layer_that_is_made_anew_in_every_call_is_named():
    model = Listed(list)
    model.forward = lambda x: model.head(nn.Linear(64, 64)(x))
    assert headline(verdict_of(model, ROWS)) == "unregistered weights"


def test_registered_weights_may_also_be_in_a_plain_list():
    model = Listed(nn.ModuleList)
    weights = [layer.weight for layer in model.hidden]
    model.forward = lambda x: model.head(x @ weights[0] @ weights[1])
    assert verdict_of(model, ROWS).health is Health.HEALTHY
    assert weights[0].grad is None
