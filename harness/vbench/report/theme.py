"""The colours of pages and plots. Each becomes the CSS variable of its name."""

# Light, then dark. The light values are all different, which is how a plot's colours are recognised.
COLOURS = {
    "page": ("#f6f6f3", "#111317"),
    "card": ("#ffffff", "#1a1d23"),
    "ink": ("#1b1f27", "#e9ebef"),
    "muted": ("#5f6673", "#9ea6b4"),
    "rule": ("#e4e5e4", "#2e333c"),
    "good": ("#14753f", "#5cd08d"),
    "bad": ("#c02f2a", "#ff8a80"),
    "warn": ("#8f5c00", "#eab651"),
    "blue": ("#3470d6", "#6ba1f7"),
    "orange": ("#e0761b", "#f59e4f"),
    "teal": ("#129a8e", "#3ec9bb"),
    "purple": ("#8a5bd3", "#b392f0"),
    "pink": ("#d4508f", "#f088b9"),
    "olive": ("#84901c", "#b7c44a"),
    "brown": ("#946447", "#c79a7c"),
    "slate": ("#8e9bb0", "#717f96"),
    "gold": ("#e3b62f", "#e6c65c"),
    "grey": ("#c9ccd2", "#4a505b"),
}
_STACK_HUES = ("blue", "orange", "teal", "purple", "pink", "olive", "brown", "slate")


def colour(name: str) -> str:
    """For matplotlib. On a page it follows the theme."""
    return COLOURS[name][0]


def stack_hue(place: int) -> str:
    """The name of the colour of the stack at this place in the run."""
    return _STACK_HUES[place % len(_STACK_HUES)]
