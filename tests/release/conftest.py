from e2e.conftest import api, recording, town  # noqa: F401
