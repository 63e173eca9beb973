"""Where a page's links lead. A page and a link to it come to the same keys, however either is spelled."""

import posixpath
import re
from dataclasses import dataclass
from urllib.parse import unquote, urljoin, urlsplit

from citezoo.corpus import values
from citezoo.corpus.document import Reference

PAGE_SUFFIX = re.compile(r"\.(?:[xs]?html?|md|markdown|rst|txt|tex)$", re.IGNORECASE)
INDEX = re.compile(r"(?:/(?:_?index|readme))?/*$")
ATTACHMENT = re.compile(
    r"\.(?:gif|jpe?g|png|svg|pdf|ps|dvi|gz|z|zip|tar|tgz|mpe?g|mp4|mov|au|wav)$", re.IGNORECASE
)
WEB = ("http", "https", "ftp", "file")


def without_suffix(path: str) -> str:
    return PAGE_SUFFIX.sub("", path)


def keys(path: str) -> tuple[str, str]:
    """The exact key of a path, and a loose one that ignores case, the suffix and a closing "index"."""
    return f"path:/{path}", "page:" + INDEX.sub("", without_suffix(f"/{path}").lower())


def web_keys(url: str) -> tuple[str, str]:
    parts = urlsplit(url)
    host = parts.netloc.lower().removesuffix(":80").removesuffix(":443")
    return keys(unquote(host + parts.path + "?" * bool(parts.query) + parts.query))


def label_key(label: str) -> str:
    return f"label:{without_suffix(label).lower()}"


@dataclass(frozen=True)
class Address:
    """The place from which a page's links are read."""

    path: str
    """Its path below `root`."""
    root: str = ""
    """The folders that hold every page, with a closing slash."""
    url: str = ""
    """What relative links are joined to, for a page from the web."""

    def follow(self, target: str) -> Reference | None:
        """The reference that a link makes, or None for a mail address, a picture or a place on this page."""
        kind, _, name = target.partition(":")
        if kind == "label":
            return Reference((name, label_key(name), keys(name)[1]))
        if kind == "pep":
            return Reference((f"pep-{name.partition('#')[0]:0>4}",), external=True)
        try:
            return self._follow_url(target.replace("\\", "/"))
        except ValueError:  # Such as "http://[half an address".
            return Reference((target,))

    def _follow_url(self, target: str) -> Reference | None:
        parts = urlsplit(target)
        if (parts.scheme == "doi" or parts.netloc.endswith("doi.org")) and (doi := values.doi(target)):
            return Reference((doi,), external=True)
        is_page = parts.scheme in ("", *WEB) and not ATTACHMENT.search(parts.path)
        if not (is_page and (parts.netloc or parts.path)):
            return None
        if self.url or parts.netloc:
            url = urljoin(self.url, target).partition("#")[0]
            exact, loose = web_keys(url)
            # A mirror keeps a site in a folder with its host's name.
            mirrored = keys(exact.removeprefix(f"path:/{self.root}")) if self.root and not self.url else ()
            external = urlsplit(url).netloc.lower() != urlsplit(self.url).netloc.lower()
            return Reference((url, exact, loose, *mirrored), external=external)
        path = unquote(parts.path)
        if path.startswith("/"):
            path = path.lstrip("/").removeprefix(self.root)
        else:
            path = posixpath.join(posixpath.dirname(self.path), path)
        return Reference(keys(posixpath.normpath(path).removesuffix(".")))
