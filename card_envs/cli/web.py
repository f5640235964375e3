"""`card-envs web`."""

from pathlib import Path
from typing import Annotated

import typer

from card_envs import checks

USUAL_PORT = 8527


def web(
    port: Annotated[int, typer.Option(metavar="N", help="On 127.0.0.1. 0 takes a free one.")] = USUAL_PORT,
    browser: Annotated[bool, typer.Option(help="Open the page in your browser.")] = True,
    record: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Where games are kept. Default: in your data folder.")
    ] = None,
    agent: Annotated[
        list[str] | None, typer.Option(metavar="NAME=SPEC", help="Offer your own agent by that name. May be repeated.")
    ] = None,
) -> None:
    """Play, review, drill and study in the browser."""
    from card_envs._web.server import serve

    agents: dict[str, str] = {}
    for pair in agent or []:
        name, equals, spec = (part.strip() for part in pair.partition("="))
        if not (equals and spec):
            raise ValueError(f"write an agent as NAME=SPEC, as in mine=policy.safetensors, not {checks.brief(pair)}")
        if agents.setdefault(name, spec) != spec:
            raise ValueError(f"two agents are called {checks.brief(name)}")
    serve(checks.whole("--port", port, 0, 65535), record, agents, browser)
