"""Our server in a thread of this process, and a client for it."""

import http.client
import json
import threading
from contextlib import closing

from card_envs._web.lobby import Lobby
from card_envs._web.server import LOOPBACK, listen, new_server
from card_envs._web.tables import Tables

TOKEN = "t" * 32


class Refused(Exception):
    """Reads as "400: the cause"."""


class Site:
    def __init__(self, record):
        self.record, self.port, self.agents, self.answers = record, 0, {}, []
        self.start()

    def start(self):
        self.tables, listener = Tables(Lobby(self.record, self.agents)), listen(self.port)
        self.port = listener.getsockname()[1]
        self.address = f"http://{LOOPBACK}:{self.port}"
        self.server = new_server(self.tables, TOKEN, self.port)
        self.thread = threading.Thread(target=self.server.run, args=[[listener]], daemon=True)
        self.thread.start()

    def stop(self):
        while not self.server.started:
            self.thread.join(0.01)
        self.server.should_exit = True
        self.thread.join()
        self.tables.close()

    def restart(self, **agents):
        self.stop()
        self.agents = agents
        self.start()

    def request(self, path, body=None, **headers):
        """The response, with its `text`. A header of None is left out."""
        headers = {"Cookie": f"card-envs-{self.port}={TOKEN}", "Origin": self.address} | headers
        with closing(http.client.HTTPConnection(LOOPBACK, self.port)) as connection:
            sent = {name: value for name, value in headers.items() if value is not None}
            connection.request("GET" if body is None else "POST", path, body, sent)
            response = connection.getresponse()
            response.text = response.read().decode()
        self.answers.append(response.text)
        return response

    def call(self, name, content=None, /, **arguments):
        response = self.request(f"/api/{name}", json.dumps(arguments) if content is None else content)
        if response.status != 200:
            raise Refused(f"{response.status}: {response.text}")
        return json.loads(response.text)

    def new(self, game, *whos, seed=1, **options):
        """A player that isn't in lower case is a person's name."""
        seats = [{"who": who} if who.islower() else {"who": "human", "name": who} for who in whos]
        return self.call("table/new", game=game, seats=seats, seed=seed, options=options)

    def go(self, table, move=None):
        """Make a move, or go on from a stage that needs none."""
        where = {"key": table["key"], "moment": table["moment"]}
        return self.call("table/move", **where, move=move, sure=True) if move else self.call("table/next", **where)

    def until(self, table, *stages):
        """People stand, check and call."""
        while table["stage"] not in stages:
            controls = table["controls"]
            table = self.go(table, controls and ("stand" if "discard" in controls else "call"))
        return table

    def finished(self, review):
        while "progress" in (answer := self.call("review/show", **review)):
            pass
        return answer
