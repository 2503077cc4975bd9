"""What a student is told, and how. Libraries for HTML are imported only when a page is made."""

from grader.feedback.diagnosis import headline
from grader.feedback.pages import Pages
from grader.feedback.templating import builtin_templates, environment

__all__ = ["Pages", "builtin_templates", "environment", "headline"]
