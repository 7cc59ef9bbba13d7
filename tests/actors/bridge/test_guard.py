import json
import socket
import stat
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest
from websockets.exceptions import InvalidStatus

from inkreel.actors.bridge.tokens import Tokens
from inkreel.eventlog.folders import Folders
from inkreel.eventlog.workspace import Workspace
from inkreel.schemas.errors import InkreelError
from tests.bridges import ALLOWED_ORIGIN, MARKUP, Web, picture
from tests.hosts import HANDLERS, until

NO_TOKEN = {"Authorization": None}


@pytest.mark.parametrize("route", ["/", "/main.js", "/api/tasks", "/api/nothing", "/metrics", "/protocol/../main.js"])
@pytest.mark.parametrize("authorization", [None, "Bearer ", "Bearer wrong", "Bearer é", "Bearer a.0.b", "Basic x"])
def test_nothing_is_served_without_the_token(web, route, authorization):
    assert web.request("GET", route, headers={"Authorization": authorization}).status in (401, 404)
    assert web.request("GET", "/api/tasks", headers=NO_TOKEN, token=web.token).status == 401


def test_the_protocol_module_can_be_imported_from_an_allowed_origin(web):
    answer = web.request("GET", "/protocol/index.js", headers=NO_TOKEN | {"Origin": ALLOWED_ORIGIN})
    assert (answer.status, answer.headers["access-control-allow-origin"]) == (200, ALLOWED_ORIGIN)
    assert "javascript" in answer.headers["content-type"]


def test_the_address_sets_a_cookie_that_only_the_page_can_use(web):
    assert web.request("GET", "/", headers=NO_TOKEN, token="wrong").status == 401
    answer = web.request("GET", "/", headers=NO_TOKEN, token=web.token)
    assert (answer.status, answer.headers["location"]) == (303, f"/?session={web.host.session}")
    assert "HttpOnly" in answer.headers["set-cookie"]
    cookie = NO_TOKEN | {"Cookie": answer.headers["set-cookie"].partition(";")[0]}
    assert web.request("GET", "/api/tasks", headers=cookie | {"Origin": web.url}).status == 200
    assert web.request("GET", "/api/tasks", headers=cookie | {"Origin": ALLOWED_ORIGIN}).status == 401
    assert web.request("GET", "/api/tasks", headers=cookie | {"Sec-Fetch-Site": "same-site"}).status == 401


def test_a_browser_holds_a_cookie_for_each_session_and_the_address_names_one(web):
    def sign_in(session):
        token = web.post("/api/tokens", {"session": session})["token"]
        answer = web.request("GET", "/", headers=NO_TOKEN, token=token, session=None)
        assert answer.headers["location"] == f"/?session={session}"
        return answer.headers["set-cookie"].partition(";")[0]

    cookies = NO_TOKEN | {"Cookie": f"{sign_in('ann')}; {sign_in('bob')}"}
    for session in ("ann", "bob"):
        assert web.ok("GET", "/api/session", headers=cookies, session=session)["session"] == session
    assert web.request("GET", "/api/session", headers=cookies, session="default").status == 401
    assert web.request("GET", "/main.js", headers=cookies, session=None).status == 200
    assert "session=" in web.request("GET", "/", headers=cookies, session=None).headers["location"]


@pytest.mark.parametrize("name", ["other.test", "localhost.other.test", "127.0.0.1.other.test:80", "[::1.test"])
def test_a_foreign_host_header_is_refused(web, name):
    assert web.request("GET", "/api/tasks", headers={"Host": name}).code == "bad_host"


@pytest.mark.parametrize("origin", ["http://other.test", "null", "http://127.0.0.1:1", ALLOWED_ORIGIN + "0"])
def test_a_foreign_origin_is_refused(web, origin):
    answer = web.request("POST", "/api/queue/pause", headers={"Origin": origin})
    assert (answer.code, answer.headers["access-control-allow-origin"]) == ("bad_origin", None)
    assert not web.client.queue_is_paused()
    with pytest.raises(InvalidStatus, match="403"):
        web.socket("/api/events", origin=origin)


def test_an_allowed_origin_passes_its_preflight_and_signs_a_socket_in_by_subprotocol(web):
    asking = {"Access-Control-Request-Method": "PATCH", "Access-Control-Request-Headers": "authorization,upload-offset"}
    answer = web.request("OPTIONS", "/api/uploads/x", headers=NO_TOKEN | asking | {"Origin": ALLOWED_ORIGIN})
    assert (answer.status, answer.headers["access-control-allow-credentials"]) == (200, None)
    with pytest.raises(InvalidStatus, match="401"):
        web.socket("/api/events", additional_headers={})
    offered = ["inkreel", f"bearer.{web.token}"]
    with web.socket("/api/events", additional_headers={}, origin=ALLOWED_ORIGIN, subprotocols=offered) as events:
        assert (events.subprotocol, json.loads(events.recv())[0]["kind"]) == ("inkreel", "hello")


def test_sessions_are_kept_apart(web):
    upload = web.upload(picture())
    task = web.run(upload=upload, settings={"format": "svg"})["id"]
    token = web.post("/api/tokens", {"session": "gäst " + web.host.session})["token"]

    def as_guest(method, route, body=None, **query):
        return web.request(method, route, body, {"Authorization": f"Bearer {token}"}, **{"session": None} | query)

    assert as_guest("GET", "/api/tasks").json()["tasks"] == []
    assert as_guest("GET", "/api/events", cursor=web.client.log.position() - 5).json()["events"] == []
    for tail in ("", "/file", "/reel", "/frames/0.svg", "/frames/0.png", "/picture.png", "/fidelity"):
        assert as_guest("GET", f"/api/tasks/{task}{tail}").code == "no_such_task"
    for action in ("restart", "move", "apply", "discard"):
        assert as_guest("POST", f"/api/tasks/{task}/{action}").code == "no_such_task"
    for order in ({"upload": upload}, {"input_of": task}, {"kind": "export", "after": task}):
        assert as_guest("POST", "/api/tasks", order).status == 404
    assert as_guest("POST", "/api/tasks", {"path": "x", "settings": {"session": web.host.session}}).status == 400
    assert as_guest("GET", "/api/tasks", session=web.host.session).status == 403
    for method, route in (("GET", "/metrics"), ("GET", "/api/status"), ("POST", "/api/tokens"), ("POST", "/api/clean")):
        assert as_guest(method, route).status == 403


def test_a_session_token_can_be_neither_altered_nor_used_late(tmp_path):
    tokens = Tokens(Workspace(tmp_path))
    one, other = tokens.for_session("one", 60), tokens.for_session("other")
    assert (tokens.access(one).session, tokens.access(other).session) == ("one", "other")
    assert tokens.access(".".join([other.split(".")[0], *one.split(".")[1:]])) is None
    assert tokens.access(tokens.for_session("one", -5)) is None


def test_files_outside_the_folders_are_out_of_reach(web, tmp_path):
    (tmp_path / "secret.png").write_bytes(picture())
    (web.folder / "link").symlink_to(tmp_path)
    outside = tmp_path / "outside.drawio"
    commit = web.client.edit_canvas(outside, [{"op": "add_node"}], create=True).commit
    written = web.client.trace(picture(), tmp_path / "out.svg")
    written.result()
    upload, inside, before = web.upload(picture()), web.folder / "in.drawio", sorted(tmp_path.iterdir())
    for folder in (tmp_path, web.folder / "link", f"../../{tmp_path.parent.name}/{tmp_path.name}"):
        secret, canvas, new = f"{folder}/secret.png", f"{folder}/outside.drawio", f"{folder}/new.svg"
        importing = [{"op": "import_media", "path": secret}]
        answers = [
            web.request("POST", "/api/tasks", {"path": secret}),
            web.request("POST", "/api/tasks", {"upload": upload, "output": new}),
            web.request("POST", "/api/tasks", {"upload": upload, "into": {"canvas": canvas}}),
            web.request("POST", "/api/tasks", {"kind": "unpack", "upload": upload, "output": folder}),
            web.request("POST", "/api/canvas/edit", {"path": inside, "operations": importing, "create": True}),
            web.request("POST", "/api/canvas/save-as", {"path": canvas, "to": inside}),
            *(web.request("GET", f"/api/canvas{tail}", path=canvas) for tail in ("", "/file", "/view", "/picture")),
            web.request("POST", f"/api/commits/{commit}/undo"),
            web.request("GET", f"/api/tasks/{written.id}/file"),
        ]
        assert [answer.code for answer in answers] == ["outside_folders"] * len(answers)
    assert web.request("POST", "/api/tasks", {"kind": "write", "args": {}}).status == 400
    assert sorted(tmp_path.iterdir()) == before


def test_a_folder_around_the_workspace_does_not_open_it(tmp_path):
    workspace = Workspace(tmp_path / "workspace")
    folders = Folders([tmp_path, workspace.root, workspace.canvases], workspace, "")
    assert folders.resolve(workspace.canvases / "a.drawio") == workspace.canvases / "a.drawio"
    for name in ("workspace/run/token", "a\0b"):
        with pytest.raises(InkreelError):
            folders.resolve(name)


def test_users_content_is_served_without_script_and_their_names_stay_text(web):
    task = web.run(upload=web.upload(picture(), f"{MARKUP}\r\nX-Evil: 1.png"), settings={"format": "html"})
    headers = web.request("GET", f"/api/tasks/{task['id']}/file").headers
    assert headers["content-security-policy"].startswith("sandbox; default-src 'none'")
    assert headers["content-disposition"].startswith("attachment; filename*=utf-8''%3Cimg")
    assert headers["x-evil"] is None


def _listening(pids):
    return [c.laddr for pid in pids for c in psutil.Process(pid).net_connections("inet") if c.status == "LISTEN"]


def test_only_ops_start_opens_a_port_and_the_token_stays_private(own_host):
    own_host.start(tracers=0)
    assert own_host.json("status")["bridge"] is None and _listening(own_host.pids()) == []
    scheduler, start = own_host.pids("scheduler"), ("start", "--detach", "--tracers", 0, "--handlers", HANDLERS)

    with socket.create_server(("127.0.0.1", 0)) as taken:
        refused = own_host.ops(*start, "--port", taken.getsockname()[1], code=1)
    assert "port_unavailable" in refused.stderr

    printed = own_host.ops(*start).stdout
    web, status = Web(own_host), own_host.ops("status", "--json").stdout
    assert printed.count("http://") == 1 and f"{web.url}/?token={web.token}" in printed
    assert own_host.pids("scheduler") == scheduler
    assert _listening(own_host.pids()) == [("127.0.0.1", urlsplit(web.url).port)]
    assert stat.S_IMODE(Path(json.loads(status)["bridge"]["token_file"]).stat().st_mode) == 0o600
    assert web.request("GET", "/", token=web.token).status == 303
    arguments = str([psutil.Process(pid).cmdline() for pid in own_host.pids()])
    assert web.token not in status + arguments + own_host.output() + str(web.get("/api/status"))

    upload = web.post("/api/uploads", {"size": 4})["id"]
    web.ok("PATCH", f"/api/uploads/{upload}", b"ab", {"Upload-Offset": "0"})
    killed = own_host.pids("bridge")
    own_host.kill("bridge")
    until(lambda: own_host.pids("bridge") not in ([], killed))
    assert own_host.client.status()["bridge"]["url"] == web.url
    assert web.get(f"/api/uploads/{upload}")["offset"] == 2
