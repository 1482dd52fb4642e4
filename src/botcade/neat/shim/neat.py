"""With this folder on the path, `import neat` gives botcade's, in spawned workers too."""

import botcade.neat

botcade.neat.install()
