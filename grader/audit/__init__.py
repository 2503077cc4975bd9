"""Say how well an assignment's cases tell right answers from wrong ones."""

from grader.audit.auditing import SEEDS, audit
from grader.audit.findings import Audit, Finding, TaskAudit, render

__all__ = ["SEEDS", "Audit", "Finding", "TaskAudit", "audit", "render"]
