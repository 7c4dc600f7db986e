from tests.support.display import display  # noqa: F401
