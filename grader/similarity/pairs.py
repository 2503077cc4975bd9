"""Weigh what two submissions share against how often the class shares it by chance.

Evidence is minus the natural logarithm of a chance, so that of separate coincidences adds up.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice

import numpy as np
from msgspec import Struct

from grader.similarity.blocks import CodeBlock, blocks_of

# A block is in another's work if this share of it is. One line in four may have been rewritten.
_MATCHING = 0.7
# Someone always has nearly the same block, in one of many ways. So a near match counts a fifth.
_INEXACT = math.log(5)
# A pair is named if chance would give one like it in about one class in a hundred.
_MARGIN = math.log(100)
# A class of n cannot show a chance below 1/n, yet a long block is far less likely than that to be
# written twice. So each token beyond those of two ordinary lines adds a little, if few others have
# the block. Half as much again began to name independent sample students.
_ORDINARY_TOKENS, _PER_TOKEN = 15, 0.1
_CLOSEST = 5  # Works weighed against each. A larger ring still shows, though not as every pair.
PAIRS_SHOWN, _BLOCKS_SHOWN = 100, 50  # More than anyone reads, and it bounds the page.
_LONGEST_WORK = 300_000  # Characters of one submission that are read.


@dataclass(frozen=True)
class ComparedWork:
    """One submission, by a student or a team."""

    key: str
    sources: Sequence[str]  # Cells and modules.
    team: str = ""  # Works of one team are never compared.
    mistakes: frozenset[tuple[str, str]] = frozenset()  # A task, and how its answer is wrong.


class Passage(Struct, frozen=True):
    """A block's text, and those of its lines (from 0) that the other work has too."""

    text: str
    shared: tuple[int, ...]


class Match(Struct, frozen=True):
    """A block of one work beside the most similar block of the other."""

    left: Passage
    right: Passage


class SuspectPair(Struct, frozen=True):
    """Two works that a person should look at."""

    student: str
    other: str
    score: float  # From 0.5, just enough to be named, towards 1.
    matches: tuple[Match, ...]  # Empty after the first `PAIRS_SHOWN` pairs.
    mistakes: tuple[str, ...]  # The tasks in which they share a rare mistake.


def suspect_pairs(works: Sequence[ComparedWork], starter: Iterable[str] = ()) -> list[SuspectPair]:
    """The pairs among `works` that chance does not explain, the likeliest first.

    Whatever is in the `starter`'s sources counts for nobody.

    >>> suspect_pairs([ComparedWork("ana", ["y = 2 * x"]), ComparedWork("bia", ["y = 2 * x"])])
    []
    """
    if len(works) < 2:
        return []
    cohort = _Cohort(works, starter)
    needed = math.log(math.comb(len(works), 2)) + _MARGIN
    found = []
    for one, other in cohort.candidates():
        # Each side's blocks are sought in the other, since either may have been padded or merged.
        sides = cohort.evidence(one, other), cohort.evidence(other, one)
        mistakes = cohort.rare_mistakes(one, other)
        evidence = sum(sides) / 2 + sum(mistakes.values())
        if evidence >= needed:
            score = round(evidence / (evidence + needed), 3)
            found.append((score, one, other, tuple(mistakes)))
    pairs = []
    for rank, (score, one, other, tasks) in enumerate(sorted(found, key=lambda pair: -pair[0])):
        matches = islice(cohort.matches(one, other), _BLOCKS_SHOWN if rank < PAIRS_SHOWN else 0)
        pairs.append(SuspectPair(works[one].key, works[other].key, score, tuple(matches), tasks))
    return pairs


@dataclass(frozen=True, eq=False)
class _Own:
    """What is left of a block without the starter, and what most of the class has."""

    block: CodeBlock
    sizes: dict[int, float]  # Tokens by feature. A statement's shape and flow have half each.

    @cached_property
    def size(self) -> float:
        return sum(self.sizes.values())

    def size_in(self, features: Iterable[int]) -> float:
        return sum(map(self.sizes.__getitem__, self.sizes.keys() & features))


class _Cohort:
    """Who has which feature, for all the works of one assignment."""

    def __init__(self, works: Sequence[ComparedWork], starter: Iterable[str]) -> None:
        self._works = works
        # More holders than a twentieth of the class are a common solution, not a ring of friends.
        self._few = min(max(4, len(works) // 20), 20)
        blocks = [_blocks(work.sources) for work in works]
        # A rare choice among common lines is rare too, so each whole block is also a feature.
        self._features = [_features(own.values()) | own.keys() for own in blocks]
        self._holders: dict[Hashable, list[int]] = defaultdict(list)
        for index, work in enumerate(works):
            for feature in chain(self._features[index], work.mistakes):
                self._holders[feature].append(index)
        # What most have was given to them. In a tiny class it takes all, and two prove nothing.
        most = max(min(self._few, len(works) - 1), len(works) // 2, 2)
        given: set[Hashable] = {f for f, holders in self._holders.items() if len(holders) > most}
        given |= _features((starter_blocks := _blocks(starter)).values()) | starter_blocks.keys()
        self._rare = {f for f, holders in self._holders.items() if 1 < len(holders) <= self._few}
        self._rare -= given
        self._own = [
            [*filter(None, (_own(block, given) for block in own.values()))] for own in blocks
        ]
        self._arrays: dict[int, np.ndarray] = {}

    def candidates(self) -> list[tuple[int, int]]:
        """For each work, the few that share the most rare things with it, if more than one."""
        pairs = set()
        for one, work in enumerate(self._works):
            rare = chain(self._rare & self._features[one], self._rare & work.mistakes)
            shared = Counter(chain.from_iterable(map(self._holders.__getitem__, rare)))
            others = (
                (-count, other)
                for other, count in shared.items()
                if count > 1 and other != one and not self._teammates(one, other)
            )
            pairs |= {(min(one, o), max(one, o)) for _, o in sorted(others)[:_CLOSEST]}
        return sorted(pairs)

    def evidence(self, one: int, other: int) -> float:
        """How unlikely it is that `other` has by chance those blocks of `one` that it has."""
        matched = self._matched(one, other)
        total = 0.0
        for own in matched:
            size = own.size_in(self._features[other])
            classmates = self._classmates_with(own, size)
            total += self._surprise(classmates)
            total -= _INEXACT if size < own.size else 0
            total += _PER_TOKEN * max(0, size - _ORDINARY_TOKENS) / classmates
        # Any other choice of as many blocks would have looked as suspect.
        return total - math.log(math.comb(len(self._own[one]), len(matched)))

    def rare_mistakes(self, one: int, other: int) -> dict[str, float]:
        """The evidence in each task where both are wrong in a way that few others are."""
        shared = self._works[one].mistakes & self._works[other].mistakes
        rare = sorted(mistake for mistake in shared if mistake in self._rare)
        return {task: self._surprise(len(self._holders[task, how]) - 1) for task, how in rare}

    def matches(self, one: int, other: int) -> Iterator[Match]:
        """Each block of `one` that `other` has, beside the block in which it has the most of it."""
        for own in self._matched(one, other) if self._own[other] else ():
            theirs = max(self._own[other], key=lambda block: own.size_in(block.sizes))
            yield Match(_passage(own, theirs), _passage(theirs, own))

    def _teammates(self, one: int, other: int) -> bool:
        return self._works[one].team == self._works[other].team != ""

    def _matched(self, one: int, other: int) -> list[_Own]:
        theirs = self._features[other]
        return [own for own in self._own[one] if own.size_in(theirs) >= _MATCHING * own.size]

    def _surprise(self, classmates: int) -> float:
        """The evidence in a thing that `classmates` of the others have."""
        return math.log((len(self._works) - 1) / max(classmates, 1))

    def _classmates_with(self, own: _Own, size: float) -> int:
        """How many other works have at least this much of a block."""
        sizes = np.zeros(len(self._works))
        for feature, tokens in own.sizes.items():
            if feature not in self._arrays:
                self._arrays[feature] = np.array(self._holders[feature])
            sizes[self._arrays[feature]] += tokens
        return int(np.count_nonzero(sizes >= size)) - 1


def _blocks(sources: Iterable[str]) -> dict[int, CodeBlock]:
    """By a hash of their statements, so that a cell that is there twice counts once."""
    room, blocks = _LONGEST_WORK, list[CodeBlock]()
    for source in sources:
        blocks += blocks_of(source[: max(room, 0)])
        room -= len(source)
    return {hash(frozenset(s.flow for s in block.statements)): block for block in blocks}


def _features(blocks: Iterable[CodeBlock]) -> set[int]:
    return {f for block in blocks for s in block.statements for f in (s.shape, s.flow)}


def _own(block: CodeBlock, given: set[Hashable]) -> _Own | None:
    """None for a single statement: there are too few ways to write one."""
    own = [statement for statement in block.statements if statement.flow not in given]
    sizes = {f: s.size / 2 for s in own for f in (s.shape, s.flow) if f not in given}
    return _Own(block, sizes) if len(own) > 1 else None


def _passage(own: _Own, other: _Own) -> Passage:
    block, theirs = own.block, _features([other.block])
    start, stop = block.first_line, block.statements[-1].lines.stop
    shared = {
        line - start
        for statement in block.statements
        if statement.shape in theirs and statement.flow in own.sizes
        for line in statement.lines
    }
    return Passage("\n".join(block.source.split("\n")[start:stop]), tuple(sorted(shared)))
