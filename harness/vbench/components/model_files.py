"""Finding a file in the folder that a `model` option names."""

from pathlib import Path


def model_file(model: str, name: str) -> Path:
    """`model` itself if it is a file, otherwise the one file called `name` at any depth below it."""
    path = Path(model)
    if path.is_file():
        return path
    if (path / name).is_file():
        return path / name
    found = sorted(path.rglob(name))
    if len(found) == 1:
        return found[0]
    if found:
        raise ValueError(f"{path} holds {len(found)} files called {name}. Name one of them as the model.")
    others = sorted(other.name for other in path.rglob(f"*{Path(name).suffix}"))
    hint = f"It has: {', '.join(others[:12])}." if others else "Check the model's name and its options."
    raise FileNotFoundError(f"{path} has no {name}. {hint}")
