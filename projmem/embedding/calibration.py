"""Measuring the scale of a model that has no profile, on a few built-in sentences."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import combinations
from statistics import fmean, pstdev
from typing import TYPE_CHECKING

from projmem.embedding.base import Embedder, EmbeddingError, embed_checked
from projmem.embedding.languages import Language
from projmem.embedding.profiles import DEFAULT_SCALE, Scale, interpolate, known_profile
from projmem.model.errors import ProjmemError
from projmem.store.files import write_atomically
from projmem.store.locations import short_hash, user_folder

if TYPE_CHECKING:
    from projmem.embedding.base import Vectors

# Each row has a lesson, a question that it answers in other words, and the lesson reworded.
_LESSONS = (
    (
        "Run database migrations before seeding.",
        "why does loading sample rows fail with missing table",
        "Apply schema changes first, then insert the seed data.",
    ),
    (
        "Login tokens expire after fifteen minutes.",
        "users keep getting signed out",
        "An authentication token is valid for a quarter of an hour.",
    ),
    (
        "Large photos make the thumbnail worker exhaust its memory.",
        "image resizing crashes",
        "Scaling down big pictures uses up all available RAM.",
    ),
    (
        "Store prices as integer cents.",
        "rounding error in invoice totals",
        "Keep money amounts in whole pennies.",
    ),
    (
        "Parallel tests must not share one temporary folder.",
        "flaky suite when using several workers",
        "Give each concurrently running test its own temp directory.",
    ),
    (
        "Purge the CDN cache on every release.",
        "visitors still see an old page after deploying",
        "Invalidate cached edge content whenever you ship a new version.",
    ),
    (
        "Scheduled jobs use UTC.",
        "nightly task started at a wrong hour",
        "Cron times are given in universal time.",
    ),
    (
        "Retry failed HTTP requests with exponential backoff.",
        "their API answers too many calls",
        "When a web call errors, try again, waiting longer each time.",
    ),
)
# The sentences of one language are on different subjects: migrations, soup and football.
_UNRELATED: dict[Language, tuple[str, ...]] = {
    "latin": (
        "Die Migrationen müssen vor dem Start ausgeführt werden.",
        "Wie kocht man eine leckere Gemüsesuppe?",
        "Unsere Mannschaft hat gestern das Fußballspiel gewonnen.",
    ),
    "cyrillic": (
        "Миграции нужно запускать перед стартом сервера.",
        "Как приготовить вкусный овощной суп?",
        "Наша команда вчера выиграла футбольный матч.",
    ),
    "han": ("启动服务器之前必须先运行数据库迁移。", "怎么做一碗好喝的蔬菜汤？", "我们队昨天赢了足球比赛。"),
    "hangul": (
        "서버를 시작하기 전에 마이그레이션을 실행해야 합니다.",
        "맛있는 야채 수프는 어떻게 만드나요?",
        "우리 팀이 어제 축구 경기에서 이겼다.",
    ),
    "other": (
        "يجب تشغيل ترحيل قاعدة البيانات قبل بدء الخادم.",
        "كيف أطبخ حساء خضار لذيذ؟",
        "فاز فريقنا بمباراة كرة القدم أمس.",
    ),
}
# Raise it when the sentences or the way that they are used change.
_VERSION = 1
# The default model's mean cosine of a lesson to other subjects, to its question and to its rewording.
_DEFAULT_LEVELS = (0.095, 0.34, 0.6)
_FOR_QUERIES = ("unrelated", "weak", "on_topic", "clear", "alike")
_FOR_MEMORIES = ("same_sense", "paraphrase", "same_subject", "close")


def _thresholds(
    names: Iterable[str], lessons: "Mapping[str, Vectors]", others: "Mapping[str, Vectors]"
) -> dict[str, float]:
    """Puts each threshold at the same place among the model's levels as it has among the default model's."""
    apart = [
        float(lessons[one[0]] @ others[text])
        for one in _LESSONS
        for row in _LESSONS
        if row != one
        for text in row
    ]
    answering, reworded = (fmean(lessons[row[0]] @ others[row[kind]] for row in _LESSONS) for kind in (1, 2))
    known: tuple[float, ...] = (*_DEFAULT_LEVELS, 1.0)
    wanted: tuple[float, ...] = (fmean(apart), answering, reworded, 1.0)
    if not fmean(apart) + pstdev(apart) / 2 < answering < reworded < 0.999:
        # The model sees words and not meaning, so only the bottom of its scale can be measured.
        known, wanted = (known[0], 1.0), (min(max(wanted[0], known[0]), 0.99), 1.0)
    return {name: round(interpolate(getattr(DEFAULT_SCALE, name), known, wanted), 5) for name in names}


def calibrate(embedder: Embedder) -> Scale:
    texts = [text for group in (*_LESSONS, *_UNRELATED.values()) for text in group]
    queries = memories = dict(zip(texts, embed_checked(embedder, texts, query=True), strict=True))
    if (profile := known_profile(embedder)) and profile.query_prefix != profile.document_prefix:
        memories = dict(zip(texts, embed_checked(embedder, texts), strict=True))
    found = _thresholds(_FOR_QUERIES, memories, queries) | _thresholds(_FOR_MEMORIES, memories, memories)
    unread = tuple(
        language
        for language, group in _UNRELATED.items()
        if fmean(queries[one] @ memories[other] for one, other in combinations(group, 2)) >= found["weak"]
    )
    return Scale(**found, unread=unread)


def _from_json(data: bytes) -> Scale:
    *cosines, unread = json.loads(data)
    scale = Scale._make([*map(float, cosines), tuple(unread)])
    if not scale.unrelated < scale.on_topic < scale.alike < 1:
        raise ValueError("the thresholds are out of order")
    return scale


def measured_scale(embedder: Embedder) -> Scale:
    """The scale is kept in the user's cache, so that a hosted model is sent the sentences only once."""
    profile = known_profile(embedder)
    key = f"{_VERSION} {embedder.identity} {profile.query_prefix if profile else ''}"
    path = user_folder("cache") / "models" / f"scale-{short_hash(key)}.json"
    with suppress(OSError, ValueError, TypeError):
        return _from_json(path.read_bytes())
    try:
        scale = calibrate(embedder)
    except EmbeddingError:
        if profile:
            raise
        return DEFAULT_SCALE  # a program's own embedder may know only that program's texts
    with suppress(OSError, ProjmemError):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, json.dumps(scale).encode(), sync=False)
    return scale
