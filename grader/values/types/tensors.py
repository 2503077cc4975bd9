"""PyTorch's and JAX's arrays, which are judged as NumPy's without importing either."""

from typing import Any

import numpy as np

from grader.values.base import Array
from grader.values.printer import Printer, Style
from grader.values.variant import Variant
from grader.values.wire import Writer


class Tensors(Variant):
    classes = ("torch.Tensor",)

    def plain(self, value: Any) -> Array:
        import torch

        dense = value.detach().cpu().to_dense()
        # NumPy lacks bfloat16 and the 8-bit floats; float32 holds each of their values.
        narrow = dense.is_floating_point() and dense.itemsize < 4 and dense.dtype != torch.float16
        return np.asarray((dense.float() if narrow else dense).numpy(force=True))

    def write(self, value: Any, writer: Writer, depth: int) -> None:
        if str(value.layout) != "torch.strided":
            writer.changes("a sparse tensor would become dense")
        # A view or a sparse tensor may stand for far more than it holds.
        writer.charge(value.numel())
        super().write(value, writer, depth)

    def details(self, value: Any) -> tuple[str, bool]:
        return str(value.dtype).removeprefix("torch."), value.requires_grad

    def restored(self, plain: Any, details: Any) -> Any:
        import torch

        dtype, requires_grad = details
        return torch.tensor(plain, dtype=vars(torch)[dtype], requires_grad=requires_grad)

    def show(self, value: Any, printer: Printer) -> str:
        if printer.style is Style.BRIEF:
            return f"<Tensor {tuple(value.shape)}>"
        printer.imports.add("import torch")
        gradient = ", requires_grad=True" * value.requires_grad
        return f"torch.tensor({printer.show(self.plain(value))}, dtype={value.dtype}{gradient})"


class JaxArrays(Variant):
    classes = ("jax.Array",)
    also_from = ("jaxlib",)
    code = "jnp.asarray({plain}, {details})"
    imports = "import jax.numpy as jnp"

    def recognises(self, cls: type) -> bool:
        # `jax.Array` knows its instances, but is not always among their ancestors.
        return cls.__name__ == "ArrayImpl" and cls.__module__.startswith("jax")

    def plain(self, value: Any) -> Array:
        array = np.asarray(value)
        return array if array.dtype.isbuiltin == 1 else array.astype(np.float32)

    def details(self, value: Any) -> str:
        return str(value.dtype.name)

    def restored(self, plain: Any, details: Any) -> Any:
        import jax
        import jax.numpy as jnp

        if plain.dtype != jax.dtypes.canonicalize_dtype(plain.dtype):
            jax.config.update("jax_enable_x64", True)  # Or JAX would halve its precision.
        return jnp.asarray(plain, vars(jnp)[details])
