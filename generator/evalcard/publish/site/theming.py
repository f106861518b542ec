"""Find templates and assets, the team's own before the built-in ones."""

import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path

from jinja2 import BaseLoader, ChoiceLoader, Environment, FileSystemLoader, PrefixLoader, TemplateError

from evalcard.model.config import Config, read_text
from evalcard.model.theme import Role
from evalcard.support.errors import EvalcardError

_BUILT_IN = Path(str(files("evalcard_templates")))


class _Folders(FileSystemLoader):
    def get_source(self, environment: Environment, template: str) -> tuple[str, str, Callable[[], bool]]:
        try:
            return super().get_source(environment, template)
        except UnicodeDecodeError:
            raise EvalcardError(
                f"{Path(self.searchpath[0], template)}: not UTF-8 text; save it as UTF-8"
            ) from None


class Theming:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._own = config.resolve(config.theme.templates) if config.theme.templates else None
        if self._own and not self._own.is_dir():
            raise EvalcardError(f"{self._own}: no such folder; check `templates` under [theme]")
        if config.theme.logo and not (logo := config.resolve(config.theme.logo)).is_file():
            raise EvalcardError(f"{logo}: no such file; check `logo` under [theme]")

    def loader(self) -> BaseLoader:
        """Load templates, the team's first. The prefix evalcard/ lets one extend the built-in one that it replaces."""
        folders = _Folders([*filter(None, [self._own]), _BUILT_IN], encoding="utf-8-sig")
        return ChoiceLoader([folders, PrefixLoader({"evalcard": FileSystemLoader(_BUILT_IN)})])

    @property
    def logo(self) -> str | None:
        logo = self._config.theme.logo
        return logo and f"assets/logo{Path(logo).suffix.lower()}"

    def assets(self) -> dict[str, bytes]:
        theme = self._config.theme
        paths = {
            path.relative_to(folder).as_posix(): path
            for folder in filter(None, (_BUILT_IN, self._own))
            for path in sorted((folder / "assets").rglob("*"))
            if path.is_file() and not any(part.startswith(".") for part in path.relative_to(folder).parts)
        }
        if theme.logo and self.logo:
            paths[self.logo] = self._config.resolve(theme.logo)
        custom = paths.pop("assets/custom.css", None)
        assets = {name: path.read_bytes() for name, path in paths.items()}
        additions = _scheme("light", theme.colours) + _scheme("dark", theme.dark_colours)
        assets["assets/style.css"] += (additions + (read_text(custom) if custom else "")).encode()
        return assets

    @contextmanager
    def blaming_templates(self) -> Iterator[None]:
        """Turn an error in a team's own template into a message that names its line."""
        try:
            yield
        except Exception as error:
            if not self._own or isinstance(error, EvalcardError):
                raise
            folder = self._own.resolve()
            frames = traceback.extract_tb(error.__traceback__)
            own = [frame for frame in frames if _is_template(Path(frame.filename), folder)]
            # With no frame of its own, a replacement lacks something that a built-in template needs.
            if not own and not isinstance(error, TemplateError):
                raise
            place = f"{own[-1].filename}: line {own[-1].lineno}" if own else self._own
            fault = (
                "it extends or includes itself; write evalcard/ before a built-in template's name"
                if isinstance(error, RecursionError)
                else f"{type(error).__name__}: {error}"
            )
            raise EvalcardError(f"{place}: {fault}") from None


def _is_template(path: Path, folder: Path) -> bool:
    return path.suffix != ".py" and path.is_file() and path.resolve().is_relative_to(folder)


def _scheme(name: str, colours: Mapping[Role, str]) -> str:
    variables = " ".join(f"--{role}: {colour};" for role, colour in colours.items())
    return f"@media (prefers-color-scheme: {name}) {{ :root {{ {variables} }} }}\n" if colours else ""
