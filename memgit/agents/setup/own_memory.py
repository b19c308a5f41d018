"""Claude Code and Gemini CLI keep notes of their own, outside the repository. This moves them in, and back.

Claude Code has a setting for that folder. Gemini CLI has none, so its folder becomes a link.
"""

import itertools
import os
import re
import shutil
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from memgit.agents.setup import file_edits
from memgit.errors import InputError
from memgit.files import path_inside, read_if_present, write_atomically
from memgit.language.secrets import has_secret
from memgit.repo.repository import Repository
from memgit.sources.transcripts.locating import agent_home, claude_code_project
from memgit.sources.transcripts.records import object_at, settings_in, text_at

LOCAL_SETTINGS = ".claude/settings.local.json"
SETTING = "autoMemoryDirectory"

_IGNORE_FILE = ".gitignore"
_IGNORE_ALL = b"# These notes are private. To commit them, run `memgit init --own-memory`.\n*\n"
_EXCLUSION = f"\n# memgit: it holds a path of this machine\n**/{LOCAL_SETTINGS}\n"
_OWNER_FILE = ".project_root"
_BACKUP = ".before-memgit-"


@dataclass(frozen=True)
class OwnMemory:
    """The folder in which an agent keeps notes by itself."""

    agent: str
    workspace: Path
    folder: Path
    """Where the agent reads and writes its notes now."""
    place: str
    """Where they go in the workspace."""

    @property
    def target(self) -> Path:
        return self.workspace / self.place

    @property
    def is_inside(self) -> bool:
        return self.folder.resolve().is_relative_to(self.workspace)

    @property
    def is_kept_from_git(self) -> bool:
        return self.target.is_dir() and read_if_present(self.target / _IGNORE_FILE) == _IGNORE_ALL

    @property
    def can_move_unasked(self) -> bool:
        """Whether `init` links the folder without asking: only Gemini CLI's, and only while it is empty.

        Gemini CLI has no setting that the user could change instead.
        """
        is_installed = self.agent == "gemini" and agent_home(self.agent).is_dir()
        return is_installed and not (self.notes or self.folder.is_symlink() or self.target.exists())

    @property
    def notes(self) -> list[Path]:
        return _notes(self.folder)

    @property
    def backups(self) -> list[Path]:
        """The earlier states of the folder that memgit set aside."""
        return sorted(self.folder.parent.glob(f"memory{_BACKUP}*"))


def own_memory(workspace: Path, agent: str) -> OwnMemory | None:
    """Return where the agent keeps its own notes for `workspace`, or None if it keeps none."""
    if agent == "gemini":
        return OwnMemory(agent, workspace, _gemini_project(workspace) / "memory", ".gemini/memory")
    if agent != "claude-code":
        return None
    files = (
        workspace / LOCAL_SETTINGS,
        workspace / ".claude/settings.json",
        agent_home(agent) / "settings.json",
    )
    chosen = next(filter(None, (text_at(settings_in(file), SETTING) for file in files)), "")
    folder = Path(os.path.expanduser(chosen)) if chosen else claude_code_project(workspace) / "memory"
    return OwnMemory(agent, workspace, folder, ".claude/memory")


def move_into_repository(repository: Repository, own: OwnMemory, *, for_git: bool) -> None:
    """Copy the notes into the workspace, and have the agent use them there. The originals are kept.

    Unless `for_git`, git is told to ignore them.
    """
    if not own.is_inside:
        _check_movable(repository, own)
        own.target.mkdir(parents=True, exist_ok=True)
        if not for_git:
            write_atomically(own.target / _IGNORE_FILE, _IGNORE_ALL)
        for note in own.notes:
            write_atomically(own.target / note.relative_to(own.folder), note.read_bytes())
        if own.agent == "gemini":
            _link_gemini_folder(own)
        else:
            _set_claude_folder(repository, own)
    elif for_git and own.is_kept_from_git:
        (own.target / _IGNORE_FILE).unlink()


def move_back(repository: Repository, own: OwnMemory) -> None:
    """Have the agent use its usual folder again, with a copy of the notes. The workspace keeps them too."""
    if own.folder.resolve() != own.target.resolve():
        return
    if own.agent == "gemini":
        usual = own.folder
        usual.unlink()
    else:
        usual = claude_code_project(own.workspace) / "memory"
        settings = own.workspace / LOCAL_SETTINGS
        _edit_file(settings, lambda text: file_edits.without_member(text, [SETTING], str(own.target)))
        if not settings.exists():
            _edit_file(repository.common_dir / "info/exclude", lambda text: text.replace(_EXCLUSION, ""))
    if notes := _notes(own.target):
        _set_aside(usual)
        for note in notes:
            write_atomically(usual / note.relative_to(own.target), note.read_bytes())
    elif own.is_kept_from_git:
        shutil.rmtree(own.target)
    else:
        with suppress(OSError):
            own.target.rmdir()


def _notes(folder: Path) -> list[Path]:
    return sorted(file for file in folder.rglob("*") if file.is_file() and file != folder / _IGNORE_FILE)


def _check_movable(repository: Repository, own: OwnMemory) -> None:
    """Raise InputError if the move could lose a note, publish a secret or override a setting."""
    if repository.git_dir != repository.common_dir:
        raise InputError("This is a linked worktree, which may be deleted. Run it in the main one.")
    target = path_inside(repository.root, str(own.target))
    for note in own.notes:
        content, copy = note.read_bytes(), target / note.relative_to(own.folder)
        if has_secret(content.decode(errors="replace")):
            raise InputError(f"{note} holds a secret. Take it out, and run it again.")
        if read_if_present(copy) not in (None, content):
            raise InputError(f"{note} differs from {copy}. Merge it into that, delete it, and run it again.")
    if own.agent != "gemini":
        if repository.text("ls-files", "--", f":(literal){own.workspace / LOCAL_SETTINGS}"):
            raise InputError(f"git tracks {LOCAL_SETTINGS}, which would get this machine's path. Untrack it.")
        if own.folder != claude_code_project(own.workspace) / "memory":
            raise InputError(f"Your settings name {own.folder} as {SETTING}. Change that yourself.")


def _set_claude_folder(repository: Repository, own: OwnMemory) -> None:
    settings = own.workspace / LOCAL_SETTINGS
    if not repository.ignored([settings.relative_to(repository.root).as_posix()]):
        _edit_file(repository.common_dir / "info/exclude", lambda text: text + _EXCLUSION)
    _edit_file(settings, lambda text: file_edits.with_member(text, [SETTING], str(own.target)))


def _link_gemini_folder(own: OwnMemory) -> None:
    # Gemini CLI takes the folder that names the workspace as its owner, if it has none for it yet.
    if not (own.folder.parent / _OWNER_FILE).exists():
        write_atomically(own.folder.parent / _OWNER_FILE, os.fsencode(own.workspace))
    # The link is made first, since Windows may refuse it.
    draft = own.folder.with_name("memory.memgit-tmp")
    draft.unlink(missing_ok=True)
    draft.symlink_to(own.target, target_is_directory=True)
    _set_aside(own.folder)
    draft.rename(own.folder)


def _set_aside(folder: Path) -> None:
    """Rename `folder`, if it exists, to a free name beside it."""
    if os.path.lexists(folder):
        names = (folder.with_name(f"{folder.name}{_BACKUP}{n}") for n in itertools.count(1))
        folder.rename(next(name for name in names if not os.path.lexists(name)))


def _edit_file(file: Path, change: Callable[[str], str]) -> None:
    """Apply `change` to a file's text, and delete the file if nothing is left."""
    try:
        text = change((read_if_present(file) or b"").decode("utf-8-sig"))
    except (file_edits.UnmergeableError, UnicodeError) as error:
        raise InputError(f"Cannot edit {file}: {error}. Correct it, and run it again.") from None
    if text:
        write_atomically(file, text.encode())
    else:
        file.unlink(missing_ok=True)


def _gemini_project(workspace: Path) -> Path:
    """Return the folder that Gemini CLI has for the workspace, or the one that it would take."""
    home = agent_home("gemini")
    taken = object_at(settings_in(home / "projects.json"), "projects")
    if name := text_at(taken, str(workspace)):
        return home / "tmp" / name
    for owner in home.glob(f"tmp/*/{_OWNER_FILE}"):
        if owner.read_bytes().strip() == os.fsencode(workspace):
            return owner.parent
    slug = re.sub("[^a-z0-9]+", "-", workspace.name.lower()).strip("-") or "project"
    names = (f"{slug}-{n}" if n else slug for n in itertools.count())
    used = {*map(str, taken.values()), *(folder.name for folder in home.glob("*/*/"))}
    return home / "tmp" / next(name for name in names if name not in used)
