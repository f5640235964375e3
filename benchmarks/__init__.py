"""Us and the peers, measured side by side. Run `python -m benchmarks --help`."""

import os

for _variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ[_variable] = "1"  # everything is measured on one core, unless a row says otherwise
os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
