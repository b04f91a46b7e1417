from e2e.conftest import api, recording  # noqa: F401
