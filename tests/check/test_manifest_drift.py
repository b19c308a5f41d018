"""`drift` against today's manifests."""

import json

import pytest

from memgit.language.tooling import ranges_in


def package(**fields):
    return {"package.json": json.dumps({"name": "kiln", **fields}, indent=2)}


def pyproject(text):
    return {"pyproject.toml": f'[project]\nname = "kiln"\n{text}\n'}


def cargo(text):
    return {"Cargo.toml": f'[package]\nname = "kiln"\n{text}\n'}


def go_mod(text):
    return {"go.mod": f"module example.com/kiln\n\n{text}\n"}


SCRIPTS = package(scripts={"lint": "x", "test:unit": "y"}, devDependencies={"prisma": "6"})
MAKEFILE = {"Makefile": "CC := cc\n\nlint fmt: deps\n\ttrue\n\nimage-%:\n\ttrue\n"}
NODE = package(engines={"node": ">=20"}) | {".nvmrc": "v22.3.0\n"}
LIBRARIES = package(dependencies={"next": "15.2.0", "react": "^19.0.0", "tailwindcss": "~4.1.0"})
PYTHON = pyproject('requires-python = ">=3.11,<3.14"\ndependencies = ["Django>=5.1; os_name != \'nt\'"]')
PNPM = package(scripts={"dev": "x"}) | {"pnpm-lock.yaml": ""}


@pytest.mark.parametrize(
    ("text", "files", "told"),
    [
        ("Run `npm run verify`.", SCRIPTS, "package.json has no script `verify`"),
        ("Run `pnpm --filter kiln test:units`.", SCRIPTS, "The closest is `test:unit`"),
        ("Run `yarn typecheck`.", SCRIPTS, "`typecheck`"),
        ("Run `npm test`.", SCRIPTS, "`test`"),
        ("Run `make -j4 docs`.", MAKEFILE, "Makefile has no make target `docs`"),
        ("Run `just bake`.", {"justfile": "fire:\n  true\n"}, "`bake`"),
        ("Run `uv run kiln-serv`.", pyproject('[project.scripts]\nkiln-serve = "a:b"'), "`kiln-serve`"),
        ("Run `cargo run --bin wheel`.", cargo(""), "`wheel`"),
        ("**Runtime:** Node 18", NODE, "`22.3.0`"),
        ("Needs Node.js 18 or later.", NODE, "`>=20`"),
        ("We run Node v21.", NODE, '"Node v21" is not what .nvmrc has'),
        ("Built with Next.js 14 and more.", LIBRARIES, "`15.2.0`"),
        ("UI: `react@18`", LIBRARIES, "`^19.0.0`"),
        ("Styles: Tailwind CSS v3", LIBRARIES, "`~4.1.0`"),
        ("Python 3.10+", PYTHON, "3.11"),
        ("Python: 3.14", PYTHON, "3.11"),
        ("A Django 4.2 site", PYTHON, "`>=5.1`"),
        ("Go 1.22+", go_mod("go 1.24.1"), "1.24.1"),
        ("MSRV is 1.70", cargo('rust-version = "1.80"'), "1.80"),
        ("Rust 2021", cargo('edition = "2024"'), "2024"),
        ("Python 3.9", {".tool-versions": "python 3.12.1\n"}, "3.12.1"),
        ("Set up with `npm install`.", PNPM, "uses pnpm, as pnpm-lock.yaml shows"),
        ("Package manager: Yarn", package(packageManager="pnpm@9.1.0"), "not yarn"),
        ("Set up with `poetry install`.", pyproject("") | {"uv.lock": ""}, "uses uv"),
    ],
)
def test_what_the_manifests_do_not_bear_out(repo, found, text, files, told):
    repo.commit("2026-03-01", {"AGENTS.md": f"- {text}\n", **files})
    (finding,) = found("drift")
    assert told in finding.message
    assert finding.severity == "warning"


@pytest.mark.parametrize(
    ("text", "files"),
    [
        ("Run `npm run lint`, `pnpm install`, `pnpm prisma generate`, `yarn tsc`, `bun test`.", SCRIPTS),
        ("Run `npm run test:*`, `npm run <name>`, `npm run test:{a,b}` or `npm run foo`.", SCRIPTS),
        ("Run `cd ../site && npm run deploy`.", SCRIPTS),
        ("There is no `npm run verify`.", SCRIPTS),
        ("In web, run `npm run verify`.", SCRIPTS | {"web/package.json": '{"scripts": {"verify": "x"}}'}),
        ("Run `npm run verify`.", {"package.json": "{ broken"}),
        ("Run `npm run verify`.", {"package.json": '{"scripts": [1], "engines": 2}'}),
        ("Run `npm run verify`.", SCRIPTS | {"SOUL.md": "Be kind.\n"}),
        ("Run `make fmt`, `make image-arm` and `make out.o`.", MAKEFILE),
        ("So:\n  ```sh\n  make lint  # make changes first\n  ```", MAKEFILE),
        ("Run `make docs`.", {"Makefile": "include $(SHARED)/go.mk\nlint:\n"}),
        ("Run `make docs`.", {"Makefile": "include mk/a.mk\nlint:\n", "mk/a.mk": "docs:\n"}),
        ("Run `uv run pytest`.", pyproject('[project.scripts]\nkiln = "a:b"')),
        ("Run `cargo run --bin wheel` and `cargo nextest run`.", cargo("") | {"src/bin/wheel.rs": ""}),
        ("Node 22, Node 20+ and Node.js 22.3.", NODE),
        ("Node 18 is not supported. Since Node 16 there is fetch. Node 3 leads.", NODE),
        ("Node 18", NODE | {"tools/package.json": '{"engines": {"node": "18"}}'}),
        ("Next 3 steps, with React 19 and Next.js 15.", LIBRARIES),
        ("Python 3.12 or Python 3.11-3.13, with Django 5", PYTHON),
        ("Go 1.25", go_mod("go 1.24.1")),
        ("Use pnpm, never `npm install`. Get it with `npm install -g pnpm`.", PNPM),
        ("Users run `npm install kiln`, and `npm run dev` works too.", PNPM),
    ],
)
def test_what_they_leave_open(repo, found, text, files):
    repo.commit("2026-03-01", {"AGENTS.md": f"- {text}\n", **files})
    assert not found("drift")


CHANGES = [
    ("Stub with `net-mimic`.", package(devDependencies={"net-mimic": "2"}), package()),
    ("Tests run on Mocha.", package(devDependencies={"mocha": "2"}), package()),
    ("Parse with `lark`.", pyproject('[dependency-groups]\ndev = ["Lark>=1"]'), pyproject("")),
    ("Parse with `lark`.", pyproject('[tool.poetry.dependencies]\nlark = "^1"'), pyproject("")),
    ("Parse with `lark`.", {"requirements.txt": "lark==1  # why\n-r more.txt\n"}, {"requirements.txt": ""}),
    ("Route with `chi`.", go_mod("require (\n\tgithub.com/go-chi/chi/v5 v5.0.0\n)"), go_mod("")),
    ("Errors use `anyhow`.", cargo('[dependencies]\nanyhow = { version = "1" }'), cargo("")),
    ("Runtime: Node 18", {".nvmrc": "18\n"}, {".nvmrc": "22\n"}),
    ("Start with `yarn dev`.", PNPM | {"yarn.lock": ""}, {"yarn.lock": None}),
    ("Run `cargo xtask`.", {".cargo/config.toml": '[alias]\nxtask = "run"\n'}, {".cargo/config.toml": ""}),
]


@pytest.mark.parametrize(("text", "before", "after"), CHANGES)
def test_the_commit_that_changes_a_manifest_is_told_and_is_the_evidence(repo, found, text, before, after):
    repo.commit("2026-03-01", {"MEMORY.md": f"- {text}\n", "SOUL.md": "Be kind.\n", **before})
    assert not found("drift")
    repo.write(after)
    repo.git("add", "-A")
    assert [(f["rule"], f["new"]) for f in repo.json("check", "--staged")["findings"]] == [("drift", True)]
    commit = repo.commit("2026-03-02")
    (finding,) = found("drift")
    assert f"in {commit[:7]} on 2026-03-02" in finding.message
    repo.run("confirm", finding.id)
    assert not found("drift")


@pytest.mark.parametrize(
    ("text", "after"),
    [
        ("Stub with `mimic`.", {"a.js": "require('mimic')\n"}),
        ("Stub with `mimic`.", {"web/package.json": '{"dependencies": {"@mimic/core": "1"}}'}),
        ("Stub with fetch instead of `mimic`.", {}),
        ("Compare with Mimic (https://example.com).", {}),
        ("Stubs mimic the server.", {}),
    ],
)
def test_a_dropped_dependency_in_doubt(repo, found, text, after):
    repo.commit("2026-03-01", {"AGENTS.md": f"- {text}\n", **package(dependencies={"mimic": "2"})})
    repo.commit("2026-03-02", package() | after)
    assert not found("drift")


def test_a_target_that_may_have_moved_to_an_included_file(repo, found):
    repo.commit("2026-03-01", {"AGENTS.md": "- Run `make lint`.\n", **MAKEFILE})
    repo.commit("2026-03-02", {"Makefile": "-include ../shared.mk\n"})
    assert not found("drift")


def test_a_lost_script_is_not_another_runners_command(repo, found):
    repo.commit("2026-03-01", {"AGENTS.md": "- Run `cargo fmt`.\n", **package(scripts={"fmt": "x"})})
    repo.commit("2026-03-02", package())
    assert not found("drift")


def test_a_package_is_held_to_its_own_manifest(repo, found):
    files = {"api/AGENTS.md": "- Node 22\n", "api/.nvmrc": "20\n", "AGENTS.md": "- Node 22\n"}
    repo.commit("2026-03-01", files | NODE)
    assert [finding.path for finding in found("drift")] == ["api/AGENTS.md"]


def test_a_script_that_is_not_staged_yet_counts(repo, found):
    repo.commit("2026-03-01", {"AGENTS.md": "- Run `npm run verify`.\n", **SCRIPTS})
    repo.write(package(scripts={"verify": "x"}))
    assert not found("drift")


def test_old_drift_does_not_stop_a_strict_commit(repo):
    repo.commit(
        "2026-03-01", {"AGENTS.md": "- Run `npm run verify` on Node 18.\n", **SCRIPTS, ".nvmrc": "20"}
    )
    repo.write({"AGENTS.md": "- Always run `npm run verify` on Node 18.\n", ".nvmrc": "22"})
    repo.git("add", "-A")
    assert [f["new"] for f in repo.json("check", "--staged", "--strict")["findings"]] == [False, False]


@pytest.mark.parametrize(
    ("notation", "allowed", "refused"),
    [
        ("^18.2.0", [(18,), (18, 9)], [(18, 1), (19,)]),
        ("^0.4.1", [(0, 4)], [(0, 5)]),
        ("~1.2.3", [(1,), (1, 2, 9)], [(1, 3)]),
        ("18.x || >=22", [(18, 4), (24,)], [(20,)]),
        ("1.2 - 2.3", [(2, 3, 1)], [(1, 1), (2, 4)]),
        ("<4.0,>=3.11", [(3,), (3, 14)], [(3, 10), (4,)]),
        ("~=2.4", [(2, 9)], [(3,)]),
        ("==3.12.*", [(3, 12, 1)], [(3, 13)]),
        ("workspace:*", [], [(1,)]),
    ],
)
def test_ranges(notation, allowed, refused):
    assert [v for v in allowed + refused if any(one.holds(v) for one in ranges_in(notation))] == allowed


@pytest.mark.parametrize(
    ("text", "drifts"),
    [
        ("Run `pnpm e2e`.", True),
        ("Run `pnpm --filter site e2e`.", False),
        ("Run `npm run e2e -w site`.", False),
        ("Work in `apps/site`.\n\nRun `pnpm e2e`.", False),
        ("## Site\n\nRun `pnpm e2e`.", False),
    ],
)
def test_a_script_that_only_a_package_has(repo, found, text, drifts):
    site = {"apps/site/package.json": '{"scripts": {"e2e": "x"}}'}
    repo.commit("2026-03-01", {"AGENTS.md": f"{text}\n", **SCRIPTS, **site})
    assert len(found("drift")) == drifts


def test_a_comment_keeps_no_dependency_alive(repo, found):
    repo.commit("2026-03-01", {"AGENTS.md": "- Stub with `mimic`.\n", **package(dependencies={"mimic": "2"})})
    repo.commit("2026-03-02", package() | {"a.js": "// Stands in for mimic\n"})
    assert found("drift")
