"""Runs under Pyodide: send the cells of /drive/cells.json to JupyterLite's kernel."""

import ast
import glob
import json
import os
import sys


async def main():
    sys.dont_write_bytecode = True
    # The kernel's wheels, then those for WebAssembly, then this machine's pure-Python libraries.
    wheels = glob.glob("/wasm/**/*kernel-*-py3-none-any.whl", recursive=True)
    sys.path += [*sorted(wheels), "/wasm", "/pure"]
    os.chdir("/drive")
    import pyodide_kernel

    kernel, shell = pyodide_kernel.kernel_instance, pyodide_kernel.ipython_shell
    asked_for, shown = set(), []

    async def note_imports(code):  # JupyterLite would download these.
        for node in ast.walk(ast.parse(code)):
            asked_for.update(one.name for one in node.names) if type(node) is ast.Import else None

    pyodide_kernel.kernel._load_packages_from_imports = note_imports
    shell.display_pub.display_data_callback = lambda data, *rest: shown.append(data)
    with open("cells.json") as file:
        cells = json.load(file)
    errors = []
    for number, cell in enumerate(cells):
        kernel._parent_header = {"metadata": {"cellId": f"cell-{number}"}}
        reply = await kernel.run(cell)
        errors += reply.get("traceback", [])
    report = {"shown": shown, "errors": errors, "asked_for": sorted(asked_for)}
    report["modules"] = sorted({name.partition(".")[0] for name in sys.modules})
    report["engine"] = sys.modules["grader"].__file__ if "grader" in sys.modules else None
    with open("report.json", "w") as file:
        json.dump(report, file)
