"""Networks made from genomes."""

from botcade.neat.nn import feed_forward, recurrent
from botcade.neat.nn.batch import NetworkBatch
from botcade.neat.nn.feed_forward import FeedForwardNetwork
from botcade.neat.nn.recurrent import RecurrentNetwork

__all__ = ["FeedForwardNetwork", "NetworkBatch", "RecurrentNetwork", "feed_forward", "recurrent"]
