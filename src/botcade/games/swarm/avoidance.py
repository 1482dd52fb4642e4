"""The learned steering rule: one small network that is asked about each neighbour in turn.

It sees a neighbour in that neighbour's own frame (towards it, and across), so what it learns holds
in every direction and for any number of them. Its answers are added to the direction of the goal,
the nearer the neighbour the more, and the brake has the last word.
"""

from typing import Annotated, Any

import numpy as np
from pydantic import Field

from botcade.core.bot import Bot, Interface
from botcade.core.documents import Model
from botcade.core.episodes import Turn
from botcade.core.errors import InputError
from botcade.core.internals import at_least, element
from botcade.core.jit import inline, template
from botcade.core.layers import weighted_sums
from botcade.core.types import Array, Kernel
from botcade.games.swarm import observations as sees
from botcade.games.swarm.brake import brake, braking_distance
from botcade.games.swarm.rules import length
from botcade.games.swarm.ufos import NEIGHBOURS, single
from botcade.learn.dense import Layers, layout
from botcade.learn.policy import Policy

INPUTS = 9
OUTPUTS = 4  # towards the neighbour, across it, along with its velocity, and across the goal
REACH = 2.0  # diameters, at which a neighbour's say has faded to nothing
# The stride for which the rule is trained. With shorter steps it turns by as much a second.
USUAL_STRIDE = 0.16
ARRIVING = 0.5  # diameters from its goal, within which a UFO slows down to stop there
PARTING = 4.0  # the push between UFOs that overlap, which training never shows the network
FEATURES = tuple(sees.crowd_features(NEIGHBOURS))
_ONE = single(1)


class SteeringShape(Model):
    hidden: Annotated[Layers, Field(min_length=1, max_length=1)] = (4,)


@inline
def _limited(vx: float, vy: float, most: float) -> tuple[float, float]:
    scale = most / max(length(vx, vy), _ONE)
    return vx * scale, vy * scale


@inline
def _with_care(obs: Array, count: int, vx: float, vy: float) -> tuple[float, float]:
    """A velocity for a UFO that is near enough to others to need the brake."""
    for slot in range(count):
        at = sees.FIRST_NEIGHBOUR + sees.PER_NEIGHBOUR * slot
        if obs[at + sees.DISTANCE] < 1.0:
            vx, vy = _limited(vx - PARTING * obs[at], vy - PARTING * obs[at + 1], 1.0)
    return brake(obs, count, vx, vy)


@template(inline)
def steerer(hidden: int) -> Kernel:
    """Writes the velocity for one row of the `neighbours` observation."""
    first_layer = weighted_sums(INPUTS, hidden, hidden, False, True)
    second_layer, second = (
        weighted_sums(hidden, OUTPUTS, OUTPUTS, True, True),
        (INPUTS + 1) * hidden,
    )

    def steer(weights: Array, obs: Array, velocity: Array) -> None:
        goal_x, goal_y = single(obs[sees.GOAL_X]), single(obs[sees.GOAL_Y])
        own_x, own_y = single(obs[sees.OWN_VX]), single(obs[sees.OWN_VY])
        count, stride = min(int(obs[sees.IN_SIGHT]), NEIGHBOURS), obs[sees.STRIDE]
        almost_there = single(1 - obs[sees.GOAL_DISTANCE] * (1 / sees.FAR))
        crowding = single(obs[sees.IN_SIGHT] * (2 / NEIGHBOURS) - 0.5)
        # Summing in memory keeps the compiler from copying all the weights to the stack first.
        velocity[0], velocity[1], nearest = goal_x, goal_y, np.inf
        for slot in range(count):
            at = sees.FIRST_NEIGHBOUR + sees.PER_NEIGHBOUR * slot
            x, y, distance = single(obs[at]), single(obs[at + 1]), obs[at + sees.DISTANCE]
            its_x, its_y = single(obs[at + 2]), single(obs[at + 3])
            closeness, nearest = single(max(0.0, REACH - distance)), min(nearest, distance)
            inputs = (
                almost_there, crowding, closeness + closeness - _ONE,
                goal_x * x + goal_y * y, goal_y * x - goal_x * y,
                own_x * x + own_y * y, own_y * x - own_x * y,
                its_x * x + its_y * y, its_y * x - its_x * y,
            )  # fmt: skip
            neurons = at_least(first_layer(weights, 0, inputs, 0), 0.0)
            said = second_layer(weights, second, neurons, 0) * closeness
            towards, across = element(said, 0), element(said, 1)
            along, aside = element(said, 2), element(said, 3)
            velocity[0] += (towards * x - across * y) + (along * its_x - aside * goal_y)
            velocity[1] += (towards * y + across * x) + (along * its_y + aside * goal_x)

        arriving = max(ARRIVING, stride)
        pace = obs[sees.GOAL_DISTANCE] / arriving if obs[sees.GOAL_DISTANCE] < arriving else 1.0
        vx, vy = _limited(single(velocity[0]), single(velocity[1]), single(pace))
        if stride < 0.99 * USUAL_STRIDE:
            turn = single(stride * (1 / USUAL_STRIDE))
            vx, vy = _limited(own_x + (vx - own_x) * turn, own_y + (vy - own_y) * turn, _ONE)
        velocity[0], velocity[1] = vx, vy
        if nearest < braking_distance(stride) or obs[sees.WALL_X] or obs[sees.WALL_Y]:
            velocity[0], velocity[1] = _with_care(obs, count, velocity[0], velocity[1])

    return steer


@template(inline)
def _actor(hidden: int) -> Kernel:
    steer = steerer(hidden)

    def act(vectors: Array, brain: int, memory: Array, turn: Turn, action: Array) -> None:
        steer(vectors[brain], turn.obs, action)

    return act


class SteeringRule(Policy):
    kind = "steering"
    Shape = SteeringShape

    def __init__(self, interface: Interface, shape: Any, source: str) -> None:
        super().__init__(interface, shape, source)
        if (interface.features, interface.actions.width) != (FEATURES, 2):
            raise InputError(f"{source}: a steering rule needs the swarm's neighbours observation")
        (self.hidden,) = shape.hidden
        if self.hidden > 64:
            raise InputError(f"{source}: a steering rule has at most 64 hidden neurons")
        self.neurons, self.spread = layout((INPUTS, self.hidden, OUTPUTS))

    def population(self, vectors: Array, **extras: Any) -> Bot:
        act, observation = _actor(self.hidden), self.interface.observation
        return Bot(act, vectors, observation, brains=len(vectors), **extras)
