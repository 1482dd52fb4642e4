"""The training methods and the kinds of saved bot, by name. Each is imported when first used."""

from collections.abc import Callable
from pkgutil import resolve_name

from botcade.core.bot import Bot, BotFile
from botcade.core.errors import InputError, unknown
from botcade.learn.learner import Learner

METHODS = {
    "neat": "botcade.learn.neat:NeatLearner",
    "ga": "botcade.learn.ga:GeneticLearner",
    "cma": "botcade.learn.cma:CmaLearner",
    "live": "botcade.learn.live:LiveLearner",
    "mimic": "botcade.learn.mimic:MimicLearner",
    "hybrid": "botcade.learn.hybrid:HybridLearner",
}
BOT_KINDS = {
    "neat": "botcade.neat.brain:load_bot",
    "dense": "botcade.learn.dense:DenseNetwork.load",
    "bayes": "botcade.learn.mimic:load_bot",
}


def learner_type(method: str) -> Callable[..., Learner]:
    if method not in METHODS:
        raise InputError(unknown("method", method, METHODS))
    return resolve_name(METHODS[method])


def bot_loader(kind: str) -> Callable[[BotFile, str], Bot] | None:
    return resolve_name(BOT_KINDS[kind]) if kind in BOT_KINDS else None
