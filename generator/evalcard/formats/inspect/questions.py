"""Digests that tell Inspect's samples apart, where their ids are only their places in the dataset."""

import re
from collections import Counter
from collections.abc import Iterable

from evalcard.formats.inspect import samples as inspect_samples
from evalcard.formats.inspect.archive import Archive
from evalcard.formats.names import digest
from evalcard.formats.source import Record

# Less than a summary or a stored run keeps of an input, so that all three give one digest.
_OPENING = 1000
_MEDIA = r"\((?:Image|Audio|Video|Document)\)"
_ABRIDGED = re.compile(rf"\(content truncated\)|{_MEDIA}")
_CHOICES_OR_MEDIA = re.compile(rf"(?s)\nA\) .*|{_MEDIA}")


def are_positions(ids: Iterable[object], size: int) -> bool:
    """Whether the ids could be the numbers from 1 that Inspect gives to samples with none. Its log does not say."""
    return all(isinstance(each, int) and 1 <= each <= size for each in ids)


def is_numbered_after_shuffling(dataset: Record) -> bool:
    """Whether a shuffled dataset's ids are in order, which shows that they were given after shuffling."""
    ids = dataset.get("sample_ids") or []
    return bool(dataset.get("shuffled")) and ids == sorted(ids)


def opening_digest(text: str) -> str:
    """A digest of an input's first words, without its choices, which may be shuffled too."""
    return digest(" ".join(_CHOICES_OR_MEDIA.sub("", text).split())[:_OPENING], length=12)


def digests(samples: list[Record], archive: Archive | None) -> dict[int, str]:
    """A digest of each sample's question, by id.

    Samples that open alike get `OPENING.REST`, from all that defines them.
    """
    asked = {sample["id"]: sample for sample in reversed(samples) if sample["asked"]["text"]}
    openings = {number: opening_digest(sample["asked"]["text"]) for number, sample in asked.items()}
    uses = Counter(openings.values())
    alike = {number: asked[number] for number in sorted(asked) if uses[openings[number]] > 1}
    copies: Counter[str] = Counter()
    for number, sample in _unabridged(alike, archive).items():
        whole = digest([sample["asked"], sample.get("metadata") or {}])
        copies[whole] += 1
        openings[number] += f".{whole}" + f"-{copies[whole]}" * (copies[whole] > 1)
    return openings


def _unabridged(samples: dict[int, Record], archive: Archive | None) -> dict[int, Record]:
    """Replace summaries that cut a long input or leave out images with the full samples, if those fit the budget."""
    if archive is None:
        return samples
    sizes = {
        number: size
        for number, sample in samples.items()
        if _ABRIDGED.search(sample["asked"]["text"]) and (size := archive.sample_size(sample))
    }
    if sum(sizes.values()) > inspect_samples.MOST_TEXT_BYTES:
        return samples
    return samples | {number: inspect_samples.reduced(archive.sample(samples[number])) for number in sizes}
