"""The commands of the manual, so that tests run what readers copy."""

import re

from harness import TOP


def commands(page, heading):
    """The shell blocks between that heading and the next."""
    text = (TOP / "docs" / page).read_text()
    section = re.split(r"^#+ (?=[A-Z0-9])", re.split(rf"^#+ {re.escape(heading)}\n", text, flags=re.M)[1], flags=re.M)[0]
    return re.findall(r"^```sh\n(.*?)^```", section, re.M | re.S)
