"""Asking a model through any command that reads the brief on stdin."""

import os
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from dataclasses import dataclass, field

from memgit.judge.models.model import LONGEST_ANSWER, TIMEOUT, ModelError

_LONGEST_COMPLAINT = 300
# The brief may hold injected instructions, and an agent that obeyed them must not be able to push.
_WITHHELD = ("GITHUB_TOKEN", "GH_TOKEN")


@dataclass(frozen=True)
class Command:
    line: str = field(repr=False)
    """Run by the shell, in the current directory. It is never shown, since it may hold a key."""
    timeout: float = TIMEOUT

    def __str__(self) -> str:
        return "the model command"

    def __call__(self, brief: str) -> str:
        # Files rather than pipes, so that a child that outlives the command cannot keep us waiting.
        with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
            process = subprocess.Popen(
                self.line,
                shell=True,
                env={name: value for name, value in os.environ.items() if name not in _WITHHELD},
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=errors,
                start_new_session=True,
            )
            status = self._finish(process, brief)
            output.seek(0)
            errors.seek(0)
            if status:
                last = errors.read(LONGEST_ANSWER).decode(errors="replace").strip().rpartition("\n")[2]
                raise ModelError(
                    f"its command exited with {status} ({last[:_LONGEST_COMPLAINT] or 'no message'}). "
                    "Try it by hand on the output of `memgit dream --brief`."
                )
            return output.read(LONGEST_ANSWER).decode(errors="replace")

    def _finish(self, process: subprocess.Popen[bytes], brief: str) -> int:
        try:
            process.communicate(brief.encode(errors="replace"), self.timeout)
        except subprocess.TimeoutExpired:
            raise ModelError(f"its command took over {self.timeout:g} s. Lower --brief-size.") from None
        finally:
            if process.poll() is None:
                _kill(process)
        return process.returncode


def _kill(process: subprocess.Popen[bytes]) -> None:
    """With whatever it started."""
    if sys.platform != "win32":
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()
