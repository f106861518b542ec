"""evalcard.toml."""

import os
import re
import tomllib
from datetime import datetime
from difflib import get_close_matches
from glob import glob
from itertools import chain
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PrivateAttr,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from evalcard.model.audit import AuditSettings
from evalcard.model.dangers import DANGEROUS_ACTIONS
from evalcard.model.judge import JudgeSettings
from evalcard.model.notes import Note, RunReference
from evalcard.model.redacted_names import respell
from evalcard.model.redaction import Redactor
from evalcard.model.remembered import Memory
from evalcard.model.requirements import Requirement, Requirements
from evalcard.model.run import Prices
from evalcard.model.section import Section
from evalcard.model.sources import SourceSettings
from evalcard.model.stages import Stages
from evalcard.model.theme import Theme
from evalcard.model.values import AnyCase, Name, Number, Positive, Texts, Threshold, WebAddress, as_list
from evalcard.support.errors import EvalcardError
from evalcard.support.matching import plain_key
from evalcard.support.times import Time
from evalcard.support.validation import explain

DEFAULT_FILE = Path("evalcard.toml")


def _check_patterns(patterns: list[str]) -> list[str]:
    for pattern in patterns:
        if "\b" in pattern:
            raise ValueError("in double quotes \\b is a backspace; put the pattern in single quotes")
        try:
            matches_nothing = re.fullmatch(pattern, "")
        except (re.error, OverflowError) as error:
            raise ValueError(f"{pattern!r} is not a regular expression: {error}") from None
        if matches_nothing:
            raise ValueError(f"{pattern!r} matches empty text, so it would match everywhere")
    return patterns


def _as_periods(value: object) -> object:
    return [{"name": entry} if isinstance(entry, str) else entry for entry in as_list(value)]


Patterns = Annotated[Texts, AfterValidator(_check_patterns)]


class ConfiguredPrices(Section, Prices):
    """US dollars per million tokens."""


class MetricSettings(Section):
    better: Annotated[Literal["higher", "lower"], AnyCase] | None = None
    """Which way is good. A move the other way can be a regression."""
    smallest_change: Annotated[Number, Field(ge=0)] | None = None
    """The least move of its mean that matters, in its own unit. Default: the suite's share of its range."""


class HeadlinePeriod(Section):
    name: Name
    """The candidate."""
    start: Time | None = Field(default=None, alias="from")
    """When it took over. The first entry needs none."""


class Settings(Section):
    """The rules and wording for a suite."""

    title: str | None = None
    """The suite's name on its pages. Default: its name in the results."""
    intro: str | None = None
    """Your own Markdown for the About page: the path of a .md file, or the text itself."""
    example: bool = False
    """true: every page says that the results are made up."""
    reproduce: str | None = None
    """The command that repeats a run. `{suite}`, `{candidate}`, `{model}` and `{commit}` are filled in."""
    candidate: Annotated[list[HeadlinePeriod], BeforeValidator(_as_periods)] = []
    """The candidate that the suite opens on and the gate judges: a name, or a list in which each
    successor has a `from` date. Default: the gate judges all that still run, and the oldest opens."""
    baseline: Name | None = None
    """The candidate that the Compare page tests the others against. Default: the one the suite opens on."""
    reference: RunReference | None = None
    """A run's id, time or date. Later runs that fall clearly below it are a regression."""
    smallest_change: Threshold = 0.02
    """The least fall that is a finding: of a rate, or as a share of a score's range."""
    trial_bar: Annotated[Threshold, Field(gt=0)] = 0.7
    """The share of its scored trials that a scenario must pass."""
    fail_under: Threshold = 0.7
    """The share of its scenarios that a run must pass, leaving out those in `quarantine` or not `gated`."""
    must_pass: Texts = []
    """Scenarios that must be present and pass. `*` and `?` are wildcards; brackets are literal."""
    errors: Annotated[Literal["exclude", "fail"], AnyCase] = "exclude"
    """Whether errored trials stay outside the denominator or count as misses."""
    skips: Annotated[Literal["exclude", "fail"], AnyCase] = "exclude"
    """Whether null and skipped results stay outside the denominator or count as misses."""
    detect_outages: bool = True
    """false: providers' usual errors, such as a 429, stay failures. For a suite that tests how they are handled."""
    error_patterns: Patterns = []
    """Regular expressions; a failure whose note matches one is an error, not a wrong answer."""
    scorer: Name | None = None
    """Which of a harness's scorers or filters decides a pass; the others become metrics.
    Default: its main one, else its first."""
    pass_at: Number | None = None
    """The lowest passing score. Default: the harness's threshold, else 1 unless the scores are grades."""
    graded: bool = False
    """true: scores with no verdict are grades, which have no pass rate. Default: the suite's first run decides."""
    pass_when: Requirements = []
    """Comparisons over a trial's score and metrics, such as "faithfulness >= 0.7". It passes if all hold."""
    ignore_vars: Texts = []
    """promptfoo variables that change from run to run, and so must not name a scenario."""
    max_error_rate: Threshold = 0.1
    """A run with a larger share of errored trials is partial."""
    min_coverage: Threshold = 0.8
    """A run that scores less than this share of the usual number of scenarios is partial."""
    max_age_hours: Positive | None = None
    """An older latest run raises the stale banner and blocks the gate."""
    latency_budget_ms: Positive | None = None
    """The budget for p95 latency. With it, a step up in latency is a regression."""
    cost_budget_usd: Positive | None = None
    """What one run may cost. With it, a step up in cost is a regression."""
    quarantine: Texts = []
    """Scenarios that stay in the pass rate but never block a gate. `*` and `?` are wildcards."""
    reviews: Texts = []
    """CSV files of people's verdicts on answers, as globs. They check the judge, and change no outcome."""
    aliases: dict[str, Name] = {}
    """Old scenario name = new name, to carry history over a rename. Chains of renames are followed,
    and `must_pass` sees the new name."""
    scenarios: Texts = []
    """The suite's scenario files or folders, for `replay` and for its scenario pages."""
    show_labels: bool = False
    """true: scenario pages also show `expected` and the other keys that candidates never see."""
    dangerous_actions: Patterns = list(DANGEROUS_ACTIONS)
    """Regular expressions for actions that must wait for a person. Default: common destructive commands."""
    publish: Annotated[Literal["numbers", "notes", "text"], AnyCase] = "notes"
    """What any output may hold: numbers only, also failure notes, or also inputs, outputs and transcripts."""
    redact_personal_data: bool = True
    """false: e-mail addresses, phone and card numbers, IBANs and social security numbers stay. Secrets never do."""

    @field_validator("candidate")
    @classmethod
    def _check_periods(cls, periods: list[HeadlinePeriod]) -> list[HeadlinePeriod]:
        starts = [period.start for period in periods]
        if starts.count(None) > 1 or len(set(starts)) < len(starts):
            raise ValueError("each candidate after the first needs a `from` date of its own")
        return sorted(periods, key=lambda period: period.start.timestamp() if period.start else 0)

    @field_validator("aliases")
    @classmethod
    def _follow_renames(cls, aliases: dict[str, str]) -> dict[str, str]:
        final = {}
        for old in aliases:
            trail = [old]
            while trail[-1] in aliases:
                trail.append(aliases[trail[-1]])
                if trail[-1] in trail[:-1]:
                    raise ValueError(f"these renames go in a circle: {' → '.join(trail)}")
            final[old] = trail[-1]
        return final

    @property
    def intro_file(self) -> str | None:
        return self.intro if self.intro and re.fullmatch(r"(?i)[^\n]+\.md", self.intro) else None

    def headline_periods(self) -> list[tuple[str, datetime | None, datetime | None]]:
        """Each configured headline candidate, with the times it starts and stops being so."""
        ends = [*(period.start for period in self.candidate[1:]), None]
        return [(period.name, period.start, end) for period, end in zip(self.candidate, ends, strict=False)]


_NO_SOURCE, _NO_METRIC = SourceSettings.model_construct(glob="**"), MetricSettings.model_construct()


class Config(Section):
    """evalcard.toml. Paths are relative to the file."""

    title: str = "Evaluation scorecard"
    """The site's name."""
    data: Texts = ["data/runs"]
    """Files and folders of results, read when a command is given no path."""
    out: str = "site"
    """Where `build` writes."""
    url: WebAddress | None = None
    """Where the site is published, for links in the feed, messages and pull-request comments."""
    repository: WebAddress | None = None
    """The repository's web address, which turns commits into links."""
    pages: Texts = []
    """The team's own Markdown pages, as globs. Each becomes `pages/NAME.html`."""
    redact: Patterns = []
    """Regular expressions for further secrets. With a group named `secret`, only that group is replaced."""
    defaults: Settings = Settings()
    """Settings for every suite."""
    suites: dict[str, Settings] = {}
    """Settings by suite name. Each value replaces the default whole; lists and tables are not merged."""
    prices: dict[str, ConfiguredPrices] = {}
    """Prices by a run's `model`, or else its candidate, for runs with no cost or prices of their own."""
    metrics: dict[str, MetricSettings] = {}
    """By metric name. Unless `better` or `pass_when` says which way is good, a move never blocks."""
    sources: list[SourceSettings] = []
    """Names, times and column mappings that result files do not hold themselves."""
    stages: Stages = {}
    """What a candidate must show before it may replace the incumbent."""
    decisions: str = "data/decisions"
    """The folder of decision records, in which people promote a candidate."""
    audit: AuditSettings = AuditSettings()
    """The required scenarios and listed combinations of the model audit matrix."""
    candidates: str = "data/candidates"
    """The folder of the candidate watch: its registry, prescreen scores and reports."""
    judge: JudgeSettings | None = None
    """The model that decides `rubric` checks."""
    theme: Theme = Theme()
    """The logo, colours and templates."""
    notes: list[Note] = []
    """Annotated dates, accepted or acknowledged changes, voided runs and retired candidates."""

    _folder: Path = PrivateAttr(default=Path())

    @field_validator("prices", "suites", "metrics", mode="before")
    @classmethod
    def _check_dotted_names(cls, tables: object, info: ValidationInfo) -> object:
        """Refuse an unquoted name with a dot, as in [prices.gpt-4.1], which TOML splits in two."""
        for name, table in tables.items() if isinstance(tables, dict) else ():
            for key, value in table.items() if isinstance(table, dict) else ():
                if (
                    isinstance(value, dict)
                    and key.lower() != "candidate"
                    and not get_close_matches(key.lower(), ["aliases"])
                ):
                    raise ValueError(
                        f'put a name with a dot in quotes, as in [{info.field_name}."{name}.{key}"]'
                    )
        return tables

    @field_validator("sources", "notes", mode="before")
    @classmethod
    def _one_or_many(cls, entries: object) -> object:
        """Accept [sources] with single brackets as a list of one entry."""
        return [entries] if isinstance(entries, dict) else entries

    @model_validator(mode="after")
    def _spell_names_as_results_do(self) -> Self:
        respell(self)
        return self

    @classmethod
    def _arrange(cls, table: dict[str, Any]) -> dict[str, Any]:
        # A setting written above the first table header can only be meant as a default.
        loose = {key: table.pop(key) for key in cls._nearby_keys() & table.keys()}
        defaults = table.get("defaults", {})
        if not loose or not isinstance(defaults, dict):
            return table
        if twice := sorted(loose.keys() & defaults.keys()):
            raise ValueError(f"{twice[0]} is set both at the top and under [defaults]; keep one")
        return {**table, "defaults": loose | defaults}

    @classmethod
    def _nearby_keys(cls) -> set[str]:
        return Settings.model_fields.keys() - cls.model_fields.keys()

    @classmethod
    def load(cls, path: Path | None = None) -> Self:
        """Read `path`; with none, evalcard.toml if it exists, else the defaults."""
        if path is None and not DEFAULT_FILE.exists():
            return cls()
        path = path or DEFAULT_FILE
        try:
            config = cls.model_validate(tomllib.loads(read_text(path)))
        except ValidationError as error:
            raise EvalcardError(f"{path}: {explain(error)}") from None
        except ValueError as error:
            fix = "; put text with a backslash in single quotes" if "Unescaped" in str(error) else ""
            raise EvalcardError(f"{path}: not valid TOML: {error}{fix}") from None
        except RecursionError:
            raise EvalcardError(f"{path}: a value nests too deeply; flatten it") from None
        config._folder = path.parent
        return config

    def moved_to(self, folder: Path) -> Self:
        """The same settings, with paths relative to another folder."""
        moved = self.model_copy()
        moved._folder = folder
        return moved

    def publishing_text(self) -> Self:
        """The same settings, for a command whose job is to show answers."""
        text = {"publish": "text"}
        suites = {name: own.model_copy(update=text) for name, own in self.suites.items()}
        return self.model_copy(update={"defaults": self.defaults.model_copy(update=text), "suites": suites})

    def resolve(self, path: str) -> Path:
        return self._folder / path

    @property
    def runs_folder(self) -> Path:
        """Where new run files go: the first entry of `data` that is not a file."""
        folders = (path for path in map(self.resolve, self.data) if not path.is_file())
        return next(folders, self.resolve("data/runs"))

    def settings(self, suite: str) -> Settings:
        if (own := self.suites.get(suite)) is None:
            return self.defaults
        return self.defaults.model_copy(update={key: getattr(own, key) for key in own.model_fields_set})

    def redactor(self, suite: str | None = None, memory: Memory | None = None) -> Redactor:
        """A redactor with the suite's settings, or with the defaults if the suite is not known."""
        settings = self.defaults if suite is None else self.settings(suite)
        return Redactor(self.redact, personal=settings.redact_personal_data, memory=memory)

    def direction(self, suite: str, metric: str) -> int:
        """1 if a higher value is better, -1 if a lower one is, and 0 if nothing says."""
        key = plain_key(metric)
        if better := self._metric(metric).better:
            return 1 if better == "higher" else -1
        rules = map(Requirement.parse, self.settings(suite).pass_when)
        sides = {rule.operator[0] for rule in rules if plain_key(rule.name) == key}
        return 1 if sides == {">"} else -1 if sides == {"<"} else int(metric == "score")

    def smallest_change(self, suite: str, metric: str | None, scale: float) -> float:
        """The least change that matters, in the unit of a metric whose values span `scale`.

        None stands for the pass rate.
        """
        own = self._metric(metric).smallest_change if metric else None
        return self.settings(suite).smallest_change * scale if own is None else own

    def _metric(self, metric: str) -> MetricSettings:
        key = plain_key(metric)
        return next((each for name, each in self.metrics.items() if plain_key(name) == key), _NO_METRIC)

    def prices_for(self, model: str | None, candidate: str | None) -> Prices | None:
        """The configured prices of the model, or else of the candidate."""
        return self.prices.get(model or "") or self.prices.get(candidate or "")

    def sources_of(self, path: Path) -> list[SourceSettings]:
        # As written and with links followed: either may be the spelling that the glob has in mind.
        spellings = [
            (locate(path), locate(self._folder)) for locate in (_absolute, Path.resolve) if self.sources
        ]
        return [entry for entry in self.sources if any(entry.matches(*spelling) for spelling in spellings)]

    def source_settings(self, path: Path) -> SourceSettings:
        """Every [[sources]] entry that matches `path`, folded into one."""
        merged = _NO_SOURCE
        for entry in self.sources_of(path):
            merged = merged.model_copy(update={key: getattr(entry, key) for key in entry.model_fields_set})
        return merged

    def intro(self, suite: str) -> str | None:
        settings = self.settings(suite)
        return read_text(self.resolve(settings.intro_file)) if settings.intro_file else settings.intro

    def matching(self, globs: list[str]) -> dict[str, list[Path]]:
        """The files that each glob matches."""
        found = {each: glob(each, root_dir=self._folder, recursive=True) for each in globs}  # noqa: PTH207
        return {each: list(map(self.resolve, sorted(names))) for each, names in found.items()}

    def review_files(self) -> list[Path]:
        globs = [each for settings in (self.defaults, *self.suites.values()) for each in settings.reviews]
        return list(chain(*self.matching(globs).values()))

    def referenced_files(self) -> list[Path]:
        """Files besides results that the site is made from."""
        everywhere = (self.defaults, *self.suites.values())
        named = filter(None, (self.theme.logo, *(settings.intro_file for settings in everywhere)))
        templates = self.resolve(self.theme.templates).rglob("*") if self.theme.templates else ()
        places = {self.decisions, *(place for settings in everywhere for place in settings.scenarios)}
        places.add(self.audit.folder)
        places.add(self.candidates)
        roots = list(map(self.resolve, sorted(places)))
        written = [path for root in roots for path in (root, *root.rglob("*")) if path.is_file()]
        pages = chain(*self.matching(self.pages).values())
        return [*map(self.resolve, named), *templates, *written, *pages, *self.review_files()]


def _absolute(path: Path) -> Path:
    return Path(os.path.normpath(path.absolute()))


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise EvalcardError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    except OSError as error:
        raise EvalcardError(f"{path}: {error.strerror}; check the path") from None
