"""PyInstaller's hook: `nav` alone for a game that uses no more, and otherwise all of botcade."""

from pathlib import Path
from typing import Any

import botcade
from botcade.freezing import names_used, needs

# The kernel cache stamps each kernel with a hash of its sources.
module_collection_mode = "pyz+py"
# The package imports these for type checkers only. `hook` adds them if they are used.
excludedimports = list(
    {f"botcade.{home}" for home in botcade._HOMES.values()}
    - {"botcade.core.errors", "botcade.core.jit"}
)


def hook(api: Any) -> None:
    graph, names = api.module_graph, set()
    ours = [
        node.identifier for node in graph.iter_graph() if node.identifier.split(".")[0] == "botcade"
    ]
    for user in {user for module in ours for user in graph.get_code_using(module)}:
        path = Path(graph.find_node(user).filename)
        if user.split(".")[0] != "botcade":
            names |= {"*"} if path.suffix == ".pyc" else names_used(path.read_bytes())
    modules, data = needs(names)
    api.add_imports(*modules)
    api.add_datas(data)
