"""The pytest plug-in. It loads in every run of pytest, so it imports nothing until it is needed."""

pytest_plugins = ["grader.pytest_plugin.course", "grader.pytest_plugin.handout"]
