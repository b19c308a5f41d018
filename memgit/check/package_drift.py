"""Packages and runtimes in memory that the manifests do not bear out: wrong versions, dropped packages."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from memgit.check.finding import Patch
from memgit.check.inspection import Inspection
from memgit.check.manifests import Manifest, Name
from memgit.check.mentions import Mention, Mismatch, tells_of_work
from memgit.check.project import ManifestChange, Project, proof_of_value
from memgit.check.symbols import used_in_code
from memgit.language.references import Reference, Target
from memgit.language.tooling import (
    StatedVersion,
    VersionRange,
    find_packages,
    find_versions,
    may_name,
    ranges_in,
    spellings,
)
from memgit.messages import one_line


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
