"""Turns, legal moves and a bot for each seat, on a game of Nim."""

import numpy as np
import pytest

import botcade
from botcade import Actions, Bot, DenseNetwork, Game, InputError, Interface, Observation
from botcade.core.bot import keep_action, random_bot
from botcade.core.jit import inline
from botcade.core.workers import ALONE
from botcade.learn.evaluators import Round, against


@inline
def reset(rules, state, seed):
    state[0] = 10


@inline
def turn(rules, state):
    return state[1]


@inline
def legal(rules, state, scratch, mask):
    for move in range(3):
        mask[state[1], move] = move < state[0]


@inline
def step(rules, state, scratch, actions, rewards, alive):
    seat = state[1]
    state[0] -= 1 + int(actions[seat, 0])
    rewards[seat], rewards[1 - seat], state[1] = state[0] == 0, -(state[0] == 0), 1 - seat
    return state[0] <= 0


@inline
def see_heap(rules, state, scratch, obs):
    obs[0, 0] = obs[1, 0] = state[0]


@inline
def see_remainder(rules, state, scratch, obs):
    obs[0, 0] = obs[1, 0] = state[0] % 4


@inline
def leave_a_multiple_of_four(params, brain, memory, turn, action):
    action[0] = max(0.0, turn.obs[0] - 1)


class Nim(Game):
    name, players, max_steps, rules = "nim", 2, 10, 0
    actions = Actions.choice("one", "two", "three")
    state_dtype, state_size = np.dtype(np.int64), 2

    def __init__(self, settings, level=None):
        super().__init__(settings)
        self.reset, self.step, self.turn, self.legal = reset, step, turn, legal
        self.observations = {
            "heap": Observation(see_heap, {"heap": (0, 10)}),
            "remainder": Observation(see_remainder, {"remainder": (0, 3)}),
        }


GAME = botcade.make_game(Nim)
PERFECT = Bot(leave_a_multiple_of_four, 0, "remainder")
GREEDY = DenseNetwork.of(Interface.of(GAME), {"hidden": []}).bot([0, 0, 0, 1, 2, 3])


def played(bots, episodes=50):
    batch = GAME.start(bots, range(episodes))
    batch.advance(10)
    assert batch.over and not batch.episodes.states[:, 0].any()
    return batch.episodes


def test_each_seat_has_its_own_bot_observation_and_reward():
    assert (played([PERFECT, random_bot(GAME.actions)]).returns == [1, -1]).all()
    run = played([GREEDY, PERFECT])
    assert (run.returns == [-1, 1]).all() and (run.player_steps == run.steps).all()


def test_a_network_takes_its_best_legal_move():
    assert played(GREEDY, 1).steps.tolist() == [4]  # 3, 3, 3 and then 1


def test_a_planner_moves_only_its_own_seat():
    def always_one(batch):
        batch.episodes.actions[:] = 0
        return 1

    assert played([Bot(keep_action, 0, plan=always_one), GREEDY], 1).steps.tolist() == [6]


def test_an_illegal_move_is_an_error():
    with pytest.raises(InputError, match="illegal"):
        botcade.evaluate(Nim, lambda obs: 2, episodes=1)


def test_candidates_meet_opponents_in_both_seats():
    now = Round(0, 0, 3, 1.0, ALONE)
    assert against(GAME, lambda now: [GREEDY])(PERFECT, now).fitness.tolist() == [1]
    assert against(GAME, lambda now: [PERFECT])(PERFECT, now).fitness.tolist() == [0]
