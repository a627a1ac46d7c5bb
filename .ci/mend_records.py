"""Take out of a copy of the game records what a fresh story, played without saves, can't do.

Both come from faults of the ink 1.2.1 runtime that the recording ran into:

- A saved state doesn't say which choices are fallbacks, so after loading they can be picked.
- ResetState keeps the origins that empty lists took on, so one walk can change the next.
"""

import gzip
import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

Record = dict[str, Any]


def drop_fallback_line(file: str, line: int) -> Callable[[Record], None]:
    def mend(record: Record) -> None:
        lines = record["reached_by_search"]["lines"]
        lines[file] = [other for other in lines.get(file, []) if other != line]

    return mend


def change_flag_first(record: Record) -> None:
    """The first fault needs a list that an earlier walk changed, by these two choices."""
    for fault in record["reached"]["faults"]:
        if fault["line"] == 92 and sum(isinstance(item, int) for item in fault["inputs"]) == 4:
            fault["inputs"][2:2] = [2, 0, {"shuffle": 0}]


MENDS = {
    "foamworld-adventure": drop_fallback_line("1_1.ink", 41),
    "ld41-emoji": drop_fallback_line("LD41 Emoji.ink", 383),
    "nageuse-ecarlate": change_flag_first,
}

for name, mend in MENDS.items():
    path = Path(sys.argv[1], name, "official.json.gz")
    record: Record = json.loads(gzip.decompress(path.read_bytes()))
    mend(record)
    path.write_bytes(gzip.compress(json.dumps(record).encode()))
