"""With this folder on the path, `import neat` gives botcade's, in spawned workers too."""

import sys

import botcade.neat

for _name, _module in list(sys.modules.items()):
    if _name == botcade.neat.__name__ or _name.startswith(f"{botcade.neat.__name__}."):
        sys.modules[_name.removeprefix("botcade.")] = _module
