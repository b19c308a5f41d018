import pytest

from memgit.language.references import Target, find_references, is_said_to_be_absent


def names(text, kind):
    return [reference.name for reference in find_references(text) if reference.kind is kind]


@pytest.mark.parametrize(
    ("text", "paths"),
    [
        ("Limits are in `src/limits.py`.", ["src/limits.py"]),
        ("Limits are in src/limits.py.", ["src/limits.py"]),
        ("See **docs/setup.md**, then (notes.txt).", ["docs/setup.md", "notes.txt"]),
        ("See `src/limits.py:12` and `docs/a.md#top`", ["src/limits.py", "docs/a.md"]),
        ("Run `python ./tools/sync.py --all`", ["./tools/sync.py"]),
        ("Drafts go in `drafts/`; see the Dockerfile", ["drafts/", "Dockerfile"]),
        ("`docs/release plan.md`", ["docs/release plan.md", "docs/release", "plan.md"]),
        ("配置在config/app.yaml里，还有`文档/说明.md`", ["config/app.yaml", "文档/说明.md"]),
        ("状态有sync/准入/运行，草稿在drafts/下", ["drafts/"]),
        ("@docs/style.md", ["docs/style.md"]),
        ("`/etc/hosts`, `~/.config/a.toml`, `$HOME/a.sh`, `tests/**/*.json`, `logs/<day>.md`", []),
        ("https://example.com/src/a.py, version 1.2.3, ~~old/a.sh~~", []),
    ],
)
def test_paths(text, paths):
    assert names(text, Target.PATH) == paths


def test_links_and_wikilinks():
    text = "[A](a%20b.md#top), [B](<c d.md>), [C](https://example.com/e.md), [D](#f), `[E](g.md)`, [[h-i|H]]"
    assert names(text, Target.LINK) == ["a b.md", "c d.md"]
    assert names(text, Target.WIKILINK) == ["h-i"]


@pytest.mark.parametrize(
    ("text", "links"),
    [
        (
            "[a](src/a.ts:9), [b](b.ts:9-12), [c](c.ts:9:3), [d](d.ts#L4)",
            ["src/a.ts", "b.ts", "c.ts", "d.ts"],
        ),
        (r"[a](docs\a.md), [b](my\_notes.md), [c](mdc:web/c.ts)", ["docs/a.md", "my_notes.md", "web/c.ts"]),
    ],
)
def test_a_link_is_read_without_its_line_or_escapes(text, links):
    assert names(text, Target.LINK) == links


def test_patterns_and_brace_lists():
    text = "`a/*.txt`, b/**/*.{ts,js}, `c/{x,y}.go`, **d/e.md**, `*.py`, `f/{name}.py` and `~/g/*`"
    assert names(text, Target.PATTERN) == ["a/*.txt", "b/**/*.{ts,js}"]
    assert names(text, Target.LISTED) == ["c/x.go", "c/y.go"]


@pytest.mark.parametrize(
    "drawing",
    [
        "app/\n├── a/   # one\n│   │    # more\n│   └── b.go\n├── ...\n└── c.go",
        "app/\n|-- a/\n|   `-- b.go\n`-- c.go",
        "app/\n  a/  # one\n    b.go\n  c.go",
    ],
)
def test_drawn_trees(drawing):
    drawn = [(r.via, r.name) for r in find_references(f"```\n{drawing}\n```") if r.kind is Target.DRAWN]
    assert drawn == [("app/", "a/"), ("app/", "a/b.go"), ("app/", "c.go")]


def test_commands():
    text = (
        "Make sure to run `make -j2 seed-db`, `npm run build:web` and `just fmt`; make tea, then make db-up."
    )
    assert names(text, Target.MAKE_TARGET) == ["seed-db", "db-up"]
    assert names(text, Target.SCRIPT) == ["build:web"]
    assert names(text, Target.RECIPE) == ["fmt"]


def test_commands_in_prose():
    text = "Run make test, then the `seed-db` target and the `bundle` script."
    assert (names(text, Target.MAKE_TARGET), names(text, Target.SCRIPT)) == (["test", "seed-db"], ["bundle"])


def test_symbols():
    text = "`Cart.add_item()`, `parseRow`, `MAX_ROWS`, `flush()` and retry_all(), but not `true` or `a b`."
    assert names(text, Target.SYMBOL) == ["add_item", "parseRow", "MAX_ROWS", "flush", "retry_all"]


def excused(text):
    reference = next(found for found in find_references(text) if found.name == "old/sync.sh")
    return is_said_to_be_absent(text, reference)


@pytest.mark.parametrize(
    "text",
    [
        "We deleted `old/sync.sh` because it raced with the backup.",
        "Removed `old/a.sh`, `old/b.sh` and `old/sync.sh`.",
        "`old/sync.sh` was removed in March.",
        "The `old/sync.sh` script has been retired.",
        "`old/sync.sh` and `old/b.sh` are gone.",
        "`old/sync.sh` (deleted)",
        "`old/sync.sh` no longer exists.",
        "`old/sync.sh` doesn't exist any more.",
        "Syncing used to live in old/sync.sh.",
        "`tools/sync.py` replaces `old/sync.sh`.",
        "Renamed `old/sync.sh` to `tools/sync.sh`.",
        "`old/sync.sh` → `tools/sync.sh`",
        "Use the daemon instead of `old/sync.sh`.",
        "Do not recreate `old/sync.sh`.",
        "If `old/sync.sh` exists, run it first.",
        "Run `old/sync.sh` if present.",
        "`old/sync.sh` is optional.",
        "We had `old/sync.sh`. It was deleted.",
        "When `old/sync.sh` is present, run it.",
        "Should `old/sync.sh` exist, run it.",
        "Look for `old/sync.sh` and run it if it is there.",
        "If present, `old/sync.sh` runs first.",
        "Don't look for `old/sync.sh`, it was removed.",
        "We stopped using `old/sync.sh`.",
        "There is no `old/sync.sh` now.",
        "Do not bring back `old/sync.sh`.",
        "`old/sync.sh` got axed in the cleanup.",
        "已删除 `old/sync.sh`",
        "`old/sync.sh` foi removido.",
    ],
)
def test_the_text_says_it_is_gone_or_optional(text):
    assert excused(text)


@pytest.mark.parametrize(
    "text",
    [
        "Backups run through `old/sync.sh`.",
        "`old/sync.sh` removes deleted files from the mirror.",
        "Deleted rows are purged by `old/sync.sh`.",
        "Syncing moved to `old/sync.sh`.",
        "We removed the cron job. Run `old/sync.sh` by hand.",
        "If the mirror lags, run `old/sync.sh`.",
        "To create a mirror, run `old/sync.sh`.",
        "To remove a mirror, run `old/sync.sh`.",
        "Optional flags are listed in `old/sync.sh`.",
        "If the key is missing, `old/sync.sh` fails.",
        "Run `old/sync.sh` when there are new files.",
        "We no longer use cron, so run `old/sync.sh` by hand.",
        "Never edit `old/sync.sh` by hand.",
    ],
)
def test_the_text_relies_on_it(text):
    assert not excused(text)
