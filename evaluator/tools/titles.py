"""What the figures of tool use are called on pages and in the terminal."""

_TITLES = {
    "em": "EM",
    "tcr": "TCR",
    "f1": "F1",
    "recall_anywhere": "recall, in any place",
    "target_recall": "recall of targets",
    "every_target": "every target found",
    "false_finds": "absent tools found",
}


def figure_title(name: str) -> str:
    plain = name.replace("sr@", "SR@").replace("_ordered", " of all ordered").replace("_", " ")
    return _TITLES.get(name, plain)
