"""Settings for every test: repeatable examples, and one thread for each numeric library."""

import os

from hypothesis import HealthCheck, settings

# Set before NumPy or torch load. Tests run side by side, and their threads would only fight for the cores.
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ.setdefault(variable, "1")

# The first example of a test may have to compile a game, so time limits would fail at random.
settings.register_profile(
    "repeatable", derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("repeatable")
