import pytest

from memgit.dream.dreamer.grounding import left_out, unsupported
from memgit.dream.dreamer.passage import Passage

FAITHFUL = [
    ("Turns out the importer times out above 500 rows, annoyingly", "The importer times out above 500 rows."),
    ("Noor said she likes her reports short", "Noor prefers short reports."),
    ("Use pnpm, not npm, for installs", "Never use npm; use pnpm for installs."),
    ("Deploy from main, not from dev", "Never deploy from dev."),
    ("Force-pushing is not allowed", "Never force-push."),
    ("Ana and Ben review the budget", "Ben and Ana review the budget."),
    ("Staging listens on 8080 and prod listens on 9090", "Prod listens on 9090."),
    ("Staging listens on 8080, prod listens on 9090", "Prod listens on 9090 and staging on 8080."),
    ("The timeout is 30s for uploads", "Uploads have a 30 s timeout."),
    ("The quota is 1,000 calls", "The quota is 1000 calls."),
    ("Switched the cache from Redis to Valkey", "The cache is Valkey, not Redis."),
    ("Moved the data from SD card (/var/data) to Kingston drive", "The data is on the Kingston drive."),
    ("The cache might be stale. The port is 8080.", "The port is 8080."),
    ("If the lock file exists, wait a minute", "Wait a minute when the lock file exists."),
    ("Settings are in config/kestrel.yaml", "Kestrel settings live in `config/kestrel.yaml`."),
    (
        "Hoy vimos que el servidor de Lima no acepta archivos grandes",
        "El servidor de Lima no acepta archivos grandes.",
    ),
    ("今天发现部署脚本需要管理员权限", "部署脚本需要管理员权限。"),
]

UNFAITHFUL = [
    ("Noor signs the invoices", "Nadia signs the invoices.", 'lacks "Nadia"'),
    ("We install with pnpm", "We install with yarn.", 'lacks "yarn"'),
    ("The port is 8080", "The port is 808.", 'lacks "808"'),
    ("Python 3.11 is required", "Python 11.3 is required.", "lacks"),
    ("The model is lark-4o", "The model is lark-4.", "lacks"),
    ("The timeout is 30 seconds", "The timeout is 30 minutes.", "lacks"),
    ("The freezer stays at -18 degrees", "The freezer stays at 18 degrees.", "lacks"),
    ("Standup is at 9pm", "Standup is at 9am.", "lacks"),
    ("The script is in tools/build", "The script is in build/tools.", "lacks"),
    ("Caching is enabled", "Caching is disabled.", "lacks"),
    ("Run the linter before pushing", "Run the linter after pushing.", 'lacks "after"'),
    ("The alarm is on at night", "The alarm is off at night.", 'lacks "off"'),
    ("Ines can approve refunds", "Only Ines can approve refunds.", 'lacks "Only"'),
    ("Backups ✅", "Backups ❌", "lacks"),
    ("发票由张三签字", "发票由李四签字", "lacks"),
    ("~~The port is 80~~ The host is Kestrel", "The port is 80.", "lacks"),
    ("The port is 8080", "Always remember this.", "takes nothing"),
    ("Do not restart the gateway at night", "Restart the gateway at night.", "evidence denies"),
    ("The gateway doesn’t support IPv6", "The gateway supports IPv6.", "evidence denies"),
    ("Restart the gateway at night", "Never restart the gateway at night.", "text denies"),
    ("Redis is no longer used", "Redis is used.", "evidence denies"),
    ("Use pnpm instead of npm", "Use npm instead of pnpm.", "denies"),
    ("Never deploy on Fridays. Deploy on Mondays.", "Deploy on Fridays.", "evidence denies"),
    ("Never deploy on Fridays. Deploy on Mondays.", "Never deploy on Mondays.", "text denies"),
    ("Never deploy without a backup", "Never deploy.", "leaves out"),
    ("Never deploy without a backup", "Never deploy with a backup.", "leaves out"),
    ("Don't offer code unless asked", "Don't offer code.", "leaves out"),
    ("Delete the cache only after a release", "Delete the cache.", "leaves out"),
    ("El servidor no acepta archivos", "El servidor acepta archivos.", "evidence denies"),
    ("周五不部署", "周五部署", "evidence denies"),
    ("Switched the cache from Redis to Valkey", "The cache is Redis.", "evidence denies"),
    ("Switched the cache from Redis to Valkey", "Switched the cache from Valkey to Redis.", "denies"),
    ("Staging uses 8080 and prod uses 9090", "Staging uses 9090 and prod uses 8080.", "swaps"),
    ("staging (8080) and prod (9090)", "staging (9090) and prod (8080)", "swaps"),
    ("Ana reports to Ben", "Ben reports to Ana.", "swaps"),
    ("Noor prefers tabs over spaces", "Noor prefers spaces over tabs.", "swaps"),
    ("Copy from the attic to the cellar", "Copy from the cellar to the attic.", "swaps"),
    ("Retry 3 times, 10 seconds apart", "Retry 10 times, 3 seconds apart.", "swaps"),
    ("Staging uses 8080 and prod uses 9090", "Staging uses 9090.", 'where the evidence has "8080"'),
    ("Ana handles billing and Ben handles hiring", "Ana handles hiring.", "where the evidence has"),
    ("Billing goes to Ana, hiring goes to Ben", "Ben handles billing.", "where the evidence has"),
    ("We might move the importer to Rust", "Move the importer to Rust.", "unsure"),
    ("Is the importer written in Rust?", "The importer is written in Rust.", "unsure"),
    ("If the disk is full, delete the cache", "Delete the cache.", "unsure"),
]


@pytest.mark.parametrize(("source", "text"), FAITHFUL)
def test_a_faithful_text_passes(source, text):
    assert unsupported(Passage(text), Passage(source), Passage()) is None


@pytest.mark.parametrize(("source", "text", "reason"), UNFAITHFUL)
def test_an_unfaithful_text_is_dropped(source, text, reason):
    assert reason in (unsupported(Passage(text), Passage(source), Passage()) or "it passed")


@pytest.mark.parametrize("text", [pair[0] for pair in FAITHFUL + UNFAITHFUL])
def test_any_text_supports_itself(text):
    assert unsupported(Passage(text), Passage(text), Passage()) is None


def test_a_heading_lends_its_words():
    text, source = Passage("Kestrel listens on 8080."), Passage("It listens on 8080")
    assert unsupported(text, source, Passage("Kestrel")) is None
    assert "Kestrel" in unsupported(text, source, Passage("Notes"))


@pytest.mark.parametrize(
    ("new", "lost"),
    [
        ("Back up the ledger nightly in production. Keep 14 copies.", None),
        ("Back up the ledger nightly. Keep 14 copies.", 'it leaves out "production"'),
        ("Back up the ledger nightly in production.", 'it leaves out "14", "copies"'),
    ],
)
def test_a_rewrite_keeps_every_fact(new, lost):
    old = Passage("Basically we always back up the ledger nightly in production, oh and keep 14 copies")
    assert left_out(old, Passage(new), Passage()) == lost
