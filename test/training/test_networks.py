import numpy as np
import pytest
import torch

from gesture_recognition.core.errors import SettingsError
from gesture_recognition.models.networks.spotter import FORECAST_STEPS, Spotter, SpotterOptions
from gesture_recognition.models.runtime import Network
from gesture_recognition.preprocessing.motion import FEATURES
from gesture_recognition.training.classification import classification_loss
from gesture_recognition.training.export import to_onnx
from gesture_recognition.training.loop import rate_factor
from gesture_recognition.training.recipe import RECIPES, load_recipe
from gesture_recognition.training.streams.spotting import forecast_error
from gesture_recognition.training.trainer import build_network

SHAPES = {"skeleton_2d": (22, 2), "skeleton_3d": (21, 3), "colour": (64, 64, 3), "depth": (64, 64)}


def size(network):
    return sum(parameter.numel() for parameter in network.parameters())


@pytest.mark.parametrize(
    ("name", "classes", "count"),
    [("gvar-fusion-14", 14, 4_398_822), ("dgr-rgb", 8, 1_299_976), ("dgr-rgbd", 8, 2_599_144)],
)
def test_the_papers_networks_have_their_size(name, classes, count):
    assert size(build_network(load_recipe(name), classes)) == count


@pytest.mark.parametrize(("name", "millions"), [("lai-features", 31.7), ("lai-scores", 32)])
def test_the_baselines_have_their_size_at_227_pixels(name, millions):
    network = build_network(load_recipe(name, ["preprocessing.crop_side=227"]), 14)
    assert size(network) / 1e6 == pytest.approx(millions, abs=0.1)


def test_each_of_ours_is_under_a_million_parameters():
    recipe = load_recipe("default")
    assert size(build_network(recipe, 15)) < 1e6
    assert size(Spotter(14, SpotterOptions(**recipe.streams.spotter))) < 1e6
    assert size(build_network(load_recipe("benchmark-28"), 28)) < 1e6


@pytest.mark.parametrize("name", sorted({path.stem for path in RECIPES.glob("*.yaml")} - {"poses", "embedder"}))
def test_every_recipe_exports_to_what_it_computes(name):
    recipe = load_recipe(name, ["preprocessing.frames=8"])
    rng = np.random.default_rng(0)
    network = build_network(recipe, recipe.classes)
    example, inputs = (
        {
            n: rng.random((1, 8, *SHAPES.get(n, (50, 50))), np.float32) * (1 if "skel" in n else 255)
            for n in network.inputs
        }
        for _ in range(2)
    )
    exported = Network(to_onnx(network, example, ["logits"]), name)
    for key, values in inputs.items():
        exported.inputs[key][:] = values
    expected = network(*map(torch.from_numpy, inputs.values())).detach().numpy()
    np.testing.assert_allclose(exported.run()["logits"], expected, atol=0.005)


def _some_clips():
    torch.manual_seed(0)
    return torch.randn(2, 8, 21, 3), 155 + 100 * torch.rand(2, 8, 50, 50)


@pytest.mark.parametrize("name", ["default", "benchmark-14"])
def test_a_clip_without_depth_is_judged_by_its_skeleton_alone(name):
    network = build_network(load_recipe(name, ["preprocessing.frames=8"]), 14).eval()
    (joints, crops) = _some_clips()
    crops[0] = 0
    before = network(joints, crops)
    torch.nn.init.normal_(network.depth.head[-1].bias)
    assert (network(joints, crops) != before).any(dim=1).tolist() == [False, True]


def test_a_gesture_and_its_finger_mode_are_scored_apart():
    logits = build_network(load_recipe("benchmark-28", ["preprocessing.frames=8"]), 28).eval()(*_some_clips())
    whole_hand_lead = logits[:, 1::2] - logits[:, ::2]
    torch.testing.assert_close(whole_hand_lead, whole_hand_lead[:, :1].expand(-1, 14))
    with pytest.raises(SettingsError, match="28 classes"):
        build_network(load_recipe("benchmark-28"), 6)


@pytest.mark.parametrize("option", ["depth=true", "depth=false", "skeleton=false"])
def test_every_weight_of_the_benchmark_learns(option):
    recipe = load_recipe("benchmark-14", ["preprocessing.frames=7", f"options.{option}"])
    network = build_network(recipe, 14)
    (joints, crops) = _some_clips()
    inputs = [{"skeleton_3d": joints, "gvar": crops}[name][:, :7] for name in network.inputs]
    classification_loss(network, [*inputs, torch.tensor([0, 1]), torch.tensor(0.8)], recipe).backward()
    assert all(parameter.grad.any() for parameter in network.parameters())


def test_the_spotter_gives_step_by_step_what_it_gives_at_once():
    spotter = Spotter(14, SpotterOptions()).eval()
    features = torch.randn(1, 90, FEATURES)
    state = spotter.blank_state()
    steps = []
    for step in features.split(1, dim=1):
        output, state, _ = spotter(step, state)
        steps.append(output)
    torch.testing.assert_close(torch.cat(steps, 1), spotter(features, spotter.blank_state())[0], atol=1e-4, rtol=0)


def test_hands_packed_into_one_row_do_not_see_each_other():
    spotter = Spotter(14, SpotterOptions()).eval()
    features = torch.randn(1, 150, FEATURES)
    packed = spotter.embed_packed(features[0], torch.cat([torch.arange(80), torch.arange(70)]))[:, 80:]
    alone = spotter(features[:, 80:], spotter.blank_state())[2][0]
    torch.testing.assert_close(torch.cat(list(packed), dim=1), alone, atol=1e-4, rtol=0)


@pytest.mark.parametrize(("steps", "belief"), [([5, 7, 8], 1), ([5, 15, 25], 1 / 3)])
def test_members_agree_only_if_they_announce_at_about_the_same_time(steps, belief):
    spotter = Spotter(14, SpotterOptions()).eval()
    scores = torch.zeros(3, 30, 16)
    scores[..., 14] = 20
    scores[[0, 1, 2], steps, 6] = 40
    spotter.head.register_forward_hook(lambda *_: scores)
    together = spotter(torch.zeros(1, 30, FEATURES), spotter.blank_state())[0]
    assert together[0, :, :-1].softmax(-1)[:, 6].max().item() == pytest.approx(belief, abs=0.01)


def test_the_papers_learning_rate_schedules():
    gvar = load_recipe("gvar-fusion-14").schedule
    dgr = load_recipe("dgr-rgbd").schedule
    assert [rate_factor(gvar, epoch) for epoch in (0, 5, 10, 30, 50)] == pytest.approx([0, 0.5, 1, 0.5, 0])
    assert [rate_factor(dgr, epoch) for epoch in (0, 24, 25, 50)] == [1, 1, 0.5, 0.25]


def test_the_forecast_is_of_the_same_hands_next_steps():
    # One hand stays for 20 steps and then goes right. The next goes down from its first step.
    age = torch.cat([torch.arange(40), torch.arange(40)])
    features = torch.zeros(80, FEATURES)
    features[20:40, 0] = 0.3
    features[40:, 1] = 0.3
    forecasts = torch.zeros(1, 80, 2 * len(FORECAST_STEPS), requires_grad=True)
    forecast_error(forecasts, features, age).backward()
    right, down = (forecasts.grad[0, :, axis::2] < 0 for axis in (0, 1))
    assert [steps.nonzero().flatten().tolist() for steps in right.T] == [
        list(range(20 - steps, 30)) for steps in FORECAST_STEPS
    ]
    assert down.any(dim=1).nonzero().flatten().tolist() == list(range(40, 70))
