"""What memory says that the manifests do not bear out: commands, package managers, versions and packages."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import get_close_matches

from memgit import lexicon
from memgit.check.finding import Patch
from memgit.check.inspection import Inspection
from memgit.check.manifests import Manifest, ManifestChange, Name, Project, proof_of_value
from memgit.check.mentions import Mention, Mismatch, tells_of_work
from memgit.check.symbols import used_in_code
from memgit.judge.lines import CodeLine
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
_INSTALLS_PROJECT = regex(r"(?m) (?:install|i|ci|sync)(?: --\S+)* *(?:`|$|#|&)")
_SAME_IN_ALL = regex(r"(?m) (?:install *(?:`|$|#|&)|run |test\b|start\b)")
_MAX_LISTED = 30
_CLOSE_ENOUGH = 0.8


def wrong_commands(inspection: Inspection) -> Iterator[Mismatch]:
    """The scripts, targets and recipes that no manifest has, or that run only in another folder."""
    commands = (mention for mention in inspection.mentions if mention.reference.kind in _COMMANDS)
    for mention in commands:
        is_wanted = not _is_built_in(mention.reference) and mention.is_affirmed
        if is_wanted and (mismatch := _wrong_command(inspection, mention)):
            yield mismatch


def wrong_managers(inspection: Inspection) -> Iterator[Mismatch]:
    """The package managers other than the one that the project's lock file is for."""
    project = inspection.project
    for entry, markdown in inspection.project_entries:
        for reference in find_managers(markdown):
            group = next(group for group in MANAGERS if reference.name in group)
            folder = inspection.project_folder(entry)
            in_use = {m: found for m in group if (found := project.declaring((Target.MANAGER, m), folder))}
            is_aware = any(re.search(rf"(?i)\b{manager}\b", markdown) for manager in in_use)
            if len(in_use) == 1 and not is_aware:
                ((manager, (manifest, *_)),) = in_use.items()
                mention = Mention(entry, markdown, reference)
                if mismatch := _wrong_manager(inspection, mention, manager, manifest):
                    yield mismatch


def wrong_versions(inspection: Inspection) -> Iterator[Mismatch]:
    """The versions of runtimes and dependencies that no manifest of theirs agrees with."""
    project = inspection.project
    for entry, markdown in inspection.project_entries:
        for stated in find_versions(markdown):
            name = _declared_name(project, stated.reference)
            if name and (
                manifest := _disagreeing_manifest(project, stated, name, inspection.project_folder(entry))
            ):
                mention = Mention(entry, markdown, stated.reference)
                if mismatch := _wrong_version(inspection, mention, stated, name, manifest):
                    yield mismatch


def dropped_packages(inspection: Inspection) -> Iterator[Mismatch]:
    """The packages that the manifests have dropped, and that the code no longer mentions."""
    project = inspection.project
    dropped = _dropped(project) if inspection.project_entries else {}
    named = [
        (Mention(entry, markdown, reference), dropped[spelling])
        for entry, markdown in inspection.project_entries
        if dropped and may_name(markdown, dropped)
        for reference in find_packages(markdown)
        for spelling in spellings(reference.name) & dropped.keys()
    ]
    meant = [
        (mention, change) for mention, change in named if _means_the_package(inspection, mention, change)
    ]
    words = {word for _, change in meant for word in _names_in_code(change)}
    used = used_in_code(inspection.tree, words, in_comments=False)
    for mention, change in meant:
        if used.isdisjoint(_names_in_code(change)):
            message = f"`{change.name[1]}` is no dependency: {change.before.path} dropped it {change.when}."
            proof = project.proof_of_removal(change, message)
            yield Mismatch(mention, message, proof, gone=mention.reference.name, once_a_file=True)


def _wrong_command(inspection: Inspection, mention: Mention) -> Mismatch | None:
    command = mention.reference
    if _can_run(inspection, command):
        return _misplaced_script(inspection, mention)
    for change in inspection.project.changes.get((command.kind, command.name), []):
        if _runs_from(command, change.before) and inspection.concerns(change, mention.entry):
            return _removed_command(inspection, mention, change)
    return _unknown_command(inspection, mention)


def _can_run(inspection: Inspection, command: Reference) -> bool:
    """Whether some manifest defines the command, or it is a dependency's program or a crate's binary."""
    kind, name, project = command.kind, command.name, inspection.project
    if any(manifest.defines(kind, name) for manifest in project.manifests.values()):
        return True
    if kind is Target.SCRIPT and not command.via.startswith("npm") and project.packages_named(name):
        return True
    binaries = (f"bin/{name}.rs", f"bin/{name}")
    return command.via.startswith("cargo") and any(map(inspection.tree.ending_in, binaries))


def _removed_command(inspection: Inspection, mention: Mention, change: ManifestChange) -> Mismatch | None:
    """The mismatch for a command that `change` took out, with a patch if it seems to have been renamed."""
    project, (kind, name), (start, end, *_) = inspection.project, change.name, mention.reference
    if project.may_have_more(project.manifests.get(change.before.path, change.after)):
        return None
    added, gone = change.added_names, f"The {kind} `{name}` is gone: {change.before.path}"
    same_body = [new for new in added if change.value and change.after.declared[kind, new] == change.value]
    alike = same_body or get_close_matches(name, added, 1, _CLOSE_ENOUGH)
    if len(alike) == 1 and _can_run(inspection, mention.reference._replace(name=alike[0])):
        fate = f"renamed it to `{alike[0]}`" if same_body else f"lost it and gained `{alike[0]}`"
        message = f"{gone} {fate} {change.when}."
        is_sure = bool(same_body) and bool(re.fullmatch(r"[\w:./-]+", alike[0]))
        proof = project.proof_of_removal(change, message, alike[0])
        return Mismatch(mention, message, proof, Patch(start, end, alike[0], is_sure))
    message = f"{gone} lost it {change.when}."
    return Mismatch(mention, message, project.proof_of_removal(change, message), gone=name, once_a_file=True)


def _unknown_command(inspection: Inspection, mention: Mention) -> Mismatch | None:
    """The mismatch for a command that no manifest is known to have had, if its runner needs it defined."""
    project, (start, end, kind, name, via) = inspection.project, mention.reference
    file = _RUN_FROM.get(via.partition(" ")[0])
    above = project.above(inspection.project_folder(mention.entry))
    manifests = [m for m in above if file and re.fullmatch(file, posixpath.basename(m.path))]
    if not manifests or any(map(project.may_have_more, manifests)) or not _is_run_here(inspection, mention):
        return None
    known = manifests[0].names(kind)
    alike = get_close_matches(name, known, 1, _CLOSE_ENOUGH)
    if not known or not (alike or _must_be_defined(mention.reference)):
        return None
    path, hint = manifests[0].path, f" The closest is `{alike[0]}`." if alike else ""
    text = f"It has no {kind} `{name}`, only {shortened_list(known, _MAX_LISTED)}."
    proof = CodeLine.of(path, manifests[0].line_of(*alike or known[:1])[0], text, is_there=True)
    patch = Patch(start, end, alike[0], is_sure=False) if alike else None
    return Mismatch(mention, f"{path} has no {kind} `{name}`.{hint}", proof, patch)


def _misplaced_script(inspection: Inspection, mention: Mention) -> Mismatch | None:
    """The mismatch for a script that only one package has, if nothing around says to go there."""
    project, entry, (_, _, kind, name, via) = inspection.project, mention.entry, mention.reference
    if not re.fullmatch(rf"(?:{'|'.join(MANAGERS[0])})(?: run)?", via) or not _is_run_here(
        inspection, mention
    ):
        return None
    here = [m for m in project.above(inspection.project_folder(entry)) if m.path.endswith("package.json")]
    owners = [m for m in project.manifests.values() if m.defines(kind, name)]
    if not here or len(owners) != 1 or owners[0] in here or project.packages_named(name):
        return None
    if not here[0].names(kind) or inspection.scope_of(entry)[1]:
        return None
    if _points_to_folder(mention, inspection.memory.documents[entry.path].text, owners[0].folder):
        return None
    message = f"{here[0].path} has no script `{name}`. It runs only in `{owners[0].folder}`."
    proof = CodeLine.of(owners[0].path, owners[0].line_of(name)[0], message, is_there=True)
    return Mismatch(mention, message, proof, once_a_file=True)


def _wrong_manager(
    inspection: Inspection, mention: Mention, manager: str, manifest: Manifest
) -> Mismatch | None:
    """The mismatch for another manager than `manager`, if the project gave it up or the choice matters."""
    entry, markdown, (start, end, kind, name, subcommand) = mention
    changes = (c for c in inspection.project.changes.get((kind, name), []) if inspection.concerns(c, entry))
    change = next((c for c in changes if inspection.is_in_own_manifest(c, entry)), None)
    # Any of them runs a script, and a package's users install it with their own.
    is_binding = not subcommand or _INSTALLS_PROJECT.match(markdown, end)
    is_given_up = change and (not change.commit or inspection.memory.written(entry) <= change.day)
    if not (is_given_up or (is_binding and _is_run_here(inspection, mention))) or not mention.is_affirmed:
        return None
    since = f" It gave up {name} {change.when}." if change else ""
    message = f"The project uses {manager}, as {manifest.path} shows, and not {name}.{since}"
    fits = not subcommand or (manager in MANAGERS[0][:3] and _SAME_IN_ALL.match(markdown, end))
    patch = Patch(start, end, manager, is_sure=False) if fits else None
    proof = proof_of_value(manifest, "packageManager", manager, change)
    return Mismatch(mention, message, proof, patch, once_a_file=True)


def _is_run_here(inspection: Inspection, mention: Mention) -> bool:
    """Whether the command is to be run in this repository, and not in a sample or after a `cd` out of it."""
    folders = _ELSEWHERE.findall(mention.markdown[: mention.reference.start])
    is_elsewhere = any(not inspection.tree.ending_in(folder) for folder in folders[-1:])
    return not (is_elsewhere or mention.is_in_code_sample) and inspection.describes_code(mention.entry)


def _points_to_folder(command: Mention, text: str, folder: str) -> bool:
    """Whether the file's `text` sends its reader to a folder, or the entry is about that one."""
    name, entry = re.escape(posixpath.basename(folder)), command.entry
    changes_folder = rf"\bcd |{re.escape(command.reference.name)} -[-w]"
    names_folder = rf"\b(?:in|inside|from|within|under) [`*]*[\w./-]*\b{name}\b/?(?![\w/])"
    is_its_subject = re.search(rf"(?i)\b{name}\b(?!/\w)", " ".join((*entry.context, entry.text)))
    return bool(is_its_subject or re.search(f"(?i){changes_folder}|{names_folder}", text))


def _runs_from(command: Reference, manifest: Manifest) -> bool:
    """Whether the command's runner reads that manifest. `cargo fmt` is no script of package.json."""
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
    """Whether the command fails unless it is defined. Its name may be a program's, a file's or a stand-in."""
    _, _, kind, name, via = command
    runner, last = via.split()[0], via.split()[-1]
    if name.lower() in lexicon.STAND_IN_NAMES or re.search(r"[./]|^[A-Z_]+$|^(?:my|your|some)[-_]", name):
        return False
    if kind is not Target.SCRIPT or runner == "npm" or [last] in _CRATE or (runner, last) == ("pnpm", "run"):
        return True
    return runner in MANAGERS[0] and (":" in name or name.partition("-")[0] in lexicon.USUAL_SCRIPTS)


def _declared_name(project: Project, tool: Reference) -> Name | None:
    """The name under which a manifest would declare the tool. None if it is no runtime or dependency."""
    if tool.kind is Target.RUNTIME:
        return tool.kind, tool.name
    names = project.packages_named(tool.name) or project.packages_named(tool.name.split()[-1])
    return (tool.kind, names[0]) if names else None


def _disagreeing_manifest(
    project: Project, stated: StatedVersion, name: Name, folder: str
) -> Manifest | None:
    """The nearest manifest with another version, unless those of some folder agree with `stated`."""
    manifests = [m for m in project.declaring(name, folder) if ranges_in(m.declared[name])]
    by_folder: dict[str, list[VersionRange]] = defaultdict(list)
    for manifest in manifests:
        by_folder[manifest.folder] += ranges_in(manifest.declared[name])
    if any(_agrees(stated, ranges) for ranges in by_folder.values()):
        return None
    return next((m for m in manifests if not _agrees(stated, ranges_in(m.declared[name]))), None)


def _wrong_version(
    inspection: Inspection, mention: Mention, stated: StatedVersion, name: Name, manifest: Manifest
) -> Mismatch | None:
    """The mismatch for a version that `manifest` disagrees with, if the entry means this project's."""
    entry, markdown, (start, end, _, _, wording) = mention
    changes = (c for c in inspection.project.changes.get(name, []) if _agrees(stated, ranges_in(c.value)))
    change = next((c for c in changes if inspection.is_in_own_manifest(c, entry)), None)
    if not (inspection.describes_code(entry) or (change and inspection.concerns(change, entry))):
        return None
    if mention.is_in_code_sample or not mention.is_affirmed or tells_of_work(inspection.memory, entry):
        return None
    value, since = manifest.declared[name], f" It changed {change.when}." if change else ""
    said = one_line(re.sub(r"[*`|(]", " ", wording))
    message = f'"{said}" is not what {manifest.path} has for {name[1]}, which is `{value}`.{since}'
    least = ".".join(map(str, ranges_in(value)[0].least[: len(stated.version)]))
    # Where something else hangs on the old version, a new number alone would make the entry untrue.
    is_plain = stated.is_alone and not re.search(r"(?i)\b(?:while|because|as long as)\b", markdown)
    patch = Patch(start, end, least, is_sure=False) if least and is_plain else None
    return Mismatch(mention, message, proof_of_value(manifest, name[1], value, change), patch)


def _agrees(stated: StatedVersion, ranges: Sequence[VersionRange]) -> bool:
    """Whether the stated version fits a manifest's ranges.

    A minimum must itself be allowed. Any other must be a pin, a least version or, with no pin, allowed.
    """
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


def _dropped(project: Project) -> dict[str, ManifestChange]:
    """The change that dropped each package, by each of the package's spellings.

    One that is still there under its scope, as `kiln` is in `@kiln/core`, is not dropped.
    """
    changes = [latest for (kind, _), (latest, *_) in project.changes.items() if kind is Target.DEPENDENCY]
    if not changes or not all(manifest.is_readable for manifest in project.above("")):
        return {}
    scopes = {key for name in project.packages.values() for key in spellings(name.partition("/")[0])}
    present = scopes | project.packages.keys()
    dropped = (change for change in changes if present.isdisjoint(spellings(change.name[1])))
    return {spelling: change for change in dropped for spelling in spellings(change.name[1])}


def _means_the_package(inspection: Inspection, mention: Mention, change: ManifestChange) -> bool:
    """Whether the mention is of the package that `change` dropped, as something that the project uses."""
    entry, _, reference = mention
    if not reference.via and "/" in change.name[1]:
        return False  # In prose, the end of a module's path is a product.
    is_ours = inspection.concerns(change, entry) and inspection.is_in_own_manifest(change, entry)
    if not (is_ours and mention.is_affirmed):
        return False
    return not (tells_of_work(inspection.memory, entry) or inspection.tree.ending_in(reference.name))


def _names_in_code(change: ManifestChange) -> set[str]:
    """The words by which code would name the package."""
    name = change.name[1]
    return {name, name.replace("-", "_")}
