"""The magics that do nothing in a run: plots are always inline, and no module ever changes."""

import re

# Most notebooks have no other magic, and so are spared the import of IPython.
IDLE_MAGIC = re.compile(
    r"^% ?(?:matplotlib|(?:(?:re)?load_ext +)?autoreload)\b[\w ]*(?:#.*)?$", re.MULTILINE
)
