from tests.console.conftest import in_a_scratch_folder  # noqa: F401
