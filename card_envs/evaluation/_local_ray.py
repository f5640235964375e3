"""Keeping a local Ray cluster to this machine. That takes two of Ray's private names, so its version is bounded."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

VARIABLES = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on any system: use loopback, and don't look for a route to the internet
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ACCEL_ENV_VAR_OVERRIDE_ON_ZERO": "0",  # or some versions warn that this default will change
    "RAY_worker_niceness": "0",  # at Ray's 15, workers all but stand still on a busy machine
}
OBJECT_STORE_BYTES = 2**29  # Ray would otherwise claim 30% of the memory


@contextmanager
def loopback_only() -> Iterator[dict[str, Any]]:
    """Yields the arguments for `ray.init`. Should Ray rename either name, this fails before anything starts."""
    from ray._private import node, ray_constants

    names = ray_constants.ENABLE_RAY_CLUSTER, node.Node.start_api_server
    variables = {name: os.environ[name] for name in VARIABLES if name in os.environ}
    os.environ.update(VARIABLES)
    ray_constants.ENABLE_RAY_CLUSTER = False  # its variable was read when Ray was imported
    # With the dashboard and usage reports off, Ray still starts their process, which asks three clouds' metadata
    # services where it is. No setting stops that.
    node.Node.start_api_server = lambda *args, **kwargs: None  # type: ignore[method-assign]
    try:
        # Told of no accelerators, Ray doesn't ask a cloud's metadata service about them.
        accelerators = {"num_gpus": 0, "resources": {"TPU": 0}}
        yield {**accelerators, "object_store_memory": OBJECT_STORE_BYTES, "include_dashboard": False}
    finally:
        ray_constants.ENABLE_RAY_CLUSTER, node.Node.start_api_server = names  # type: ignore[method-assign]
        for name in VARIABLES:
            os.environ.pop(name, None)
        os.environ.update(variables)
