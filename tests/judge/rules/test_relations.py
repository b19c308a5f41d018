"""Each case is curated memory from January and a log from March."""

from datetime import date

import pytest

from memgit.judge.rules.outdating import new_value
from memgit.judge.rules.relations import Relation, Relations, compare
from memgit.language.reading import Reading
from memgit.memory.document import Document
from memgit.memory.kinds import Kind
from memgit.memory.log_dates import date_in_name


def relations(files):
    documents = [
        Document(p, t.encode(), Kind.LOG if date_in_name(p) else Kind.STABLE) for p, t in files.items()
    ]
    entries = [entry for document in documents for entry in document.entries]
    return entries, Relations(entries, lambda entry: date_in_name(entry.path) or date(2026, 1, 10))


def is_replaced(curated, logged):
    entries, related = relations({"MEMORY.md": curated, "memory/2026-03-01.md": logged})
    return related.replacement(entries[0]) is not None


REPLACED = [
    ("## Mailer\n- **Port:** 2525", "## Mailer\n- Port: 587"),
    ("## Mailer\n- Port: 2525", "- Mailer port: 587"),
    ("## Mailer\n- Port: 2525", "## Mailer config (09:40)\n- **Port**: 587"),
    ("## Mailer\n| Setting | Value |\n|-|-|\n| Port | 2525 |", "## Mailer\n- Port: 587"),
    ("## Search\n- Embedding model: tern-s", "## Changes\n- Embedding model: tern-xl"),
    ("## Search\n- Primary model: tern-s", "## Search\n- Default model: tern-xl"),
    ("## Staging environment\n- Port: 2525", "## Staging\n- Port: 587"),
    ("## 邮件服务\n- 端口：2525", "## 邮件服务\n- 端口：587"),
    ("## Tooling\n- Package manager: npm", "- Replaced npm with pnpm as the package manager."),
    ("## Tooling\n- CI provider: Drone", "- We moved CI from Drone to Woodpecker because of the licence."),
    ("## Runtime\n- Default model: tern-s", "- Default model changed from tern-s to tern-xl."),
    ("## Runtime\n- Default model: tern-s", "- Default model: tern-s → tern-xl"),
    ("## Runtime\n- Default model: tern-s", "- The default model is now tern-xl."),
    ("## Runtime\n- Node version: 18", "- Upgraded Node from 18 to 22."),
    ("## Mailer\n- Timeout: 30s", "## Mailer\n- Raised the timeout to 90s"),
    ("## Mailer\n- Timeout: 30s", "- Bumped the mailer timeout from 30s to 90s"),
    ("## Mailer\n- Port: 2525", "- The mailer port is 587."),
    ("- The port for the mailer is 2525.", "## Mailer\n- Port: 587"),
    ("- Noor's editor is Vim.", "## Noor\n- Editor: Helix"),
    ("- Noor's city is Ghent.", "## Noor\n- City: Leeds"),
    ("## Shop\n- Database: Postgres", "## Shop\n- Database: MySQL"),
    ("## Shop\n- Relay host: alder", "## Shop\n- Relay host: birch"),
    ("## Shop\n- Database: Postgres", "## Shop\n- Database: Postgres → Cockroach"),
    ("## Shop\n- Database: Postgres", "## Shop\n- The database is now Cockroach."),
    ("## Shop\n- Database: Postgres", "## Shop\n- We switched the database to Cockroach."),
    ("## Noor\n- Editor: Vim", "## Noor\n- Noor switched the editor to Helix."),
    ("## Mailer\n- Port: 2525", "- Mailer: moved the port from 2525 to 587"),
    ("## Mailer\n- Port: 2525", "- Mailer port is 587 now (was 2525)"),
    ("## Mailer\n- Port: 2525 (was 25)", "## Mailer\n- Port: 587"),
    ("## Services\n### Mailer\n- Owner: Ines", "## Mailer\n- Owner: Taro"),
    ("# Juno's Long-Term Memory\n- Mailer port: 2525", "## Mailer\n- Port: 587"),
    ("## Speech\n- Narrator voice: Wren", "## Evening\n- Switched the narrator voice to Finch."),
    ("- The wiki is hosted on Fly.", "- Migrated the wiki from Fly to Hetzner."),
    ("## 模型\n- 默认模型：tern-s", "- 默认模型从tern-s改为tern-xl"),
    ("- The retro is on Friday at 15:00.", "- The retro is now on Tuesday at 09:30."),
    ("- The retro is on Friday.", "- The retro moved from Friday to Tuesday."),
    ("- The nightly export runs at 02:00.", "- The nightly export now runs at 04:30."),
    ("- Noor lives in Ghent.", "- Noor now lives in Leeds."),
    ("- The release manager is Noor.", "- The release manager is Pavel."),
    ("## Next steps\n- Renew the TLS certificate", "- Renewed the TLS certificate."),
    ("- [ ] Send the Q1 invoice to Halden", "- Sent the Q1 invoice to Halden this morning"),
    ("- [ ] Write the onboarding guide", "- Finished writing the onboarding guide"),
    ("- TODO: set up the status page", "## Done\n- Set up the status page"),
    ("- [ ] Order new badges", "- [x] Order new badges"),
    ("## Next steps\n- Need to renew the studio lease", "- Renewed the studio lease."),
    ("- The kiln room is on Mill Lane.", "- Correction: the kiln room is on Quay Lane, not Mill Lane."),
    ("- [ ] Translate the menu into Dutch", "- The menu has been translated into Dutch."),
    ("## Shop\n- Free postage threshold: 40 euros", "## Shop\n- Free postage threshold: 55 euros"),
    ("## Disk\n- Alert threshold: 80%", "## Disk\n- Alert threshold: 90%"),
    ("## Mailer\n- Port — 2525", "## Mailer\n- Port: 587"),
    ("## Mailer\n- Port: 2525", "## Mailer\n- New port: 587"),
    ("## Mailer\n- Port: 2525", "## Mailer\n- **Port:** ~~2525~~ 587"),
    ("## Mailer\n- Port: 2525", "## Mailer\n- Port: 587, replacing 2525"),
    ("## Mailer\n- Port: 2525", "## Mailer\n- Port: 587, not 2525"),
    ("## Digest\n- Model: tern-s", "## Digest\n- LLM: tern-xl"),
    ("## Kiln\n- Fan timeout: 30s", "## Kiln\n- Raised the fan timeout to 45s, then restarted it."),
    ("## Kiln\n- Fan timeout: 30s", "## Kiln\n- The fan timeout is 45s, not 30s."),
    (
        "## Kiln\n- Fan timeout: 30s",
        "## Kiln\n- Raised the fan timeout to 45s because 30s did not clear the smoke",
    ),
    ("## Kiln\n- Firmware: 1.4.2", "## Kiln\n- Firmware: 2.0.0"),
    ("## Kiln\n- Price: $20/month", "## Kiln\n- Price: $25/month"),
    ("## Horno\n- Puerto: 25", "## Horno\n- Cambiamos el puerto de 25 a 587"),
    ("## Kiln\n- Supplier: Alder", "## Kiln\n- Replaced Alder with Birch as the supplier."),
    ("## Kiln\n- Soak: 20 minutes", "## Kiln\n- Actually, the soak is 35 minutes, not 20."),
    ("## Kiln\n- Kernel: 6.1", "## Kiln\n- Kernel: 6.8"),
]

UNSURE = [
    ("## Shop\n- Database: Postgres", "## Shop\n- Database: Restart"),
    ("## Shop\n- Database: Postgres", "- Shop database: Vacuum, not Reindex"),
    ("## Shop\n- Server: Alder", "## Shop\n- Server: REBOOT"),
    ("## Shop\n- Database: Postgres", "## Shop\n- Acme switched the database to MySQL."),
    ("## Shop\n- Database: Postgres", "- Acme switched their database from Postgres to MySQL."),
    ("## Shop\n- Database: Postgres", "## Shop\n- They switched the database to MySQL."),
    ("## Shop\n- Database: Postgres", "## Shop\n- Their database is now MySQL."),
    ("## Shop\n- Database: Postgres", "## Shop\n- Acme grew fast, so switched the database to MySQL."),
    ("- Default model: tern-s", "## Industry news\n- Changed the default model from tern-s to tern-xl."),
    ("## Tooling\n- Package manager: npm", "- Switched from npm to pnpm."),
    ("## Runtime\n- Default model: tern-s", "- Switched the primary to tern-xl"),
    ("## Runtime\n- Model: tern-s", "- Changed the default model from tern-s to tern-xl"),
    ("## Mailer\n- Port: 2525", "- The ISP blocked us again, so we changed the mailer port to 587."),
    ("## Mailer\n- Provider: Alder", "- Birch replaces Alder as the mailer provider."),
    ("## Mailer\n- Provider: Alder", "- Dropped Alder in favour of Birch for the mailer."),
    ("## Features\n- Photo search", "- Removed photo search from the app."),
    ("- Retros are always held in the loft.", "- Decision: retros are always held in the canteen."),
    ("- Backups are kept for 30 days.", "- Backups are kept for 90 days."),
    ("- Noor works at Halden Labs.", "- Noor works at Brightwater."),
    ("- Invoices go to the Ghent office.", "- Invoices now go to the Leeds office."),
    ("- Noor works at Halden Labs.", "- Noor no longer works at Halden Labs."),
    ("## Features\n- CSV export", "- Removed the CSV export feature."),
    ("## Features\n- Dark mode toggle in the header", "- The dark mode toggle was removed in v3."),
    ("- We use Alder for invoices.", "- We now use Birch for invoices instead of Alder."),
    ("- Noor is allergic to peanuts.", "- Noor is allergic to kiwi, not peanuts."),
    ("## Kiln\n- Supplier: Alder", "## Kiln\n- Moved the supplier to Ghent."),
    ("## Kiln\n- Supplier: Alder", "## Kiln\n- Supplier: 12 days late"),
    ("## Kiln\n- Fan timeout: 30s", "## Kiln\n- Fan timeout: 45s (rejected)"),
    ("## Kiln\n- Fan timeout: 30s", "## Kiln\n- Fan timeout: 3 times"),
    ("## Kiln\n- Branch: release-1", "## Kiln\n- Branch: fix-door"),
]

KEPT = [
    ("## Kiln\n- Supplier: Alder", "## Kiln\n- The supplier is now late."),
    ("## Kiln\n- Supplier: Alder", "## Kiln\n- Supplier: same"),
    ("## Kiln\n- Supplier: Alder", "## Kiln\n- Supplier: Unassigned"),
    ("## Kiln\n- Supplier: Alder", "## Kiln\n- Updated the supplier to avoid the delay."),
    ("## Kiln\n- Supplier: Alder", "## Kiln\n- Nobody switched the supplier to Birch"),
    ("## Kiln\n- Fan timeout: 30s", "## Kiln\n- The fan timeout wasn’t raised to 45s."),
    ("## Kiln\n- Fan timeout: 30s", "## Kiln\n- Should have raised the fan timeout to 45s"),
    ("## Kiln\n- Fan timeout: 30s", "## Kiln\n- Raised the fan timeout to 45s, then put it back."),
    ("## Kiln\n- Fan timeout: 30s", "## Kiln\n- Raised the fan timeout to 45s\n- Undid that."),
    (
        "## Kiln\n- Fan timeout: 30s",
        "## Kiln\n- Raised the fan timeout to 45s\n- Smoke everywhere, so 30s again",
    ),
    ("## Kiln\n- Fan timeout: 30s", "## Kiln\n- Raised the fan timeout to 45s on the test rig"),
    ("## Kiln\n- Fan timeout: 30s", "## Kiln\n- Fan timeout: 45s, 60s"),
    ("## Kiln\n- Fan timeout: 30s", "## Kiln\n- Fan timeout: 45s\n- Fan timeout: 60s"),
    ("## Kiln\n- Fan timeout: 30s", "## Kiln\n> Fan timeout: 45s"),
    ("## Kiln\n### 2026-01-05\n- Firmware: 1.4.2", "## Kiln\n- Firmware: 2.0.0"),
    ("## Kiln\n> Firmware: 1.4.2", "## Kiln\n- Firmware: 2.0.0"),
    ("- [ ] Service the gas burner", "- No one serviced the gas burner."),
    ("- [ ] Service the gas burner", "- Gas burner service discussed"),
    ("- [ ] Service the gas burner", "- Service the gas burner: skipped"),
    ("- [ ] Service the gas burner", "- Serviced the gas burner\n- The gas burner is not serviced after all"),
    ("## Mailer\n- Port: 2525", "## Mailer\n- [ ] Set the port to 587"),
    ("## Mailer\n- Port: 2525", "## Next steps\n- Set the mailer port to 587"),
    ("- The importer uses Redis.", "- The importer uses Postgres, not MySQL."),
    (
        "- [ ] Translate the menu into Dutch",
        "- The plan to translate the menu into Dutch was discussed at lunch.",
    ),
    (
        "- The digest is configured with Tern Small as its model.",
        "- The digest is just `mail.py` in the tools folder.",
    ),
    ("## Mailer\n- The port is now 2525", "## Importer\n- Port: 587"),
    ("## Mailer\n- The port is now 2525", "## Mailer\n- Port: 2525"),
    ("## Prices\n- Client rate: 90 euros", "## Prices\n- New client rate: 120 euros"),
    ("## Tools\n- Kiln — fires the pots", "## Tools\n- Kiln — very hot"),
    ("## Mailer\n- Port: 587", "## Mailer\n- Port: ~~2525~~ 587"),
    ("## Mailer\n- Port: 2525", "## Mailer\n- Port: ~~587~~"),
    ("- [ ] Renew the studio lease", "- Promised to renew the studio lease"),
    ("## Mailer\n- Port: 2525", "## Importer\n- Port: 587"),
    ("## Mailer\n- Port: 2525", "- Port: 587"),
    ("## Mailer\n- Port: 2525", "## Mailer\n- Admin port: 587"),
    ("## Mailer\n- Port: 2525", "## Mailer\n- Port: 2525 (checked again)"),
    ("## Mailer\n- Port: 2525", "## Mailer\n- ~~Port: 587~~"),
    ("## Mailer\n- Port: 2525", "## Ideas\n### Mailer\n- Port: 587"),
    ("## Mailer\n- Fix: restart it", "## Mailer\n- Fix: clear the queue"),
    ("## Noor\n- Allergy: peanuts", "## Noor\n- Allergy: kiwi"),
    ("## Mailer\n- Status: live", "## Mailer\n- Status: 2026-03-01 09:15"),
    ("## Ghent\n### Mailer\n- Owner: Ines\n## Leeds\n### Mailer\n- Owner: Noor", "## Mailer\n- Owner: Taro"),
    ("## Server\n- Disk: 40% used", "## Server\n- Disk: 44% used"),
    ("- `app/mail.py`: sends the digest", "- `app/mail.py`: added retries"),
    ("## Mailer\n- Log level: info\n## Importer\n- Log level: warn", "- Log level: debug"),
    ("## Production\n- Database host: pg-a", "## Staging\n- Moved the database host from pg-a to pg-b"),
    ("- Fallback model: tern-s", "- Switched the default model from tern-s to tern-xl"),
    ("- Default model: tern-s", "- Should we switch the default model to tern-xl?"),
    ("- Default model: tern-s", "- We plan to move the default model from tern-s to tern-xl."),
    ("- Default model: tern-s", "- Have not switched the default model from tern-s to tern-xl"),
    ("- Default model: tern-s", "- Temporarily switched the default model from tern-s to tern-xl"),
    ("- Default model: tern-s", "user: switched the default model from tern-s to tern-xl"),
    ("- Lookup tries the exact code first", "- Lookup: exact code → fuzzy code → name"),
    ("- Noor is allergic to peanuts.", "- Noor is now allergic to kiwi."),
    ("- Noor speaks Dutch.", "- Noor speaks Arabic."),
    ("- Noor is vegetarian.", "- Noor is left-handed."),
    ("- Noor is vegetarian.", "- Noor is now tired."),
    ("- The importer uses Redis.", "- The importer uses Postgres."),
    ("## Mailer\n- Server: alder", "- The mailer server is slow."),
    ("- The importer is slow.", "- The importer is deprecated."),
    ("- Rack 1 is in Ghent.", "- Rack 2 is in Leeds."),
    ("- The Ghent audit is on 2026-10-15.", "- The Leeds audit is on 2026-10-16."),
    ("- The limit is 5 for guests.", "- The limit is 50 for members."),
    ("- The outage was on Monday.", "- The outage was on Thursday."),
    ("- The retro is on Friday.", "- The retro is on Tuesday this week."),
    ("- The queue is at 40% today.", "- The queue is at 55% today."),
    ("- Mapping covers all categories", "- Cancelled categories have no mapping"),
    ("- The Harbor dashboard is live", "- Login removed from the Harbor dashboard"),
    ("- CSV export and PDF export are in the File menu", "- Removed the CSV export"),
    ("- Never use the CSV export", "- Removed the CSV export"),
    ("- [ ] Migrate the wiki to Outline", "- Reviewed the plan to migrate the wiki to Outline"),
    ("- [ ] Migrate the wiki to Outline", "- Migrated the blog to Outline"),
    ("- [ ] Migrate the wiki to Outline", "- Migrated half of the wiki to Outline"),
    ("- [ ] Call the landlord", "- Called the landlord, no answer."),
    ("- [ ] Pay the gas bill", "- Noor paid the gas bill for her own flat."),
    ("- [ ] Add status dots, copy buttons, dark mode", "## Done\n- Added status dots"),
]


@pytest.mark.parametrize(("curated", "logged"), REPLACED)
def test_a_newer_log_replaces(curated, logged):
    assert is_replaced(curated, logged)


@pytest.mark.parametrize(("curated", "logged"), UNSURE)
def test_what_is_less_sure_is_only_a_candidate(curated, logged):
    entries, related = relations({"MEMORY.md": curated, "memory/2026-03-01.md": logged})
    assert (related.replacement(entries[0]), related.candidates(entries[0])) == (None, entries[1:])


@pytest.mark.parametrize(("curated", "logged"), KEPT)
def test_a_look_alike_replaces_nothing(curated, logged):
    assert not is_replaced(curated, logged)


def test_daily_readings_are_a_series():
    logs = {
        f"memory/2026-03-0{day}.md": f"## Mailer\n- Status: {s}"
        for day, s in enumerate(("slow", "down", "ok"), 1)
    }
    entries, related = relations(logs)
    assert [related.replacement(entry) for entry in entries] == [None] * 3


def test_a_value_that_is_restated_later_holds():
    entries, related = relations(
        {
            "MEMORY.md": "## Mailer\n- Port: 2525",
            "memory/2026-02-01.md": "## Mailer\n- Port: 587",
            "memory/2026-03-01.md": "- Changed the mailer port from 587 to 2525",
        }
    )
    assert [related.replacement(entry) is None for entry in entries] == [True, False, True]


def test_two_values_of_one_date_contradict():
    entries, related = relations({"MEMORY.md": "## Mailer\n- Port: 25", "memory/mailer.md": "- Port: 587"})
    assert related.contradictions(entries[0]) == [entries[1]]


def test_two_numbers_side_by_side_contradict_unless_they_belong_to_like_items():
    entries, related = relations({"MEMORY.md": "## Kiln\n- Soak: 20 minutes\n- Soak: 35 minutes"})
    assert related.contradictions(entries[0]) == entries[1:]
    listed = "## Kilns\n- Name: Alder\n- Soak: 20 minutes\n- Name: Birch\n- Soak: 35 minutes"
    entries, related = relations({"MEMORY.md": listed})
    assert not any(map(related.contradictions, entries))


def test_a_label_under_no_subject_meets_the_one_that_has_it():
    entries, related = relations({"MEMORY.md": "- Timezone: UTC+1", "USER.md": "- Timezone: UTC+9"})
    assert [related.contradictions(entry) for entry in entries] == [entries[1:], entries[:1]]
    entries, related = relations(
        {"MEMORY.md": "- Timezone: UTC\n## Ines\n- Timezone: WET\n## Taro\n- Timezone: JST"}
    )
    assert [related.contradictions(entry) for entry in entries] == [[], [], []]


@pytest.mark.parametrize(
    "files",
    [
        {
            "memory/ines.md": "# Ines\n## Contact\n- City: Ghent",
            "memory/taro.md": "# Taro\n## Contact\n- City: Kobe",
        },
        {"MEMORY.md": "- Backup server: alder\n- The backup server is patched monthly."},
    ],
)
def test_look_alike_fields_do_not_contradict(files):
    entries, related = relations(files)
    assert related.contradictions(entries[0]) == []


def relation(first, second):
    return compare(*map(Reading, Document("MEMORY.md", f"- {first}\n- {second}\n".encode()).entries))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Releases are cut on Tuesdays.", "**Releases** are cut on Tuesdays"),
        ("Always squash commits before merging.", "Before merging, always squash the commits."),
        ("Always squash commits before merging.", "Before merging always squash commits"),
        ("Never deploy on Fridays.", "Do not deploy on Friday."),
        ("Noor prefers short replies.", "Note: Noor prefers short replies"),
        ("The staging database is reset every Sunday.", "Every Sunday, the staging database is reset."),
        ("Releases are cut on Tuesdays.", "On Tuesdays releases are cut."),
        ("Don't ring Noor before 9am.", "Do not ring Noor before 9am."),
        ("La reunión es en la sala azul.", "La reunion es en la sala azul"),
        ("The move is in progress.", "The move is still in progress."),
        ("发票由财务部门审核。", "发票由财务部门审核！"),
    ],
)
def test_paraphrases_say_the_same(first, second):
    assert relation(first, second) == Relation.SAME


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Noor reports to Pavel.", "Pavel reports to Noor."),
        ("Noor is managed by Pavel.", "Noor manages Pavel."),
        ("Copy from staging to production.", "Copy from production to staging."),
        ("Deploy on Fridays.", "Never deploy on Fridays."),
        ("Keep 1.5 days of logs.", "Keep 15 days of logs."),
        ("Python must be >= 3.11.", "Python must be <= 3.11."),
        ("The parser is written in C++.", "The parser is written in C."),
        ("The freezer is at -18 degrees.", "The freezer is at 18 degrees."),
        ("The office is in Ghent.", "The office was in Ghent."),
        ("Lint before testing.", "Lint after testing."),
        ("✅ Tables in the summary", "❌ Tables in the summary"),
        ("[ ] Order the new badges", "[x] Order the new badges"),
        ("Use plan A for outages.", "Use plan B for outages."),
        ("Use plan A for outages.", "Use the plan for outages."),
        ("Standups are on Mondays.", "Standups are on Mondays?"),
    ],
)
def test_look_alikes_differ(first, second):
    assert relation(first, second) != Relation.SAME


@pytest.mark.parametrize(
    ("old", "logged", "expected"),
    [
        ("acme/tern-1", "Switched the model to tern-2", "acme/tern-2"),
        ("acme/tern-1", "Switched the model from tern-1 to tern-2", "acme/tern-2"),
        ("hub/acme/tern-1", "Switched the model to acme/tern-2", "hub/acme/tern-2"),
        ("acme/tern-1", "Switched the model to birch/wren-2", "birch/wren-2"),
        ("acme/tern-1", "Switched the model to wren-2", None),
    ],
)
def test_a_prefix_is_kept_or_the_line_left_alone(old, logged, expected):
    entries, _ = relations({"MEMORY.md": f"- Model: {old}", "memory/2026-03-01.md": f"- {logged}"})
    assert new_value(*map(Reading, entries)) == expected
