"""Making `import neat` give botcade's."""

import sys
from pathlib import Path

_PACKAGE = __name__.rpartition(".")[0]
_SHIM = str(Path(__file__).parent / "shim")


def install() -> None:
    """From here on, `import neat`, its submodules and its pickles get botcade's."""
    for name, module in list(sys.modules.items()):
        if f"{name}.".startswith(f"{_PACKAGE}."):
            sys.modules[name.removeprefix("botcade.")] = module
    # A spawned worker starts with no modules, but with this path.
    if _SHIM not in sys.path:
        sys.path.insert(0, _SHIM)
