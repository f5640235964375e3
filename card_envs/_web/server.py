"""Starting the server: its folder, its token and its port."""

import errno
import re
import secrets
import socket
import threading
import webbrowser
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path

import platformdirs
import uvicorn

from card_envs._play.head_start import HeadStart
from card_envs._util.files import write_atomically
from card_envs._web.app import make_app
from card_envs._web.guard import Guard
from card_envs._web.lobby import Lobby
from card_envs._web.tables import Tables

LOOPBACK = "127.0.0.1"


def serve(port: int, record: Path | None, agents: Mapping[str, str], opens_browser: bool) -> None:
    folder = platformdirs.user_data_path("card-envs", appauthor=False)
    folder.mkdir(0o700, parents=True, exist_ok=True)
    with (
        closing(listen(port)) as listener,
        closing(HeadStart()) as head_start,
        closing(Tables(Lobby(record or folder / "record.jsonl", agents), head_start.begin)) as tables,
    ):
        token, port = lasting_token(folder / "token"), listener.getsockname()[1]
        address = f"http://{LOOPBACK}:{port}/?token={token}"
        print(f"{address}\nGames are kept in {tables.lobby.record}. Ctrl-C stops the server.", flush=True)
        if opens_browser:  # some browsers don't return until they are closed
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        new_server(tables, token, port).run([listener])


def new_server(tables: Tables, token: str, port: int) -> uvicorn.Server:
    app = Guard(make_app(tables), token, port)
    settings = uvicorn.Config(
        app, log_level="warning", lifespan="off", ws="none", proxy_headers=False, timeout_graceful_shutdown=1
    )
    return uvicorn.Server(settings)


def listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        cause = "is in use, perhaps by another `card-envs web`" if error.errno == errno.EADDRINUSE else "can't be used"
        raise ValueError(f"port {port} {cause}; choose another with --port N, or any free one with --port 0") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each answer's body waits 40 ms for an ACK
    return listener


def lasting_token(path: Path) -> str:
    if path.is_file() and re.fullmatch(rb"[\w-]{32,}", kept := path.read_bytes().strip()):
        return kept.decode()
    path.touch()
    path.chmod(0o600)  # which the new content inherits
    write_atomically(path, (token := secrets.token_urlsafe(24)).encode())
    return token
