"""GitHub on loopback: the documented REST calls that memgit makes, and git over HTTP, for one repository."""

import base64
import json
import os
import re
import subprocess
import threading
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

REPOSITORY = "acme/notes"
TOKEN = "token-for-the-stand-in"
ACTIONS = {"login": "github-actions[bot]", "type": "Bot"}
STALE_BOT = {"login": "stale[bot]", "type": "Bot"}
PERSON = {"login": "a-person", "type": "User"}
BODY_LIMIT = 65_536


@dataclass
class Answer:
    status: int
    content: object = field(default_factory=lambda: {"message": "Something went wrong"})
    headers: dict = field(default_factory=dict)


NOT_FOUND = Answer(404, {"message": "Not Found"})
NO_PERMISSION = Answer(403, {"message": "Resource not accessible by integration"})
MAY_NOT_OPEN = Answer(403, {"message": "GitHub Actions is not permitted to create or approve pull requests."})


def invalid(message):
    return Answer(422, {"message": "Validation Failed", "errors": [{"code": "custom", "message": message}]})


class StandIn:
    """Serves the bare repository at `origin`. Like an Enterprise Server, its API has a path."""

    def __init__(self, origin):
        self.origin = origin
        self.user = ACTIONS
        self.read_only = False
        self.reads_issues = True
        """False for a private repository whose token lacks `issues: read`."""
        self.largest_page = 100
        self.pulls, self.comments, self.closers, self.requests = [], [], {}, []
        self._interceptions, self._events = [], []
        self._lock = threading.RLock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.stand_in = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.api_url, self.clone_url = f"{self.url}/api/v3", f"{self.url}/{REPOSITORY}.git"
        self.environment = {
            "GITHUB_TOKEN": TOKEN,
            "GITHUB_REPOSITORY": REPOSITORY,
            "GITHUB_API_URL": self.api_url,
        }

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._server.shutdown()
        self._server.server_close()

    def intercept(self, request, react, times=1):
        """Answer the next requests that match with `react(serve)`; `serve()` does the real work."""
        self._interceptions += [(request, react)] * times

    def fail(self, request, answer, times=1):
        self.intercept(request, lambda serve: answer, times)

    def add_pull(self, head, *, base="main", title="A change", body="", user=PERSON, repository=REPOSITORY):
        number = len(self.pulls) + 1
        pull = {
            "number": number,
            "html_url": f"{self.url}/{REPOSITORY}/pull/{number}",
            "state": "open",
            "title": title,
            "body": body,
            "user": user,
            "head": {"ref": head, "sha": self.tip(head), "repo": {"full_name": repository}},
            "base": {"ref": base},
            "closed_at": None,
            "merged_at": None,
        }
        self.pulls.append(pull)
        return pull

    def close(self, pull, by=PERSON, merged=False):
        now = os.environ.get("MEMGIT_NOW", "2026-03-01T12:00:00Z")
        pull["head"]["sha"] = self.tip(pull["head"]["ref"]) or pull["head"]["sha"]
        pull.update(state="closed", closed_at=now, merged_at=now if merged else None)
        self.closers[pull["number"]] = by
        self._happen(pull, "closed")

    def delete_branch(self, branch):
        """A person deletes it, which closes its open pull request in their name."""
        self._git("branch", "-D", branch)
        self._close_orphans()
        for pull in self.pulls[-1:]:
            self._happen(pull, "head_ref_deleted")

    def _close_orphans(self):
        for pull in self.pulls:
            if pull["state"] == "open" and pull["head"]["sha"] and not self.tip(pull["head"]["ref"]):
                self.close(pull)
                self._events.append(self._events[-1] | {"event": "head_ref_deleted"})

    def _happen(self, pull, event):
        """Each act takes a minute."""
        at = datetime(2026, 1, 1) + timedelta(minutes=len(self._events))
        self._events.append({"issue": pull["number"], "event": event, "created_at": f"{at.isoformat()}Z"})

    def tip(self, branch):
        return self._git("for-each-ref", "--format=%(objectname)", f"refs/heads/{branch}") or None

    @property
    def writes(self):
        return [request for request in self.requests if not request.startswith("GET")]

    def answer(self, method, url, body):
        path = re.sub(rf"^/api/v3(/repos/{REPOSITORY}|/repositories/1|(?=/user$))", "", url.path)
        request, query = f"{method} {path}", dict(parse_qsl(url.query))
        with self._lock:
            self.requests.append(request)

        def serve():
            with self._lock:
                self._close_orphans()
                return self._route(request, query, body)

        return self.intercepted(request, serve)

    def intercepted(self, request, serve):
        with self._lock:
            reactions = [pair for pair in self._interceptions if re.fullmatch(pair[0], request)]
            if reactions:
                self._interceptions.remove(reactions[0])
        return reactions[0][1](serve) if reactions else serve()

    def _route(self, request, query, body):
        if self.read_only and not request.startswith("GET"):
            return NO_PERMISSION
        if not self.reads_issues and re.fullmatch(r"GET /issues/\d+(/events)?", request):
            return NO_PERMISSION
        if request.startswith("PATCH /git/refs/"):
            return self._move_ref(request.removeprefix("PATCH /git/"), **body)
        if len(body.get("body", "")) > BODY_LIMIT:
            return invalid("body is too long (maximum is 65536 characters)")
        routes = {
            r"GET /user": lambda: NO_PERMISSION if self.user["type"] == "Bot" else Answer(200, self.user),
            r"GET ": lambda: Answer(200, {"full_name": REPOSITORY}),
            r"POST /git/commits": lambda: self._create_commit(**body),
            r"GET /issues/(\d+)/events": lambda number: self._list_events(number, query),
            r"GET /pulls": lambda: self._list_pulls(query),
            r"POST /pulls": lambda: self._open_pull(**body),
            r"PATCH /pulls/(\d+)": lambda number: self._edit_pull(self.pulls[number - 1], body),
            r"GET /issues/(\d+)": lambda number: Answer(200, {"closed_by": self.closers.get(number)}),
            r"GET /issues/(\d+)/comments": lambda number: self._list_comments(number, query),
            r"POST /issues/(\d+)/comments": lambda number: self.add_comment(number, body["body"], self.user),
            r"PATCH /issues/comments/(\d+)": lambda number: self._edit_comment(number, body),
        }
        for pattern, route in routes.items():
            if found := re.fullmatch(pattern, request):
                return route(*map(int, found.groups()))
        return NOT_FOUND

    def _list_pulls(self, query):
        pulls = [
            pull for pull in reversed(self.pulls) if query.get("state", "open") in (pull["state"], "all")
        ]
        if ":" in query.get("head", ""):  # a bare branch name is ignored
            pulls = [pull for pull in pulls if _label(pull) == query["head"]]
        for pull in pulls:
            if pull["state"] == "open":
                pull["head"]["sha"] = self.tip(pull["head"]["ref"])
        return self._page("/pulls", pulls, query)

    def _open_pull(self, title, head, base, body=""):
        if not (self.tip(head) and self.tip(base)):
            return invalid("head or base is invalid")
        if any(pull["state"] == "open" and _label(pull) == f"acme:{head}" for pull in self.pulls):
            return invalid(f"A pull request already exists for acme:{head}.")
        if not self._git("rev-list", f"{base}..{head}"):
            return invalid(f"No commits between {base} and {head}")
        return Answer(201, self.add_pull(head, base=base, title=title, body=body, user=self.user))

    def _edit_pull(self, pull, fields):
        pull.update({name: fields[name] for name in ("title", "body") if name in fields})
        if fields.get("state") == "closed":
            self.close(pull, by=self.user)
        return Answer(200, pull)

    def _list_events(self, number, query):
        events = [event for event in self._events if event["issue"] == number]
        return self._page(f"/issues/{number}/events", events, query)

    def _create_commit(self, tree, parents, message):
        """GitHub commits and signs for a bot that names no author. The signature itself is left out."""
        is_signed = self.user["type"] == "Bot"
        names = {"AUTHOR": self.user["login"], "COMMITTER": "GitHub" if is_signed else self.user["login"]}
        identity = {f"GIT_{role}_NAME": name for role, name in names.items()}
        links = [flag for parent in parents for flag in ("-p", parent)]
        commit = self._git("commit-tree", tree, *links, "-m", message, env=os.environ | identity)
        return Answer(201, {"sha": commit, "verification": {"verified": is_signed}})

    def _move_ref(self, ref, sha, force=False):
        if not (force and self._git("for-each-ref", ref)):
            return Answer(422, {"message": "Reference does not exist, or the update is not a fast forward"})
        self._git("update-ref", ref, sha)
        return Answer(200, {"ref": ref, "object": {"sha": sha}})

    def add_comment(self, number, body, user):
        self.comments.append({"id": len(self.comments) + 1, "issue": number, "body": body, "user": user})
        return Answer(201, self.comments[-1])

    def _list_comments(self, number, query):
        comments = [comment for comment in self.comments if comment["issue"] == number]
        return self._page(f"/issues/{number}/comments", comments, query)

    def _edit_comment(self, number, fields):
        self.comments[number - 1].update(fields)
        return Answer(200, self.comments[number - 1])

    def _page(self, path, items, query):
        size, page = min(int(query.get("per_page", 30)), self.largest_page), int(query.get("page", 1))
        following = f"{self.api_url}/repositories/1{path}?{urlencode({**query, 'page': page + 1})}"
        headers = {"Link": f'<{following}>; rel="next"'} if page * size < len(items) else {}
        return Answer(200, items[(page - 1) * size : page * size], headers)

    def serve_git(self, method, url, headers, data):
        credentials = base64.b64encode(f"x-access-token:{TOKEN}".encode()).decode()
        given = [value.split()[-1] for value in headers.get_all("Authorization", [])]
        if len(given) > 1:
            return Answer(400, b"Duplicate header: Authorization")
        if given != [credentials]:
            return Answer(401, b"", {"WWW-Authenticate": 'Basic realm="GitHub"'})
        if self.read_only and "git-receive-pack" in url.geturl():
            return Answer(403, b"Write access to repository not granted.")
        variables = {
            "GIT_PROJECT_ROOT": str(self.origin),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": headers.get("Git-Protocol", ""),
            "HTTP_CONTENT_ENCODING": headers.get("Content-Encoding", ""),
            "CONTENT_TYPE": headers.get("Content-Type", ""),
            "PATH_INFO": url.path.removeprefix(f"/{REPOSITORY}.git"),
            "QUERY_STRING": url.query,
            "REMOTE_USER": "token",
            "REQUEST_METHOD": method,
        }
        done = subprocess.run(
            ["git", "http-backend"], input=data, capture_output=True, env=os.environ | variables
        )
        head, _, content = done.stdout.partition(b"\r\n\r\n")
        fields = dict(line.split(": ", 1) for line in head.decode().splitlines())
        return Answer(int(fields.pop("Status", "200")[:3]), content, fields)

    def _git(self, *args, env=None):
        return subprocess.check_output(["git", "--git-dir", self.origin, *args], text=True, env=env).strip()


def _label(pull):
    return f"{pull['head']['repo']['full_name'].split('/')[0]}:{pull['head']['ref']}"


class _Handler(BaseHTTPRequestHandler):
    def _handle(self):
        stand_in, url = self.server.stand_in, urlsplit(self.path)
        data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if url.path.startswith(f"/{REPOSITORY}.git/"):
            request = f"{self.command} {url.path.removeprefix(f'/{REPOSITORY}.git')}"
            answer = stand_in.intercepted(
                request, lambda: stand_in.serve_git(self.command, url, self.headers, data)
            )
        elif self.headers.get("Authorization") != f"Bearer {TOKEN}":
            answer = Answer(401, {"message": "Bad credentials"})
        else:
            answer = stand_in.answer(self.command, url, json.loads(data or "{}"))
        if answer is not None:  # None hangs up
            self._send(answer)

    def _send(self, answer):
        content = answer.content if isinstance(answer.content, bytes) else json.dumps(answer.content).encode()
        self.send_response(answer.status)
        for name, value in {**answer.headers, "Content-Length": len(content)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *arguments):
        """Requests are kept in `StandIn.requests` instead."""

    do_GET = do_POST = do_PATCH = _handle  # noqa: N815
