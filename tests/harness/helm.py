import subprocess

import yaml

from harness import TOP, require

CHART = TOP / "deploy/chart"


def helm(*arguments, kubeconfig="/dev/null", check=True):
    require("helm")
    command = ["helm", "--kubeconfig", kubeconfig, "--namespace=nodeledger", *arguments]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0 or not check, result.stderr
    return result


def sets(*values):
    return [f"--set={value}" for value in values]


def render(*flags, version="1.34.3"):
    """The chart's objects by (kind, name)."""
    text = helm("template", "nodeledger", CHART, "--kube-version", version, *flags).stdout
    return {(item["kind"], item["metadata"]["name"]): item for item in yaml.safe_load_all(text) if item}
