"""Write an assignment from an nbgrader source notebook or an otter-grader master."""

from grader.importers.importing import Imported, import_assignments

__all__ = ["Imported", "import_assignments"]
