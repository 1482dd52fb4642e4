"""neat-python's activation functions, with its scales and clamps.

They use only `math`, so that the same source serves kernels, Python and exported networks.
"""

import math
from typing import Any

from botcade.core.errors import InputError
from botcade.core.jit import helper, inline
from botcade.neat.functions import FunctionSet, takes_one_argument


@inline
def sigmoid_activation(z: float) -> float:
    return 1.0 / (1.0 + math.exp(-max(-60.0, min(60.0, 5.0 * z))))


@inline
def tanh_activation(z: float) -> float:
    # tanh(2.5 z), by way of exp, which is faster.
    if -8.0 < z < 8.0:
        return 1.0 - 2.0 / (1.0 + math.exp(5.0 * z))
    return -1.0 if z < 0.0 else 1.0  # to the last bit, and common with unscaled inputs


@inline
def sin_activation(z: float) -> float:
    return math.sin(max(-60.0, min(60.0, 5.0 * z)))


@inline
def gauss_activation(z: float) -> float:
    z = max(-3.4, min(3.4, z))
    return math.exp(-5.0 * (z * z))


@inline
def relu_activation(z: float) -> float:
    return z if z > 0.0 else 0.0


@inline
def elu_activation(z: float) -> float:
    return z if z > 0.0 else math.exp(z) - 1.0


@inline
def lelu_activation(z: float) -> float:
    return z if z > 0.0 else 0.005 * z


@inline
def selu_activation(z: float) -> float:
    return 1.0507009873554805 * (z if z > 0.0 else 1.6732632423543772 * (math.exp(z) - 1.0))


@inline
def softplus_activation(z: float) -> float:
    return 0.2 * math.log(1.0 + math.exp(max(-60.0, min(60.0, 5.0 * z))))


@inline
def identity_activation(z: float) -> float:
    return z


@inline
def clamped_activation(z: float) -> float:
    return max(-1.0, min(1.0, z))


@inline
def inv_activation(z: float) -> float:
    return 0.0 if z == 0.0 else 1.0 / z


@inline
def log_activation(z: float) -> float:
    return math.log(max(1e-7, z))


@inline
def exp_activation(z: float) -> float:
    return math.exp(max(-60.0, min(60.0, z)))


@inline
def abs_activation(z: float) -> float:
    return abs(z)


@inline
def hat_activation(z: float) -> float:
    return max(0.0, 1.0 - abs(z))


@inline
def square_activation(z: float) -> float:
    return z * z


@inline
def cube_activation(z: float) -> float:
    return z * z * z


# A function's place in this table is its code in genes and in checkpoints: only append.
ACTIVATIONS = {
    function.__name__.removesuffix("_activation"): function
    for function in (
        sigmoid_activation, tanh_activation, sin_activation, gauss_activation, relu_activation,
        elu_activation, lelu_activation, selu_activation, softplus_activation, identity_activation,
        clamped_activation, inv_activation, log_activation, exp_activation, abs_activation,
        hat_activation, square_activation, cube_activation,
    )
}  # fmt: skip
SIGMOID, TANH = 0, 1
NEVER_NEGATIVE = {"sigmoid", "gauss", "relu", "softplus", "exp", "abs", "hat", "square"}


@helper
def _rarer_activation(code: int, z: float) -> float:
    if code == 2:
        return sin_activation(z)
    if code == 3:
        return gauss_activation(z)
    if code == 4:
        return relu_activation(z)
    if code == 5:
        return elu_activation(z)
    if code == 6:
        return lelu_activation(z)
    if code == 7:
        return selu_activation(z)
    if code == 8:
        return softplus_activation(z)
    if code == 9:
        return identity_activation(z)
    if code == 10:
        return clamped_activation(z)
    if code == 11:
        return inv_activation(z)
    if code == 12:
        return log_activation(z)
    if code == 13:
        return exp_activation(z)
    if code == 14:
        return abs_activation(z)
    if code == 15:
        return hat_activation(z)
    if code == 16:
        return square_activation(z)
    return cube_activation(z)


@inline
def apply_activation(code: int, z: float) -> float:
    if code == SIGMOID:
        return sigmoid_activation(z)
    if code == TANH:
        return tanh_activation(z)
    return _rarer_activation(code, z)


class InvalidActivationFunction(InputError, TypeError):
    """A name that no activation has, or something that cannot be one."""


def validate_activation(function: Any) -> None:
    if not takes_one_argument(function):
        raise InvalidActivationFunction(f"{function!r} is not a function of one number")


class ActivationFunctionSet(FunctionSet):
    kind, built_in, error = "activation", ACTIVATIONS, InvalidActivationFunction
    validate = staticmethod(validate_activation)
