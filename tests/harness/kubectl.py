"""Runs kubectl, with the binary under test as its plugin."""

import os
import subprocess

from harness import binary


def kubectl(api, *arguments, **options):
    """As that server's administrator. kubectl creates a cache in its home, so that is the server's folder."""
    path = f"{os.path.dirname(binary.BINARY)}:{os.environ['PATH']}"
    environment = binary.ENVIRONMENT | {"PATH": path, "HOME": str(api.folder), "KUBECONFIG": str(api.kubeconfig)}
    return subprocess.run(["kubectl", *arguments], env=environment, capture_output=True, text=True, timeout=120, **options)
