"""The steering rule of `nav` as a bot for the swarm: it reads the `neighbours` observation."""

from typing import Annotated, Any

import numpy as np
from pydantic import Field

from botcade.core.bot import Bot, Interface
from botcade.core.documents import Model
from botcade.core.episodes import Turn
from botcade.core.errors import InputError
from botcade.core.jit import inline, template
from botcade.core.types import Array, Kernel
from botcade.games.swarm import observations as sees
from botcade.games.swarm.ufos import NEIGHBOURS
from botcade.learn.dense import Layers, layout
from botcade.learn.policy import Policy
from botcade.nav.crowds import rule
from botcade.nav.crowds.brake import KEPT_APART, allowance, braker
from botcade.nav.crowds.rule import NO_GAINS, REACH, ZERO, Neighbour, Own, limited, single

PARTING = 4.0  # the push between UFOs that overlap, which training never shows the network
FEATURES = tuple(sees.crowd_features(NEIGHBOURS))
GAIN_SPREAD = rule.Gains(
    trust=2, company=8, company_fade=3, idle_say=1, speed_inertia=2, turn_inertia=3,
    company_speed_inertia=4, company_turn_inertia=5, firmness=90, stranger_firmness=6,
    closing=1.6, margin=0.2, spreading=8, deference=2, wall_closing=9, eagerness=3,
    wall_push=1, wall_heading=1, wall_velocity=1.5, keep_aside=2, wary_say=1.5,
    precedence=4, smoothing=0.4,
)  # fmt: skip
_WALLS = 2  # limits, one for each axis. Sliding along a wall blindly could carry a UFO into another


class SteeringShape(Model):
    hidden: Annotated[Layers, Field(min_length=1, max_length=1)] = (4,)
    extended: bool = False  # with the inputs and gains that walls and mixed crowds call for


@inline
def _limit_at(limits: tuple[Array, float], slot: int) -> tuple[float, float, float]:
    obs, trust = limits
    if slot < _WALLS:
        wall = obs[sees.WALL_Y if slot else sees.WALL_X]
        side, most = np.sign(wall), 0.99 * (1 - abs(wall)) if wall else 1.0
        return (0.0, side, most) if slot else (side, 0.0, most)
    at = sees.FIRST_NEIGHBOUR + sees.PER_NEIGHBOUR * (slot - _WALLS)
    x, y = obs[at], obs[at + 1]
    closing = (obs[at + sees.DISTANCE] - KEPT_APART) * (1 / obs[sees.STRIDE])
    own, its = obs[sees.OWN_VX] * x + obs[sees.OWN_VY] * y, obs[at + 2] * x + obs[at + 3] * y
    return x, y, allowance(trust, closing, own, its)


_brake = braker(_limit_at)


@inline
def _with_care(obs: Array, count: int, trust: float, vx: float, vy: float) -> tuple[float, float]:
    """A velocity for a UFO that is near enough to others to need the brake."""
    for slot in range(count):
        at = sees.FIRST_NEIGHBOUR + sees.PER_NEIGHBOUR * slot
        if obs[at + sees.DISTANCE] < 1.0:
            vx, vy = limited(vx - PARTING * obs[at], vy - PARTING * obs[at + 1], 1.0)
    return _brake((obs, trust), _WALLS + count, vx, vy)


@template(inline)
def _actor(hidden: int, extended: bool) -> Kernel:
    respond = rule.responder(hidden)

    def act(vectors: Array, brain: int, memory: Array, turn: Turn, velocity: Array) -> None:
        weights, obs = vectors[brain], turn.obs
        gains = rule.gains_of(weights) if extended else NO_GAINS
        count, stride = min(int(obs[sees.IN_SIGHT]), NEIGHBOURS), obs[sees.STRIDE]
        own = Own(
            single(obs[sees.GOAL_X]), single(obs[sees.GOAL_Y]),
            single(rule.pace_at(obs[sees.GOAL_DISTANCE], stride)),
            single(obs[sees.OWN_VX]), single(obs[sees.OWN_VY]),
            single(1 - obs[sees.GOAL_DISTANCE] * (1 / rule.FAR)), rule.crowding_of(count),
        )  # fmt: skip
        # Summing in memory keeps the compiler from copying all the weights to the stack first.
        velocity[0], velocity[1], nearest, crush = own.heading_x, own.heading_y, np.inf, ZERO
        for slot in range(count):
            at = sees.FIRST_NEIGHBOUR + sees.PER_NEIGHBOUR * slot
            distance = obs[at + sees.DISTANCE]
            closeness, nearest = single(max(0.0, REACH - distance)), min(nearest, distance)
            other = Neighbour(
                single(obs[at]),
                single(obs[at + 1]),
                closeness,
                single(obs[at + 2]),
                single(obs[at + 3]),
            )
            dx, dy = respond(weights, own, other, closeness)
            velocity[0], velocity[1], crush = velocity[0] + dx, velocity[1] + dy, crush + closeness

        vx, vy = limited(single(velocity[0]), single(velocity[1]), own.pace)
        if stride < 0.99 * rule.RESPONSE or gains.speed_inertia + gains.turn_inertia > 0:
            vx, vy = limited(*rule.with_inertia(gains, own, vx, vy, crush, ZERO, stride), rule.ONE)
        velocity[0], velocity[1] = vx, vy
        if nearest < KEPT_APART + 2 * stride or obs[sees.WALL_X] or obs[sees.WALL_Y]:
            velocity[0], velocity[1] = _with_care(obs, count, gains.trust, velocity[0], velocity[1])

    return act


class SteeringRule(Policy):
    kind = rule.KIND
    Shape = SteeringShape

    def __init__(self, interface: Interface, shape: Any, source: str) -> None:
        super().__init__(interface, shape, source)
        if (interface.features, interface.actions.width) != (FEATURES, 2):
            raise InputError(f"{source}: a steering rule needs the swarm's neighbours observation")
        (self.hidden,) = shape.hidden
        if self.hidden > rule.MAX_HIDDEN:
            raise InputError(
                f"{source}: a steering rule has at most {rule.MAX_HIDDEN} hidden neurons"
            )
        neurons, spread = layout((rule.INPUTS, self.hidden, rule.OUTPUTS))
        gains = GAIN_SPREAD if shape.extended else ()
        self.neurons = np.pad(neurons, (0, len(gains)), constant_values=neurons[-1] + 1)
        self.spread = np.append(spread, gains).astype(spread.dtype)

    def population(self, vectors: Array, **extras: Any) -> Bot:
        act, observation = _actor(self.hidden, self.shape.extended), self.interface.observation
        return Bot(act, vectors, observation, brains=len(vectors), **extras)
