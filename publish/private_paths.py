"""Paths that tell of the owner's machine, and so often of the owner's name."""

import os
import re
from collections.abc import Iterable

_HOME = r"(?:/home|/Users|\b[A-Za-z]:[\\/]+Users)[\\/]+[^\\/\"<>\n]+"
# After `local:` or the like.
_PRIVATE = re.compile(r"([a-z]{2,}:(?!//))?((?:file:/|s3:/|~|\.\.|[A-Za-z]:)?[\\/][^\n]*\w[^\n]*)")
_IN_HOME = re.compile(rf"(?<![\w/+]){_HOME}[\\/]+")
_ABSOLUTE = re.compile(r"(?<![\w/:.~<+=*)}\]-])(?:/[\w.@%+~-]+){2,}/")


def is_private(written: str) -> bool:
    """Whether this is a path that starts outside the folder of its recipe or its source."""
    return bool(_PRIVATE.fullmatch(written))


def _folder(path: str) -> str:
    """With its last slash. Of a glob, the folder that it starts in."""
    fixed = re.split(r"[*?{]", path.rstrip("/\\"))[0]
    return fixed[: max(fixed.rfind("/"), fixed.rfind("\\")) + 1]


def _bare(written: str) -> str:
    found = _PRIVATE.fullmatch(written)
    return found[2] if found else written


class PrivatePaths:
    def __init__(self, paths: Iterable[str], sets: Iterable[Iterable[str]]) -> None:
        """Each of `paths` keeps its last part. Those of a set keep what tells them apart."""
        # Letter by letter, as these may be another system's paths. `_folder` cuts at a slash.
        private = (list(filter(is_private, own)) for own in sets)
        common = map(os.path.commonprefix, private)
        self._common = sorted({_folder(own + "_") for own in common if own}, key=len, reverse=True)
        folders = {*self._common, *(_folder(_bare(path)) for path in paths if is_private(path))}
        # A page may have cut a path short, so the folders above count too.
        starts = {own[: end.end()] for own in folders for end in re.finditer(r"\w[\\/]", own)}
        longest_first = sorted(starts, key=len, reverse=True)
        known = "|".join(map(re.escape, longest_first)) or "(?!)"
        self._known = re.compile(rf"(?<![\w/+.])(?:{known})")

    def name(self, written: str) -> str:
        """Of a medium or a row."""
        if not is_private(written):
            return written
        start = next((own for own in self._common if written.startswith(own)), None)
        home = _IN_HOME.search(written)
        cut = max(len(_folder(written) if start is None else start), home.end() if home else 0)
        return written[cut:]

    def setting(self, written: str) -> str:
        if not (found := _PRIVATE.fullmatch(written)):
            return self.known(written)
        is_home = re.search(rf"{_HOME}[\\/]*\Z", found[2])
        return (found[1] or "") + ("." if is_home else found[2][len(_folder(found[2])) :])

    def known(self, text: str) -> str:
        """For text that may be a dataset's own, and speak of other paths."""
        return _IN_HOME.sub("", self._known.sub("", text))

    def text(self, text: str) -> str:
        return _ABSOLUTE.sub("", self.known(text))
