"""From settings to a saved policy. Run `python -m train --help`; docs/training.md lists the main files in order."""

import os

# The matrices are small. A second thread gains little, and loses a lot when the other core is busy.
for _variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ.setdefault(_variable, "1")
