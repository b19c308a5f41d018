"""Where an entry and the manifests disagree: on a command, a version, a dependency or the package manager."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from difflib import get_close_matches
from functools import cache, cached_property

from memgit.check.finding import Fault, Patch
from memgit.check.inspection import Inspection, Mention
from memgit.check.manifests import Manifest, Name
from memgit.check.mentions import tells_history, tells_of_work
from memgit.check.project import ManifestChange, is_part_of, lies_in
from memgit.check.symbols import used_in_code
from memgit.judge.lines import CodeLine
from memgit.language import lexicon
from memgit.language.references import Reference, Target
from memgit.language.tooling import (
    MANAGERS,
    StatedVersion,
    VersionRange,
    find_managers,
    find_packages,
    find_versions,
    may_name,
    ranges_in,
    spellings,
)
from memgit.lazy import regex
from memgit.memory.entry import Entry
from memgit.memory.memory import Memory
from memgit.messages import one_line, shortened_list

_COMMANDS = (Target.SCRIPT, Target.MAKE_TARGET, Target.RECIPE)
_RUN_FROM = {
    **dict.fromkeys(MANAGERS[0], r"package\.json"),
    **dict.fromkeys(("uv", "poetry", "pdm", "hatch"), r"pyproject\.toml"),
    "make": r"(?:GNU)?[Mm]akefile",
    "just": r"\.?[Jj]ustfile",
    "cargo": r"(?:Cargo|config)\.toml",
}
"""The runners whose commands must all be defined, each with the file that defines them."""
_CRATE = (["--bin"], ["-p"], ["--package"])
_ELSEWHERE = regex(r"(?:\bcd|-C|--prefix|--dir|--cwd) +([^\s`;&]+)")
_SAME_IN_ALL = regex(r"(?m) (?:install *(?:`|$|#|&)|run |test\b|start\b)")
_MOST_LISTED = 30
_LONGEST_LINE = 200
_CLOSE_ENOUGH = 0.8


class Mismatches:
    def __init__(self, inspection: Inspection) -> None:
        self._inspection, self._memory = inspection, inspection.memory
        self._project = inspection.project

    def commands(self) -> Iterator[Fault]:
        """Scripts, targets and recipes that no manifest has."""
        for pointer in self._inspection.pointers:
            kind, name = pointer.reference.kind, pointer.reference.name
            if kind not in _COMMANDS or _is_built_in(pointer.reference) or not _is_meant(pointer):
                continue
            if self._can_run(pointer.reference):
                yield from filter(None, [self._misplaced_script(pointer)])
                continue
            losses = self._project.withdrawals.get((kind, name), [])
            losses = [
                w for w in losses if _runs_from(pointer.reference, w.before) and self._concerns(w, pointer)
            ]
            fault = self._lost_command(pointer, losses[0]) if losses else self._unknown_command(pointer)
            yield from filter(None, [fault])

    def versions(self) -> Iterator[Fault]:
        """Versions of runtimes and dependencies that no manifest of theirs agrees with."""
        for entry, markdown in self._texts:
            for stated in find_versions(markdown):
                name = self._declared_as(stated.reference)
                pointer = Mention(entry, markdown, stated.reference)
                if name and (manifest := self._refuting(stated, name, self._inspection.home_of(entry))):
                    yield from filter(None, [self._wrong_version(pointer, stated, name, manifest)])

    def dependencies(self) -> Iterator[Fault]:
        """Packages that the manifests have dropped, and that the code no longer mentions."""
        dropped = self._dropped if self._texts else {}
        mentions = [
            (Mention(entry, markdown, reference), dropped[key])
            for entry, markdown in (self._texts if dropped else ())
            if may_name(markdown, dropped)
            for reference in find_packages(markdown)
            for key in spellings(reference.name) & dropped.keys()
        ]
        found = [(pointer, loss) for pointer, loss in mentions if self._means_the_package(pointer, loss)]
        words = {word for _, loss in found for word in _words_for(loss)}
        used = used_in_code(self._inspection.tree, words, in_comments=False)
        for pointer, loss in found:
            if used.isdisjoint(_words_for(loss)):
                message = f"`{loss.name[1]}` is no dependency: {loss.before.path} dropped it {loss.when}."
                yield from filter(None, [self._loss(pointer, loss, message, gone=pointer.reference.name)])

    def managers(self) -> Iterator[Fault]:
        """Package managers other than the one that the lock file is for."""
        for entry, markdown in self._texts:
            for reference in find_managers(markdown):
                group = next(group for group in MANAGERS if reference.name in group)
                home = self._inspection.home_of(entry)
                in_use = {
                    m: found for m in group if (found := self._project.declaring((Target.MANAGER, m), home))
                }
                is_aware = any(re.search(rf"(?i)\b{manager}\b", markdown) for manager in in_use)
                if len(in_use) == 1 and not is_aware:
                    ((manager, (manifest, *_)),) = in_use.items()
                    pointer = Mention(entry, markdown, reference)
                    yield from filter(None, [self._wrong_manager(pointer, manager, manifest)])

    def declarations(self) -> Iterator[tuple[Entry, CodeLine]]:
        """The manifests' lines on the commands and the versioned tools that entries name, right or wrong."""
        named = [(p.entry, p.reference.kind, p.reference.name) for p in self._inspection.pointers]
        for entry, markdown in self._texts:
            words = re.findall(r"@?[A-Za-z][\w./-]*\w", markdown) if re.search(r"\d", markdown) else ()
            named += ((entry, Target.RUNTIME, word.lower().removesuffix(".js")) for word in words)
            named += ((entry, Target.DEPENDENCY, name) for w in words for name in self._packages_named(w))
        declared = {
            name for m in self._project.manifests.values() for name, value in m.declared.items() if value
        }
        for entry, kind, name in dict.fromkeys(named):
            if (kind, name) in declared and self._inspection.describes_code(entry):
                for manifest in self._project.declaring((kind, name), self._inspection.home_of(entry))[:1]:
                    yield entry, _proof(manifest, name, manifest.declared[kind, name], None)

    def _can_run(self, command: Reference) -> bool:
        """Most runners also start a dependency's program, and make also builds a file."""
        kind, name, tree = command.kind, command.name, self._inspection.tree
        if any(manifest.defines(kind, name) for manifest in self._project.manifests.values()):
            return True
        if kind is Target.SCRIPT and not command.via.startswith("npm") and self._packages_named(name):
            return True
        return command.via.startswith("cargo") and any(
            tree.ending_in(f"bin/{name}{end}") for end in (".rs", "")
        )

    def _lost_command(self, pointer: Mention, loss: ManifestChange) -> Fault | None:
        (kind, name), (start, end, *_) = loss.name, pointer.reference
        if self._project.may_have_more(self._project.manifests.get(loss.before.path, loss.after)):
            return None
        heirs = [new for new in loss.newcomers if loss.value and loss.after.declared[kind, new] == loss.value]
        alike = heirs or get_close_matches(name, loss.newcomers, 1, _CLOSE_ENOUGH)
        if len(alike) == 1 and self._can_run(pointer.reference._replace(name=alike[0])):
            fate = f"renamed it to `{alike[0]}`" if heirs else f"lost it and gained `{alike[0]}`"
            message = f"The {kind} `{name}` is gone: {loss.before.path} {fate} {loss.when}."
            is_sure = bool(heirs) and bool(re.fullmatch(r"[\w:./-]+", alike[0]))
            return self._loss(pointer, loss, message, Patch(start, end, alike[0], is_sure))
        message = f"The {kind} `{name}` is gone: {loss.before.path} lost it {loss.when}."
        return self._loss(pointer, loss, message, gone=name)

    def _unknown_command(self, pointer: Mention) -> Fault | None:
        entry, _, (start, end, kind, name, via) = pointer
        file = _RUN_FROM.get(via.partition(" ")[0])
        above = self._project.above(self._inspection.home_of(entry))
        manifests = [m for m in above if file and re.fullmatch(file, posixpath.basename(m.path))]
        if (
            not manifests
            or any(map(self._project.may_have_more, manifests))
            or not self._is_run_here(pointer)
        ):
            return None
        known = manifests[0].names(kind)
        alike = get_close_matches(name, known, 1, _CLOSE_ENOUGH)
        if not known or not (alike or _must_be_defined(pointer.reference)):
            return None
        path, hint = manifests[0].path, f" The closest is `{alike[0]}`." if alike else ""
        text = f"It has no {kind} `{name}`, only {shortened_list(known, _MOST_LISTED)}."
        proof = CodeLine.of(path, manifests[0].line_of(*alike or known[:1])[0], text, is_there=True)
        patch = Patch(start, end, alike[0], is_sure=False) if alike else None
        return drifted(self._memory, pointer, f"{path} has no {kind} `{name}`.{hint}", proof, patch)

    def _misplaced_script(self, pointer: Mention) -> Fault | None:
        """A script that only a package has, where nothing around says to go there."""
        entry, _, (_, _, kind, name, via) = pointer
        if not re.fullmatch(rf"(?:{'|'.join(MANAGERS[0])})(?: run)?", via) or not self._is_run_here(pointer):
            return None
        home, document = self._inspection.home_of(entry), self._memory.documents[entry.path]
        here = [m for m in self._project.above(home) if m.path.endswith("package.json")]
        owners = [m for m in self._project.manifests.values() if m.defines(kind, name)]
        if not here or len(owners) != 1 or owners[0] in here or self._packages_named(name):
            return None
        if not here[0].names(kind) or self._inspection.scope_of(entry)[1]:
            return None
        if _shows_the_way(pointer, document.text, owners[0].folder):
            return None
        message = f"{here[0].path} has no script `{name}`. It runs only in `{owners[0].folder}`."
        proof = CodeLine.of(owners[0].path, owners[0].line_of(name)[0], message, is_there=True)
        return drifted(self._memory, pointer, message, proof, once_a_file=True)

    def _means_the_package(self, pointer: Mention, loss: ManifestChange) -> bool:
        entry, _, reference = pointer
        if not reference.via and "/" in loss.name[1]:
            return False  # In prose, the end of a module's path is a product.
        if not (self._concerns(loss, pointer) and self._is_own(loss, entry) and _is_meant(pointer)):
            return False
        return not (tells_of_work(self._memory, entry) or self._inspection.tree.ending_in(reference.name))

    def _is_run_here(self, pointer: Mention) -> bool:
        folders = _ELSEWHERE.findall(pointer.markdown[: pointer.reference.start])
        is_elsewhere = any(not self._inspection.tree.ending_in(folder) for folder in folders[-1:])
        return not (is_elsewhere or pointer.is_in_program) and self._inspection.describes_code(pointer.entry)

    def _refuting(self, stated: StatedVersion, name: Name, home: str) -> Manifest | None:
        """The nearest manifest with another version, unless those of some folder agree with `stated`."""
        manifests = [m for m in self._project.declaring(name, home) if ranges_in(m.declared[name])]
        by_folder: dict[str, list[VersionRange]] = defaultdict(list)
        for manifest in manifests:
            by_folder[manifest.folder] += ranges_in(manifest.declared[name])
        if any(_agrees(stated, ranges) for ranges in by_folder.values()):
            return None
        return next((m for m in manifests if not _agrees(stated, ranges_in(m.declared[name]))), None)

    def _wrong_version(
        self, pointer: Mention, stated: StatedVersion, name: Name, manifest: Manifest
    ) -> Fault | None:
        entry, _, (start, end, _, _, wording) = pointer
        changes = self._project.withdrawals.get(name, [])
        loss = next(
            (w for w in changes if _agrees(stated, ranges_in(w.value)) and self._is_own(w, entry)), None
        )
        is_ours = self._inspection.describes_code(entry) or (loss and self._concerns(loss, pointer))
        if (
            not is_ours
            or pointer.is_in_program
            or not _is_meant(pointer)
            or tells_of_work(self._memory, entry)
        ):
            return None
        value, since = manifest.declared[name], f" It changed {loss.when}." if loss else ""
        said = one_line(re.sub(r"[*`|(]", " ", wording))
        message = f'"{said}" is not what {manifest.path} has for {name[1]}, which is `{value}`.{since}'
        least = ".".join(map(str, ranges_in(value)[0].least[: len(stated.version)]))
        # Where something else hangs on the old version, a new number alone would make the entry untrue.
        is_plain = stated.is_alone and not re.search(
            r"(?i)\b(?:while|because|as long as)\b", pointer.markdown
        )
        patch = Patch(start, end, least, is_sure=False) if least and is_plain else None
        return drifted(self._memory, pointer, message, _proof(manifest, name[1], value, loss), patch)

    def _wrong_manager(self, pointer: Mention, manager: str, manifest: Manifest) -> Fault | None:
        entry, markdown, (start, end, kind, name, subcommand) = pointer
        losses = self._project.withdrawals.get((kind, name), [])
        loss = next((w for w in losses if self._concerns(w, pointer) and self._is_own(w, entry)), None)
        # Any of them runs a script, and a package's users install it with their own.
        is_binding = not subcommand or re.match(
            r"(?m) (?:install|i|ci|sync)(?: --\S+)* *(?:`|$|#|&)", markdown[end:]
        )
        is_outlived = loss and (not loss.commit or self._memory.written(entry) <= loss.day)
        if not (is_outlived or (is_binding and self._is_run_here(pointer))) or not _is_meant(pointer):
            return None
        since = f" It gave up {name} {loss.when}." if loss else ""
        message = f"The project uses {manager}, as {manifest.path} shows, and not {name}.{since}"
        fits = not subcommand or (manager in MANAGERS[0][:3] and _SAME_IN_ALL.match(markdown, end))
        patch = Patch(start, end, manager, is_sure=False) if fits else None
        proof = _proof(manifest, "packageManager", manager, loss)
        return drifted(self._memory, pointer, message, proof, patch, once_a_file=True)

    def _loss(
        self, pointer: Mention, loss: ManifestChange, message: str, patch: Patch | None = None, gone: str = ""
    ) -> Fault | None:
        gained = (
            f" The same change added {shortened_list(loss.newcomers)}." if gone and loss.newcomers else ""
        )
        now = self._project.manifests.get(loss.before.path)
        line = now.line_of(*[patch.text] if patch else loss.newcomers[:1])[0] if now else 1
        proof = CodeLine.of(
            loss.before.path, line, message + gained, loss.day, loss.commit, is_there=bool(now)
        )
        return drifted(self._memory, pointer, message, proof, patch, gone=gone, once_a_file=not patch)

    def _concerns(self, loss: ManifestChange, pointer: Mention) -> bool:
        """An entry that was written after the loss may mean another project's."""
        is_earlier = not loss.commit or self._memory.written(pointer.entry) <= loss.day
        return is_earlier or (
            self._inspection.describes_code(pointer.entry) and self._is_own(loss, pointer.entry)
        )

    def _is_own(self, loss: ManifestChange, entry: Entry) -> bool:
        """Whether the manifest is that of the project which the entry is about."""
        home = self._inspection.home_of(entry)
        is_a_part = self._inspection.describes_code(entry) and is_part_of(loss.before, home)
        return lies_in(home, loss.before.folder) or (
            is_a_part and loss.before.path in self._project.manifests
        )

    def _declared_as(self, tool: Reference) -> Name | None:
        if tool.kind is Target.RUNTIME:
            return tool.kind, tool.name
        names = self._packages_named(tool.name) or self._packages_named(tool.name.split()[-1])
        return (tool.kind, names[0]) if names else None

    def _packages_named(self, name: str) -> list[str]:
        return sorted(self._packages[key] for key in spellings(name) & self._packages.keys())

    @cached_property
    def _packages(self) -> dict[str, str]:
        """Today's dependencies, by each spelling."""
        names = {name for m in self._project.manifests.values() for name in m.names(Target.DEPENDENCY)}
        return {key: name for name in sorted(names) for key in spellings(name)}

    @cached_property
    def _dropped(self) -> dict[str, ManifestChange]:
        """By each spelling. A package may live on under its scope, as `kiln` does in `@kiln/core`."""
        withdrawals = self._project.withdrawals.items()
        losses = [latest for (kind, _), (latest, *_) in withdrawals if kind is Target.DEPENDENCY]
        if not losses or not all(manifest.is_readable for manifest in self._project.above("")):
            return {}
        scopes = {key for name in self._packages.values() for key in spellings(name.partition("/")[0])}
        alive = scopes | self._packages.keys()
        return {k: w for w in losses for k in spellings(w.name[1]) if alive.isdisjoint(spellings(w.name[1]))}

    @cached_property
    def _texts(self) -> list[tuple[Entry, str]]:
        """The entries that may speak of the project, as written."""
        inspection = self._inspection
        is_changing = any(self._project.uncommitted_withdrawals())
        is_governed = cache(lambda home: (not inspection.focus or is_changing) and self._project.above(home))
        one_of_each = {entry.path: entry for entry in inspection.entries}
        paths = {
            path
            for path, entry in one_of_each.items()
            if inspection.describes_code(entry) or is_governed(inspection.home_of(entry))
        }
        return [(entry, self._memory.markdown(entry)) for entry in inspection.entries if entry.path in paths]


def drifted(
    memory: Memory,
    pointer: Mention,
    message: str,
    proof: CodeLine,
    patch: Patch | None = None,
    *,
    gone: str = "",
    once_a_file: bool = False,
) -> Fault | None:
    """A fault of `drift`, unless the owner has vouched for the entry since, or it tells of the past."""
    entry, (_, _, kind, name, _) = pointer.entry, pointer.reference
    confirmed = memory.record(entry.id).confirmed
    if confirmed and confirmed >= proof.day:
        return None
    if proof.day > date.min and tells_history(memory, pointer, proof.path, proof.day):
        return None
    mend = "`memgit check --fix` follows the rename" if patch and patch.is_sure else "Update the entry"
    remedy = f"{mend}. If it still holds as it is: `memgit confirm {entry.id}`."
    fault = Fault(entry.path, pointer.line, message, remedy, (kind, name.lower()), entry)
    return replace(fault, once_a_file=once_a_file, patch=patch, proof=proof, gone=gone)


def _is_meant(pointer: Mention) -> bool:
    return not (pointer.is_excused or pointer.is_warned_against)


def _shows_the_way(command: Mention, text: str, folder: str) -> bool:
    """Whether the file's `text` sends its reader to a folder, or the entry is about that one."""
    name, entry = re.escape(posixpath.basename(folder)), command.entry
    changes_folder = rf"\bcd |{re.escape(command.reference.name)} -[-w]"
    names_folder = rf"\b(?:in|inside|from|within|under) [`*]*[\w./-]*\b{name}\b/?(?![\w/])"
    is_its_subject = re.search(rf"(?i)\b{name}\b(?!/\w)", " ".join((*entry.context, entry.text)))
    return bool(is_its_subject or re.search(f"(?i){changes_folder}|{names_folder}", text))


def _runs_from(command: Reference, manifest: Manifest) -> bool:
    """`cargo fmt` has nothing to do with a script `fmt` of package.json."""
    file = _RUN_FROM.get(command.via.partition(" ")[0]) if command.kind is Target.SCRIPT else None
    return not file or bool(re.fullmatch(file, posixpath.basename(manifest.path)))


def _is_built_in(command: Reference) -> bool:
    """Whether the runner has that command itself, as it has `pnpm install` and `bun test`."""
    runner, *words = command.via.split() or [""]
    if "run" in words or runner not in ("pnpm", "yarn", "bun", "composer", "cargo") or words[-1:] in _CRATE:
        return False
    is_buns = runner in ("bun", "cargo") and command.name in ("test", "build")
    return is_buns or command.name in lexicon.BUILT_IN_COMMANDS


def _must_be_defined(command: Reference) -> bool:
    """False where the name may be a program's or a file's, or stands for any."""
    _, _, kind, name, via = command
    runner, last = via.split()[0], via.split()[-1]
    if name.lower() in lexicon.STAND_IN_NAMES or re.search(r"[./]|^[A-Z_]+$|^(?:my|your|some)[-_]", name):
        return False
    if kind is not Target.SCRIPT or runner == "npm" or [last] in _CRATE or (runner, last) == ("pnpm", "run"):
        return True
    return runner in MANAGERS[0] and (":" in name or name.partition("-")[0] in lexicon.USUAL_SCRIPTS)


def _agrees(stated: StatedVersion, ranges: Sequence[VersionRange]) -> bool:
    """A minimum must itself be allowed. Any other must be a pin, a least version or, with no pin, allowed."""
    version, pins = stated.version, [one for one in ranges if one.is_pinned]
    spans = [one for one in ranges if not one.is_pinned]
    if stated.is_minimum:
        floors = [one for one in spans if not one.most or stated.reference.kind is Target.RUNTIME]
        if floors:
            return any(one.holds(version) for one in floors)
        return any(one.holds(version) or one.least >= version for one in ranges)
    is_the_least = any(one.least[: len(version)] == version for one in spans)
    pins_rule = pins and stated.reference.kind is Target.RUNTIME
    return is_the_least or any(one.holds(version) for one in (pins if pins_rule else ranges))


def _words_for(loss: ManifestChange) -> set[str]:
    """How code would name the package."""
    name = loss.name[1]
    return {name, name.replace("-", "_")}


def _proof(manifest: Manifest, name: str, value: str, loss: ManifestChange | None) -> CodeLine:
    """The manifest's line, unless that would not show both the name and its value."""
    line, text = manifest.line_of(name, value.lstrip("^>="))
    if name.lower() not in text.lower() or value.lstrip("^>=") not in text or len(text) > _LONGEST_LINE:
        text = one_line(f"{name}: {value}", _LONGEST_LINE)
    day, commit = (loss.day, loss.commit) if loss else (date.min, None)
    return CodeLine.of(manifest.path, line, text, day, commit, is_there=True)
