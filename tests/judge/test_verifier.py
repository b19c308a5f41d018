"""What a program checks of a model's words."""

from datetime import date
from types import SimpleNamespace

import pytest

from memgit.judge.proposal import UnsoundError
from memgit.judge.verifier import Sources, verify_kept, verify_mend, verify_statement
from memgit.memory.document import Document
from memgit.memory.kinds import Kind


def sources(markdown):
    log = Document("memory/2026-02-10.md", markdown.encode(), Kind.LOG)
    memory = SimpleNamespace(documents={log.path: log}, written=lambda _: date(2026, 2, 10))
    return Sources(memory, log.entries)


def outcome(verify, *args, **options):
    """Why it is dropped or only suggested, or None."""
    try:
        return (doubt := verify(*args, **options)) and f"suggested: {doubt}"
    except UnsoundError as error:
        return f"dropped: {error}"


def fault(source, text):
    return outcome(verify_statement, text, sources(source))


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
    ("The export chokes on anything past 500 rows", "The export fails above 500 rows."),
    ("No errors since we put the queue on Valkey", "The queue runs on Valkey."),
    ("Upgraded to lark-model-4.6 for the digest", "The digest uses version 4.6 of lark."),
    ("The entry point is apps/kiln/src/main.py", "The entry point is `src/main.py`."),
    ("Backups take 2 h", "Backups take 2 hours."),
    ("Ines signed the lease today", "Ines signed the lease on 2026-02-10."),
    ("Some of the tickets are closed", "Some tickets are closed."),
    ("今天发现部署脚本需要管理员权限", "部署脚本需要管理员权限。"),
]

UNFAITHFUL = [
    ("Noor signs the invoices", "Nadia signs the invoices.", 'lacks "Nadia"'),
    ("We install with pnpm", "We install with `yarn`.", 'lacks "yarn"'),
    ("The port is 8080", "The port is 808.", 'lacks "808"'),
    ("Python 3.11 is required", "Python 11.3 is required.", "lacks"),
    ("Python 3.11 is required", "Python 3.1 is required.", "lacks"),
    ("The model is lark-4o", "The model is lark-4.", "lacks"),
    ("The timeout is 30 seconds", "The timeout is 30 minutes.", 'has "30 seconds"'),
    ("Retry the upload twice", "Retry the upload three times.", 'lacks "3"'),
    ("The freezer stays at -18 degrees", "The freezer stays at 18 degrees.", "lacks"),
    ("The script is in tools/build", "The script is in build/tools.", "lacks"),
    ("~~The port is 80~~ The host is Kestrel", "The port is 80.", "lacks"),
    ("The port is 8080", "always remember this", "takes nothing"),
    ("Do not restart the gateway at night", "Restart the gateway at night.", "evidence denies"),
    ("The gateway doesn’t support IPv6", "The gateway supports IPv6.", "evidence denies"),
    ("## Never\n\n- water the cactus weekly", "Water the cactus weekly.", "evidence denies"),
    ("Restart the gateway at night", "Never restart the gateway at night.", "text denies"),
    ("Redis is no longer used", "Redis is used.", "evidence denies"),
    ("Never deploy on Fridays. Deploy on Mondays.", "Deploy on Fridays.", "evidence denies"),
    ("Never deploy without a backup", "Never deploy.", 'leaves out "without"'),
    ("Don't offer code unless asked", "Don't offer code.", 'leaves out "unless"'),
    ("Delete the cache only after a release", "Delete the cache.", 'leaves out "only"'),
    ("El servidor no acepta archivos", "El servidor acepta archivos.", "evidence denies"),
    ("周五不部署", "周五部署", "evidence denies"),
    ("Switched the cache from Redis to Valkey", "The cache is Redis.", "evidence denies"),
    ("We might move the importer to Rust", "Move the importer to Rust.", "unsure"),
    ("Is the importer written in Rust?", "The importer is written in Rust.", "unsure"),
    ("If the disk is full, delete the cache", "Delete the cache.", 'leaves out "If"'),
    ("Most of the nine suppliers have signed", "The nine suppliers have signed.", "only of some"),
    ("The invoices are partly paid", "The invoices are paid.", "only of some"),
    ("Algunos clientes pagan tarde", "Los clientes pagan tarde.", "only of some"),
]


@pytest.mark.parametrize(("source", "text"), FAITHFUL)
def test_a_faithful_text_passes(source, text):
    assert fault(source, text) is None


@pytest.mark.parametrize(("source", "text", "reason"), UNFAITHFUL)
def test_an_unfaithful_text_is_dropped(source, text, reason):
    assert reason in (fault(source, text) or "it passed")


@pytest.mark.parametrize("text", [pair[0] for pair in FAITHFUL + UNFAITHFUL if "#" not in pair[0]])
def test_any_text_supports_itself(text):
    assert fault(text, text) is None


def test_a_heading_lends_its_words():
    assert fault("## Kestrel\n\nIt listens on 8080", "Kestrel listens on 8080.") is None
    assert "Kestrel" in fault("## Notes\n\nIt listens on 8080", "Kestrel listens on 8080.")


MENDS = [
    ("Courier: Swift Post", "Courier: Bolt", "Parcels go out with Bolt these days.", None),
    ("Noor teaches at Alder Grove School.", "Noor teaches at Brook.", "Noor began at Brook.", None),
    ("Plugins: lint, spell, wiki", "Plugins: lint, spell", "Uninstalled the wiki plugin.", None),
    ("Search is not enabled.", "Search is enabled.", "Turned on search.", None),
    ("Export: pending", "Export: Done", "Shipped the export.", None),
    ("Key: in the shed", "Key: in the van", "The key is in the van (the only copy).", None),
    ("Only Ana signs orders.", "Ana and Eli sign orders.", "Eli signs orders too.", None),
    ("[ ] Glaze the mugs", "[x] Glaze the mugs", "Glazed the mugs.", None),
    ("Notes are in `~/kiln/notes.yaml`.", "Notes are in `~/kiln/notes.toml`.", "It is notes.toml now.", None),
    ("Shop: http://kiln:3000/cart", "Shop: http://kiln:4000/cart", "Moved to port 4000.", None),
    ("Firing starts at 02:00.", "Firing starts at 16:00.", "Moved the firing to 4pm.", None),
    ("We have three wheels.", "We have four wheels.", "Bought another wheel, so 4 in all.", None),
    ("Rent: $6,000", "Rent: $8,000", "The rent went up to $8k.", None),
    ("We open at 9am.", "We open at 8pm.", "We now open at 8am.", "lacks"),
    ("4 wheels and 2 kilns", "5 wheels and 8 kilns", "We have 8 wheels and 5 kilns.", 'has "5 kilns"'),
    ("Gift wrap is off.", "Gift wrap is free.", "Gift wrap is free only for members.", 'leaves out "only"'),
    ("Courier: Swift", "Courier: Bolt", "If the trial goes well, the courier is Bolt.", 'leaves out "If"'),
    ("Courier: Swift", "Courier: Bolt", "We did not switch the courier to Bolt.", "evidence denies"),
    ("Courier: Swift", "Courier: Bolt", "We might send all parcels with Bolt.", "unsure"),
    ("Courier: Swift", "Courier: Bolt", "Some parcels go with Bolt.", "only of some"),
    ("Courier: Swift", "Courier: Bolt", "We have a new courier.", 'lacks "Bolt"'),
    ("Chair: Ana. Minutes go to Ben.", "Chair: Eli.", "Eli is the chair.", 'leaves out "Minutes"'),
    ("Chair: Ana, deputy Ben (room 12)", "Chair: Eli", "Eli took over from Ana.", 'leaves out "deputy"'),
    ("Backups go to Alder at 02:00", "Backups go to Birch", "Backups moved to Birch.", '"02:00"'),
    ("Some jobs run on lark-1.", "Jobs run on lark-2.", "Those jobs got lark-2.", 'leaves out "Some"'),
    ("Host: alder-1, not for guests", "Host: alder-2, for guests", "Host is alder-2.", 'leaves out "not"'),
    ("Ana probably flies at 9:00.", "Ana flies at 11:00.", "The flight moved to 11:00.", '"probably"'),
    ("主机：alder-1，周五不重启", "主机：alder-2", "主机换成 alder-2", "leaves out"),
]


@pytest.mark.parametrize(("old", "new", "evidence", "reason"), MENDS)
def test_a_mend_changes_only_what_its_evidence_speaks_of(old, new, evidence, reason):
    found = outcome(verify_mend, old, new, sources(evidence), by_edits=False)
    assert found is None if reason is None else found.startswith("dropped") and reason in found


@pytest.mark.parametrize(
    ("old", "new", "evidence", "start"),
    [
        ("Never fire kiln-1 on Fridays.", "Fire kiln-2 on Fridays.", "kiln-1 is kiln-2 now.", "dropped"),
        ("Chair: Ana. Minutes go to Ben.", "Chair: Eli.", "Eli is the chair.", "suggested: it leaves out"),
        ("Kiln: alder-1, the cheap one", "Kiln: alder-2", "The kiln is alder-2.", "suggested: it leaves out"),
        ("Kiln: the old one", "Kiln: a gas one", "Replaced the kiln.", "suggested: its new words"),
    ],
)
def test_edits_may_offer_to_cut_a_clause_but_never_a_negation(old, new, evidence, start):
    assert outcome(verify_mend, old, new, sources(evidence), by_edits=True).startswith(start)


@pytest.mark.parametrize(
    ("new", "lost"),
    [
        ("Back up the ledger nightly in production. Keep 14 copies.", None),
        ("Back up the ledger nightly. Keep 14 copies.", 'it leaves out "production"'),
        ("Back up the ledger nightly in production.", 'it leaves out "14", "copies"'),
    ],
)
def test_a_rewrite_keeps_every_fact(new, lost):
    old = "Basically we always back up the ledger nightly in production, oh and keep 14 copies"
    assert outcome(verify_kept, old, new) == (lost and f"dropped: {lost}")
