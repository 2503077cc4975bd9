"""Values as they travel, are walked, are compared and are shown.

Each type of value is one class in `grader.values.types`. The modules beside this one know no type:
`wire` encodes, `walk` looks inside, `printer` writes as text and `digest` sums up.
"""

from grader.values.base import load_types

load_types()
