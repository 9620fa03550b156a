"""Run a notebook through papermill, on a kernel of this very interpreter."""

import ast
import logging
import os
import tempfile
from collections.abc import Iterator, Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

import nbformat
import papermill
from jupyter_client.kernelspec import NATIVE_KERNEL_NAME, KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode

from recon.model.errors import InputError, ReconError

_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_KERNEL_OPTIONS = (
    # Otherwise the kernel may log its own orderly shutdown as an error.
    "--IPKernelApp.log_level=CRITICAL",
    # No chart needs this optional parser of jsonschema's, which takes a second to load.
    "--IPKernelApp.exec_lines=__import__('sys').modules['rfc3987_syntax'] = None",
)


def read_notebook(path: Path) -> NotebookNode:
    try:
        text = path.read_text(encoding="utf-8")
        notebook: NotebookNode = nbformat.reads(text, 4)  # type: ignore[no-untyped-call]
        nbformat.validate(notebook)
    except (ValueError, AttributeError, TypeError, nbformat.ValidationError) as error:
        reason = str(error).partition("\n")[0]
        raise InputError(
            f"{path} is not a valid notebook: {reason} Save it again from JupyterLab."
        ) from None
    return notebook


def parameter_defaults(notebook: NotebookNode) -> dict[str, object]:
    """What the cell tagged ``parameters`` assigns. A default that is no literal counts as None."""
    defaults: dict[str, object] = {}
    for cell in notebook.cells:
        if "parameters" in cell.metadata.get("tags", ()):
            try:
                statements = ast.parse(cell.source).body
            except SyntaxError as error:
                raise InputError(f"The parameters cell is not plain Python: {error}.") from None
            for statement in statements:
                match statement:
                    case (
                        ast.Assign(targets=[ast.Name(name)], value=value)
                        | ast.AnnAssign(target=ast.Name(name), value=value)
                    ):
                        defaults[name] = value.value if isinstance(value, ast.Constant) else None
    return defaults


def typed_parameters(given: Mapping[str, object], defaults: Mapping[str, object]) -> dict[str, Any]:
    """Text takes the type of its default, so ``false`` is never a true string and 007 stays 007."""
    typed = dict(given)
    for name, value in given.items():
        if name not in defaults:
            known = ", ".join(defaults) or "none"
            raise InputError(f"The notebook has no parameter {name!r}. It takes: {known}.")
        kind = type(defaults[name])
        if isinstance(value, str) and kind in (bool, int, float):
            try:
                typed[name] = _TRUTH[value.lower()] if kind is bool else kind(value)
            except (KeyError, ValueError):
                wanted = {bool: "true or false", int: "a whole number", float: "a number"}[kind]
                raise InputError(f"Parameter {name} is {value!r}. Give {wanted}.") from None
    return typed


def execute(notebook: NotebookNode, parameters: Mapping[str, object], name: str) -> NotebookNode:
    """The notebook with its outputs. An error in a cell is raised here, without its traceback."""
    # papermill notes that black is absent, and nbclient repeats what we raise.
    for logger in ("papermill", "papermill.translators"):
        logging.getLogger(logger).setLevel(logging.CRITICAL)
    with tempfile.TemporaryDirectory(prefix="recon-") as private:
        try:
            executed: NotebookNode = papermill.execute_notebook(
                notebook,
                None,
                parameters=dict(parameters),
                kernel_name=NATIVE_KERNEL_NAME,
                language="python",
                progress_bar=False,
                extra_arguments=list(_KERNEL_OPTIONS),
                kernel_manager_class=_kernel_manager(Path(private)),
            )
        except papermill.PapermillExecutionError as error:
            raise _as_recon_error(error, name) from None
        except DeadKernelError:
            raise ReconError(
                f"The kernel running {name} died, most likely for want of memory. "
                "Set RECON_MEMORY_LIMIT, such as 2GB, and run it again."
            ) from None
    return executed


def _kernel_manager(private: Path) -> type[AsyncKernelManager]:
    class OwnKernel(AsyncKernelManager):
        def __init__(self, **options: Any) -> None:
            # With no folders to search, a "python3" kernel from elsewhere cannot take our place.
            super().__init__(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]), **options)
            if os.name == "posix":  # the figures then pass through no port that others could read
                self.transport, self.ip = "ipc", str(private / "k")

    return OwnKernel


def _as_recon_error(error: Any, name: str) -> ReconError:
    import_module("recon.api")  # defines the rest of the error classes
    for kind in _family(ReconError):
        if kind.__name__ == error.ename:
            failure = ReconError(error.evalue)
            failure.exit_status = kind.exit_status
            return failure
    first_line = error.source.strip().partition("\n")[0]
    return InputError(
        f"{name} stopped at the cell beginning {first_line!r}: {error.ename}: {error.evalue}. "
        "Open it with `recon lab` to see more. If it is the book's copy of a shipped notebook, "
        "deleting it brings back the original."
    )


def _family(kind: type[ReconError]) -> Iterator[type[ReconError]]:
    yield kind
    for child in kind.__subclasses__():
        yield from _family(child)
