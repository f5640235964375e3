"""Jobs on a Ray cluster, with the results that they would have here."""

import copy
import functools
import logging
import pickle
import socket
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from typing import Any, TypeVar
from urllib.parse import urlsplit

from card_envs import __version__, checks, games
from card_envs._util import extras
from card_envs.evaluation import _user_code as user_code
from card_envs.evaluation._local_ray import loopback_only

Job = TypeVar("Job")
Result = TypeVar("Result")
Where = bool | str | None
"""None or False for this process, True or "local" for a cluster on this machine, or a cluster's address."""

LOCAL = "local"
RETRIES = 5  # for each job, after losing the worker that ran it
QUEUED = 1024  # jobs on their way at once: more than a large cluster has cores, and a bound on memory
CONNECT_SECONDS = 10

_QUIET: dict[str, Any] = {"logging_level": logging.ERROR, "log_to_driver": False}


def results_of(
    function: Callable[[Job], Result], jobs: Iterable[Job], ray: Where, modules: Iterable[str]
) -> AbstractContextManager[Iterator[Result]]:
    """`map_jobs`, cleaned up at the end of the block. Left to the garbage collector, that could start Ray again."""
    return closing(map_jobs(function, jobs, ray, modules))


def map_jobs(
    function: Callable[[Job], Result], jobs: Iterable[Job], ray: Where, modules: Iterable[str]
) -> Generator[Result, None, None]:
    """Like `map`, on the cluster that `ray` names. A job whose worker is lost runs again, so it must be repeatable.

    The Python files of the working folder that have been imported go along, as do those beside any of `modules`
    or beside an outside game.
    """
    if ray is None or ray is False:
        yield from (function(job) for job in jobs)  # `map` would take a job's StopIteration for the end
        return
    outside = [entry for entry in games.GAMES if entry not in games.OWN_GAMES]
    modules = [*modules, *(entry.package for entry in outside)]
    with connected(ray) as library:
        try:
            rows, packed = map(library.cloudpickle.dumps, (outside, function))
        except (TypeError, pickle.PicklingError) as error:
            raise ValueError(f"can't send this to the cluster ({error}): name agents as module:name") from None
        shared = library.put((__version__, user_code.collect(modules), rows, packed))
        task = library.remote(num_cpus=1, max_retries=RETRIES)(_run)
        running: deque[Any] = deque()
        try:
            for job in jobs:
                running.append(task.remote(shared, library.cloudpickle.dumps(job)))
                if len(running) == QUEUED:
                    yield _next_result(library, running)
            while running:
                yield _next_result(library, running)
        finally:
            for abandoned in running:
                library.cancel(abandoned)


@contextmanager
def connected(address: bool | str) -> Iterator[Any]:
    """Yields the `ray` module, connected. A connection that is already open is used, and stays open."""
    address = LOCAL if address is True else checks.text("ray", address)
    with extras.needs("ray"):
        import ray

    if ray.is_initialized():
        yield ray
        return
    settings: dict[str, Any] = {}
    with ExitStack() as stack:
        if address == LOCAL:
            settings = stack.enter_context(loopback_only())
        else:
            _check_reachable(address)
        stack.callback(ray.shutdown)
        try:
            ray.init(address, **settings, **_QUIET)
        except (ConnectionError, RuntimeError) as error:
            raise ConnectionError(f"can't use Ray at {address}: {_first_line(error)}") from None
        yield ray


def _check_reachable(address: str) -> None:
    """Ray itself would retry for minutes, and fill the screen."""
    if address == "auto":
        return
    try:
        parts = urlsplit(address if "://" in address else f"//{address}")
        host, port = parts.hostname, parts.port
    except ValueError:
        host = port = None
    if not host or not port:
        raise ValueError(f"a Ray address is HOST:PORT, ray://HOST:PORT, auto or local, not {checks.brief(address)}")
    try:
        socket.create_connection((host, port), CONNECT_SECONDS).close()
    except OSError as error:
        raise ConnectionError(f"can't reach Ray at {address}: {error.strerror or error}") from None


def _next_result(ray: Any, running: deque[Any]) -> Any:
    try:
        result, caught = ray.get(running[0])
    except ray.exceptions.RayTaskError as error:
        if isinstance(error.cause, ValueError | OSError | extras.MissingExtraError):
            raise error.cause from error  # the same one line as without Ray
        if "No module named 'card_envs" in str(error):
            raise ConnectionError("a worker lacks card-envs: install it on every machine of the cluster") from error
        raise
    except ray.exceptions.RayError as error:
        raise ConnectionError(f"the cluster couldn't finish a job: {_first_line(error)}") from error
    running.popleft()
    for message, category in caught:
        warnings.warn(message, category, stacklevel=1)
    return copy.deepcopy(result)  # its arrays lie in Ray's shared memory, which is read-only


def _run(shared: tuple[str, dict[str, bytes], bytes, bytes], job: bytes) -> tuple[Any, list[tuple[str, type[Warning]]]]:
    """On a worker. The function and the job are unpickled only once the code that they need is in place."""
    version, sources, rows, packed = shared
    if version != __version__:
        raise ValueError(f"a worker has card-envs {__version__}, and this machine {version}: install the same on all")
    if user_code.install(sources):
        _unpacked.cache_clear()
    with warnings.catch_warnings(record=True) as caught:
        result = _unpacked(rows, packed)(pickle.loads(job))
    return result, [(str(warning.message), warning.category) for warning in caught]


@functools.lru_cache(maxsize=1)
def _unpacked(rows: bytes, packed: bytes) -> Any:
    for entry in pickle.loads(rows):  # games that a program registered, rather than installed
        games.add(entry)
    return pickle.loads(packed)


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]
