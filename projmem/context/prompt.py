"""Which memories match a prompt clearly enough to be offered unasked."""

import math
from collections.abc import Collection

from projmem.context.triggers import triggered_by
from projmem.embedding.profiles import DEFAULT_SCALE, Scale
from projmem.index.passages import list_items
from projmem.index.terms import terms
from projmem.model.patterns import lazy_pattern
from projmem.search.engine import Query, search
from projmem.search.everyday import CHATTER, topic_of
from projmem.search.filters import Filters
from projmem.search.hit import Hit
from projmem.workspace.entry import Entry
from projmem.workspace.workspace import Workspace

MOST = 3
_CANDIDATES = 5
_PROMPT_WIDTH = 8000
# The longer a list, the closer its best item is to any prompt by chance: about this times log(items).
_CHANCE_GAIN = 0.04
# The scripts that are matched by overlapping pairs of characters, of which one word has several.
_HAN = "[\u3400-\u9fff\U00020000-\U0003134f]"
_KANA_OR_HANGUL = "[\u3040-\u30ff]+|[\uac00-\ud7af]+"
_THAI_AND_KIN = "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]"
_PAIRED = lazy_pattern(f"({_HAN}+)|{_KANA_OR_HANGUL}|({_THAI_AND_KIN}+)")


def _is_matched(word: str, matched: Collection[str], share: float) -> bool:
    pairs = [word[start : start + 2] in matched for start in range(len(word) - 1)]
    return bool(pairs) and sum(pairs) >= share * len(pairs)


def _shared_words(topic: str, matched: Collection[str]) -> int:
    """A Han word is taken to be two characters, a Thai word five, and a run of katakana or Hangul one."""
    found = {term for term in terms(topic, query=True) if term in matched and not _PAIRED.match(term)}
    for run in _PAIRED.finditer(topic):
        text, start = run[0], 0
        width, share = (2, 1) if run[1] else (5, 1) if run[2] else (len(text), 0.6)
        while start + width <= len(text):
            if _is_matched(word := text[start : start + width], matched, share):
                found.add(word)
                start += width
            else:
                start += 1
    return len(found - CHATTER)


def is_clear(hit: Hit, topic: str, scale: Scale = DEFAULT_SCALE) -> bool:
    """Meaning and words must agree; the more of one, the less of the other is needed."""
    evidence = hit.explanation
    shared, coverage = _shared_words(topic, set(evidence.matched_terms)), evidence.coverage
    if evidence.similarity is None:
        return shared >= 2 and coverage >= (0.6 if shared == 2 else 0.35 if shared < 8 else 0.2)
    support = 0.3 * coverage + 0.1 * evidence.exact_identifier
    shortfall = scale.strength(scale.clear) - scale.strength(evidence.similarity)
    shortfall += _CHANCE_GAIN * math.log1p(len(list_items(hit.memory.remembered_facts)))
    return (support if shared >= 2 else 0.05 * shared) >= shortfall


def clear_matches(workspace: Workspace, prompt: str) -> list[Entry]:
    """A pasted error counts as much as one that a command printed."""
    text = prompt[:_PROMPT_WIDTH]
    topic = topic_of(text)
    if CHATTER.issuperset(terms(topic)):
        return []
    hits = search(workspace, Query(text, Filters(), _CANDIDATES))
    has_cosines = any(hit.explanation.similarity is not None for hit in hits)
    if hits and not has_cosines and topic != text:
        # Words alone decide, so grammar must count neither for a memory nor against it.
        hits = search(workspace, Query(topic, Filters(), _CANDIDATES, mode="keyword"))
    scale = workspace.embedder.scale if has_cosines and workspace.embedder else DEFAULT_SCALE
    clear = [hit for hit in hits if is_clear(hit, topic, scale)]
    found = [*triggered_by(workspace, prompt), *clear]
    return list({entry.id: entry for entry in found}.values())[:MOST]
