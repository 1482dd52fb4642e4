"""Networks for use elsewhere: in neat-python's JSON format, or as a Python module."""

import json
import sys
from typing import Any

from botcade.core.files import PathLike, check_target, write_text
from botcade.neat.ctrnn import CTRNN
from botcade.neat.export import exporters, json_format
from botcade.neat.export.python import export_python, plain_source
from botcade.neat.iznn import IZNN
from botcade.neat.nn import FeedForwardNetwork, RecurrentNetwork

__all__ = ["export_network_json", "export_python", "exporters", "json_format", "plain_source"]

_EXPORTERS = {
    FeedForwardNetwork: exporters.export_feedforward,
    RecurrentNetwork: exporters.export_recurrent,
    CTRNN: exporters.export_ctrnn,
    IZNN: exporters.export_iznn,
}


def export_network_json(
    network: Any, filepath: PathLike | None = None, metadata: dict[str, Any] | None = None
) -> str:
    """The network as JSON, which is written to `filepath` if one is given."""
    if network is None:
        raise TypeError("give a network to export, not None")
    export = next((one for kind, one in _EXPORTERS.items() if isinstance(network, kind)), None)
    if export is None:
        kinds = ", ".join(kind.__name__ for kind in _EXPORTERS)
        raise ValueError(
            f"Unsupported network type {type(network).__name__}; export one of {kinds}"
        )
    text = json.dumps(export(network, metadata), indent=2)
    if filepath is not None:
        check_target(filepath, inputs=sys.argv[:1])
        write_text(filepath, text)
    return text
