from e2e.conftest import api, recording, town

__all__ = ["api", "recording", "town"]
