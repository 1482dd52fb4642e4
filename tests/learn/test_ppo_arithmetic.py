"""PPO's sums, against slow and obvious versions."""

import numpy as np
import pytest

from botcade import Actions
from botcade.core.layers import layers_of
from botcade.learn.advantages import generalised_advantages, thinned
from botcade.learn.backpropagation import backpropagate
from botcade.learn.distributions import SATURATED, likelihood
from botcade.learn.ppo import Samples, objective_gradients
from botcade.learn.sampling import Decisions
from botcade.learn.soap import Soap
from botcade.learn.trainable import Moments, Trainable

SPACES = {
    "three moves": Actions.choice("a", "b", "c"),
    "two moves": Actions.choice("a", "b"),
    "buttons": Actions.buttons("a", "b", "c"),
    "numbers": Actions.continuous(a=(0, 1), b=(-2, 2), c=(0, 5)),
}


def neurons_of(sizes, vector, inputs):
    found = [inputs]
    for depth, layer in enumerate(layers_of(sizes, vector), 2):
        sums = found[-1] @ layer[:-1] + layer[-1]
        found.append(sums if depth == len(sizes) else np.tanh(sums))
    return found


def log_prob_and_entropy(space, outputs, log_std, draw, legal):
    if space.kind == "continuous":
        entropy = np.sum(log_std - 0.5 * np.maximum(abs(outputs) - SATURATED, 0) ** 2)
        return np.sum(-0.5 * ((draw - outputs) / np.exp(log_std)) ** 2 - log_std), entropy
    if space.kind == "buttons":
        choices = [np.exp([0, output]) for output in outputs]
    else:
        choices = [np.exp([0, *outputs] if len(outputs) == 1 else outputs) * legal]
    choices = [odds / odds.sum() for odds in choices]
    log_prob = sum(np.log(probs[int(taken)]) for probs, taken in zip(choices, draw, strict=True))
    return log_prob, -sum(p * np.log(p) for probs in choices for p in probs if p)


@pytest.mark.parametrize("space", SPACES.values(), ids=SPACES)
def test_the_gradients_equal_finite_differences(space):
    chance, sizes, count = np.random.default_rng(0), (2, 3, 3, space.outputs), 24
    point = chance.normal(0, 0.5, 21 + 5 * space.outputs)
    draws = chance.integers(len(space.names), size=(count, 1)).astype(float)
    legal = (chance.random((count, len(space.names))) < 0.6) | (draws == range(len(space.names)))
    if space.kind != "choice":
        draws, legal = chance.normal(size=(count, 3)), legal[:, :0]
        draws = 1.0 * (draws > 0) if space.kind == "buttons" else draws
    inputs, advantages = chance.normal(size=(count, 2)), chance.normal(size=count)
    vector, log_std = point[: -space.outputs], point[None, -space.outputs :]
    *fed, outputs = neurons_of(sizes, vector, inputs)
    old = likelihood(space, outputs, log_std, draws, legal).log_probs + chance.normal(0, 0.3, count)
    samples = Samples(inputs, legal, draws, old, advantages, None, chance.uniform(0.5, 2, count))

    def objective(point):
        total, outputs = 0, neurons_of(sizes, point[: -space.outputs], inputs)[-1]
        for row, advantage in enumerate(advantages):
            log_prob, entropy = log_prob_and_entropy(
                space, outputs[row], point[-space.outputs :], draws[row], legal[row]
            )
            ratio = np.exp(log_prob - old[row])
            clipped = min(ratio * advantage, np.clip(ratio, 0.8, 1.2) * advantage)
            total += samples.weights[row] * (clipped + 0.3 * entropy) / count
        return total

    at_outputs, at_log_std = objective_gradients(space, outputs, log_std, samples, 0.2, 0.3)
    gradients = backpropagate(layers_of(sizes, vector), np.hstack([*fed, outputs]), at_outputs)
    gradients.append(0 * log_std if at_log_std is None else at_log_std)
    nudges = 1e-6 * np.eye(len(point))
    slow = [(objective(point + nudge) - objective(point - nudge)) / 2e-6 for nudge in nudges]
    assert np.concatenate(gradients, axis=None) == pytest.approx(slow, abs=1e-7)
    assert np.abs(slow).max() > 0.01


def test_the_entropy_bonus_draws_a_saturated_action_back():
    outputs, log_std = np.array([[-4.0, 2.0, 3.0]]), np.zeros((1, 3))
    samples = Samples(None, None, outputs, np.zeros(1), np.zeros(1), None, np.ones(1))
    pull, _ = objective_gradients(SPACES["numbers"], outputs, log_std, samples, 0.2, 0.1)
    assert pull[0] == pytest.approx([0.15, 0, -0.05])


def test_advantages_are_the_fading_sums_of_each_lifes_errors():
    chance, count, gamma, fading = np.random.default_rng(0), 60, 0.9, 0.9 * 0.7
    trajectory = chance.integers(3, size=count).astype(np.uint32)
    age = (chance.random(count) < 0.8).astype(np.uint32)
    earned, values = chance.normal(size=count), chance.normal(size=count).astype(np.float32)
    returns, final_values = chance.normal(size=3), np.array([0, 2.5, -1])
    slow = np.zeros(count)
    for own in range(3):
        rows = np.flatnonzero(trajectory == own)
        rewards, dies = np.diff([*earned[rows], returns[own]]), [*(age[rows[1:]] == 0), False]
        later = np.where(dies, 0, [*values[rows[1:]], final_values[own]])
        errors = rewards + gamma * later - values[rows]
        for first, row in enumerate(rows):
            for at in range(first, len(rows)):
                slow[row] += fading ** (at - first) * errors[at]
                if dies[at]:
                    break
    unused = np.zeros((count, 1), np.float32)
    decisions = Decisions(unused, unused > 0, unused, earned, trajectory, age)
    fast = generalised_advantages(decisions, values, returns, final_values, gamma, 0.7)
    assert fast == pytest.approx(slow, abs=1e-5)


def test_thinning_keeps_surprises_and_leaves_sums_unbiased():
    chance = np.random.default_rng(0)
    surprise = chance.exponential(size=400).astype(np.float32) ** 3 / 6
    trajectory, totals = chance.integers(4, size=400).astype(np.uint32), []
    for _ in range(500):
        rows, weights = thinned(trajectory, surprise, 0.2, chance.random(4))
        assert surprise.argmax() in rows and len(rows) < 80
        totals.append([weights.sum(), weights @ surprise[rows]])
    assert np.mean(totals, axis=0) == pytest.approx([400, surprise.sum()], rel=0.02)


def test_folding_the_units_into_a_network_changes_nothing():
    chance, inputs, outputs = np.random.default_rng(0), Moments(3), Moments(1)
    network, rows = Trainable((3, 4, 1), chance), chance.normal([9, 0, 7], [30, 0.1, 0], (50, 3))
    network.vector[:] = chance.normal(size=21)
    for part in np.split(rows, [10]):
        inputs.add(part, np.ones(len(part)))
        outputs.add(part[:, :1], np.ones(len(part)))
    assert inputs.mean == pytest.approx(rows.mean(0))
    assert inputs.scale == pytest.approx([*rows.std(0)[:2], 7])
    wanted = neurons_of(network.sizes, network.vector, inputs.standardised(rows))[-1]
    wanted = wanted * outputs.scale + outputs.mean
    with network.keeping_outputs(outputs):
        outputs.add(rows[:, :1] * 3 + 50, np.ones(50))
    network.unfold(network.folded(inputs), inputs)
    found = neurons_of(network.sizes, network.folded(inputs, outputs), rows)[-1]
    assert found == pytest.approx(wanted, abs=1e-3)


def test_soap_solves_a_problem_whose_inputs_are_nearly_alike():
    chance = np.random.default_rng(0)
    obs = chance.normal(size=(200, 1)) + 0.05 * chance.normal(size=(200, 6))
    wanted, weights = chance.normal(size=(6, 2)), np.zeros((6, 2))
    soap = Soap(weights)
    for rate in np.linspace(0.1, 0, 300):
        weights += rate * soap.direction(obs.T @ obs @ (wanted - weights))
    assert weights == pytest.approx(wanted, abs=0.02)
