"""What the property-based tests share."""

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

WITH_FIXTURES = [HealthCheck.function_scoped_fixture, *settings.default.suppress_health_check]


def json_values(*keys):
    scalars = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8) | st.just(10**400)
    return st.recursive(
        scalars, lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.sampled_from(keys), inner), max_leaves=6
    )
