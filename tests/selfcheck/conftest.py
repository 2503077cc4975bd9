import pytest
from handouts import means, means_zip, unpacked  # noqa: F401
from jupyter_client.manager import start_new_kernel
from support import notebook


@pytest.fixture
def folder(means_zip, tmp_path):  # noqa: F811
    return unpacked(means_zip(), tmp_path / "my homework")


@pytest.fixture
def pasta(means_zip, tmp_path):  # noqa: F811
    """The same handout, in Portuguese."""
    return unpacked(means_zip("pt-BR"), tmp_path / "lição")


class Jupyter:
    """Sends cells as JupyterLab does, with their ids."""

    def __init__(self, client, folder):
        self.client, self.folder = client, folder

    def save(self, *cells):
        (self.folder / "mine.ipynb").write_text(notebook(*cells))

    def run(self, code, may_raise=False, **metadata):
        content = {"code": code, "silent": False, "store_history": True, "stop_on_error": False}
        request = self.client.session.msg("execute_request", content, metadata=metadata)
        self.client.shell_channel.send(request)
        said = []
        while True:
            reply = self.client.get_iopub_msg(timeout=300)
            content = reply["content"]
            if reply["parent_header"].get("msg_id") != request["msg_id"]:
                continue
            assert may_raise or reply["msg_type"] != "error", "\n".join(content["traceback"])
            if content.get("execution_state") == "idle":
                return "".join(said)
            said.append(content.get("text") or content.get("data", {}).get("text/plain", ""))


@pytest.fixture(scope="module")
def kernel(tmp_path_factory, means_zip):  # noqa: F811
    folder = unpacked(means_zip(), tmp_path_factory.mktemp("kernel"))
    (folder / "means.ipynb").unlink()
    manager, client = start_new_kernel(startup_timeout=300, cwd=folder)
    yield Jupyter(client, folder)
    client.stop_channels()
    manager.shutdown_kernel(now=True)


@pytest.fixture
def lab(kernel):
    """The kernel, with no variables, history or saved notebook."""
    (kernel.folder / "mine.ipynb").unlink(missing_ok=True)
    kernel.run(
        "import sys\n"
        "if module := sys.modules.get('grader.selfcheck.kernel'):\n"
        "    module._watching.cache_clear()\n"
        "get_ipython().reset()"
    )
    kernel.run(
        "from grader import check\nimport numpy as np\n"
        "from grader.selfcheck import Kernel\nKernel.running();"
    )
    return kernel
