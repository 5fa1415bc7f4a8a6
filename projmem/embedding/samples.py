"""Built-in sentences on which a model is measured. They are model-written."""

from projmem.embedding.languages import Language

# Raise it when the sentences change, since scales and centred vectors depend on them.
VERSION = 1
# Each row has a lesson, a question that it answers in other words, and the lesson reworded.
LESSONS = (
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
UNRELATED: dict[Language, tuple[str, ...]] = {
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
TEXTS = [text for group in (*LESSONS, *UNRELATED.values()) for text in group]
