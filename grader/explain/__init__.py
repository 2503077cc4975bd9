"""What a student is told, and how. Libraries for HTML are imported only when a page is made."""

from grader.explain.diagnosis import headline
from grader.explain.templating import builtin_templates, environment

__all__ = ["builtin_templates", "environment", "headline"]
