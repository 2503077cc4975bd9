"""Commands that run unattended, from scripts that courses copy. So their names never change."""
