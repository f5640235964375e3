"""The routes. Each call of the page is `POST /api/NAME` with a function's arguments as JSON, and runs in a thread.

So a solve or a compilation holds up nothing else. The calls are private to the page, and may change.
"""

import asyncio
import functools
import inspect
import json
import logging
import mimetypes
import threading
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from card_envs._web.drills import Drills
from card_envs._web.limits import MAX_REQUEST, MAX_UPLOAD
from card_envs._web.reviews import Reviews
from card_envs._web.study import Study
from card_envs._web.tables import Tables
from card_envs.agents import is_agents_fault
from card_envs.engine import _cache as cache

STATIC = Path(__file__).with_name("static")


def make_app(tables: Tables) -> Starlette:
    mimetypes.add_type("text/javascript", ".js")  # the registry of Windows may say otherwise
    reviews = Reviews(tables.lobby.record)
    drills, study = Drills(reviews), Study()
    calls: dict[str, Callable[..., Any]] = {
        "lobby": tables.lobby.describe,
        "compiled": lambda: cache.misses,
        "games": tables.lobby.list_games,
        "table/new": tables.new,
        "table/show": tables.show,
        "table/move": tables.move,
        "table/next": tables.next,
        "table/again": tables.again,
        "table/hint": tables.hint,
        "table/leave": tables.leave,
        "review/played": reviews.played,
        "review/record": reviews.of_record,
        "review/show": reviews.show,
        "review/deal": reviews.deal,
        "review/cancel": reviews.cancel,
        "drill/new": drills.new,
        "drill/show": drills.show,
        "drill/answer": drills.answer,
        "study/spot": study.spot,
        "study/hand": study.hand,
    }

    async def upload(request: Request) -> Response:
        content = await _body(request, MAX_UPLOAD, f"a file may have at most {MAX_UPLOAD // 2**20} MB")
        return await _answer(functools.partial(reviews.of_file, content), request.query_params.get("settings", "{}"))

    async def call(function: Callable[..., Any], request: Request) -> Response:
        return await _answer(function, await _body(request, MAX_REQUEST, "the request is too large"))

    routes = [Route(f"/api/{name}", functools.partial(call, each), methods=["POST"]) for name, each in calls.items()]
    routes.append(Route("/api/review/file", upload, methods=["POST"]))
    return Starlette(routes=[*routes, Mount("/", StaticFiles(directory=STATIC, html=True))])


async def _body(request: Request, limit: int, refusal: str) -> bytes:
    content = bytearray()
    try:
        async for chunk in request.stream():
            content += chunk
            if len(content) > limit:
                raise HTTPException(413, refusal)
    except ClientDisconnect:
        raise HTTPException(400, "the request broke off") from None
    return bytes(content)


async def _answer(function: Callable[..., Any], arguments: str | bytes) -> Response:
    """An error is a plain sentence, with a status that tells whose fault it is."""
    try:
        bound = inspect.signature(function).bind(**json.loads(arguments))
    except (TypeError, ValueError, RecursionError) as error:
        raise HTTPException(400, f"the request isn't understood: {error}") from None
    try:
        result = await asyncio.wrap_future(_in_thread(functools.partial(function, **bound.arguments)))
    except asyncio.CancelledError:
        raise HTTPException(503, "the server is stopping") from None
    except HTTPException:
        raise
    except Exception as error:
        raise _refusal(error) from None
    return Response(json.dumps(result, default=lambda value: value.tolist()), media_type="application/json")


def _in_thread(function: Callable[[], Any]) -> Future[Any]:
    """A daemon, unlike those of the usual pools, so that Ctrl-C doesn't wait for a solve."""
    future: Future[Any] = Future()

    def run() -> None:
        try:
            future.set_result(function())
        except BaseException as error:
            future.set_exception(error)

    future.set_running_or_notify_cancel()
    threading.Thread(target=run, daemon=True).start()
    return future


def _refusal(error: Exception) -> HTTPException:
    if isinstance(error, ValueError) and not is_agents_fault(error):
        return HTTPException(400, str(error))
    if isinstance(error, OSError) and not is_agents_fault(error):
        return HTTPException(507, f"{error.filename}: {error.strerror}. Nothing is lost; mend that, and try again")
    logging.getLogger("uvicorn.error").error("A request failed", exc_info=error)
    who = "your agent" if is_agents_fault(error) else "card-envs"
    return HTTPException(500, f"{who} failed with {type(error).__name__}; the server's terminal has the details")
