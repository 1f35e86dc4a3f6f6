"""The notebooks that the site offers, to download or to open in Colab."""

import re
from urllib.parse import quote, urljoin

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from .. import __version__
from . import chapter, wheel

GITHUB = "https://github.com/"
BRANCH = "gh-pages"  # Colab reads only from a repository, so the site is published on a branch
# A static site may not know where it is served. As a reader downloads, the page puts that in.
NOWHERE = "https://address-of-the-site.invalid/"
LINK = re.compile(r"\]\((?![a-z]+:)([^)#\s]+)\.(?:ipynb|md)(#[^)\s]*)?\)")
# The first pip command never looks in the public index, where anyone could take our name.
INSTALL = """\
# Set-up: the first run installs the book's library, from the site that this notebook came from.
# Never `pip install minigrad`, which is someone else's. Help: {site}book/running.html
import os
from importlib.metadata import distributions

from packaging.version import Version

SITE = os.environ["MINIGRAD_SITE_ADDRESS"] = "{site}"


def installed(name, least="0"):
    return any(Version(found.version) >= Version(least) for found in distributions(name=name))


if not installed("minigrad-book", "{version}"):
    source = f'--no-index --find-links "{{SITE}}{wheels}/index.html"'
    if SITE.startswith("http:"):
        source += " --trusted-host " + SITE.split("/")[2]
    %pip install --quiet --no-deps {{source}} "minigrad-book>={version}"
    if not installed("minigrad-book", "{version}"):
        raise RuntimeError(f"Could not install from {{SITE}}. Is SITE, above, the book's address?")
if not (installed("numpy", "2") and installed("matplotlib", "3.9") and installed("ipywidgets")):
    %pip install --quiet "minigrad-book[figures]"\
"""


def repository(setting: str) -> str:
    """The repository's address in its plain form, or "" if there is none.

    >>> repository("https://github.com/OWNER/NAME.git")
    'https://github.com/OWNER/NAME'
    """
    address = setting.rstrip("/").removesuffix(".git")
    if address and not re.fullmatch(r"https://[\w.:-]+(/[\w.~-]+)+", address):
        raise ValueError(
            f"repository.url in _config.yml should be empty or like {GITHUB}OWNER/NAME, "
            f"not {setting!r}."
        )
    return address


def colab_link(repository: str, path: str) -> str | None:
    """Colab opens notebooks from GitHub, and from no other host."""
    if not repository.startswith(GITHUB):
        return None
    name = repository.removeprefix(GITHUB)
    return f"https://colab.research.google.com/github/{name}/blob/{BRANCH}/{quote(path)}"


def site_address(setting: str, repository: str) -> str:
    """Where the site will be served, as far as the build can tell.

    >>> site_address("", "https://github.com/Owner/NAME")
    'https://owner.github.io/NAME/'
    """
    if setting and not re.fullmatch(r"https?://[\w.:-]+(/[\w.~%-]*)*", setting):
        raise ValueError(
            f"html.baseurl in _config.yml should be empty or like https://HOST/, not {setting!r}."
        )
    if setting:
        return setting.rstrip("/") + "/"
    if not repository.startswith(GITHUB):
        return NOWHERE
    owner, _, name = repository.removeprefix(GITHUB).partition("/")
    host = f"{owner.lower()}.github.io"
    return f"https://{host}/" if name.lower() == host else f"https://{host}/{name}/"


def for_download(notebook: NotebookNode, page: str, site: str) -> NotebookNode:
    """A copy that works anywhere: it installs what it needs, and its links lead to the site."""
    notebook = chapter.for_readers(notebook)

    def to_site(link: re.Match[str]) -> str:
        return f"]({urljoin(site + quote(page), link[1])}.html{link[2] or ''})"

    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = LINK.sub(to_site, cell.source)
    install = INSTALL.format(site=site, version=__version__, wheels=wheel.FOLDER)
    folded = {"jupyter": {"source_hidden": True}}
    notebook.cells.insert(0, new_code_cell(install, id="install", metadata=folded))
    if notebook.nbformat_minor < 5:  # cells had no ids yet
        del notebook.cells[0]["id"]
    return notebook
