"""Have nbval run a chapter whole: with its solutions and its claims, which Run All leaves out."""

from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
import pytest
from nbval.plugin import IPyNbFile

from minigrad.site.chapter import for_tests

# Importing either is an error, which says what to write in place of PyTorch's module.
collect_ignore = ["minigrad/nn/functional.py", "minigrad/optim/lr_scheduler.py"]


def pytest_collectstart(collector: pytest.Collector) -> None:
    if isinstance(collector, IPyNbFile):
        folder = TemporaryDirectory()
        collector.config.add_cleanup(folder.cleanup)
        whole = Path(folder.name, collector.path.name)
        nbformat.write(for_tests(nbformat.read(collector.path, as_version=4)), whole)
        collector.path = whole
