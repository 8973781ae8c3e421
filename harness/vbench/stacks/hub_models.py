"""Models on the Hugging Face hub. Once one is recorded here, using it needs no network."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

from vbench.errors import UserError, suggest
from vbench.stacks.cache import MIB, Say, cache_path, read_record, write_record
from vbench.stacks.catalog import LocalModel
from vbench.stacks.licences import licensed

_TIMEOUT_S = 30


@dataclass(frozen=True)
class _Listing:
    commit: str
    licence: str | None
    sizes: dict[str, int | None]


@dataclass(frozen=True)
class HubModel:
    name: str
    revision: str | None
    licence: str | None
    patterns: tuple[str, ...]
    # The patterns that an option filled in, such as a voice's file. One of them must match.
    chosen: tuple[str, ...] = ()

    @property
    def _record(self) -> Path:
        return cache_path("snapshots", self.name, self.revision, sorted(self.patterns))

    def cached(self) -> LocalModel | None:
        record = read_record(self._record)
        if not record:
            return None
        folder = Path(record["folder"])
        for name, size in record["sizes"].items():
            if not (folder / name).is_file() or (folder / name).stat().st_size != size:
                return None
        fact = licensed(self.name, record["commit"], self.licence or record["licence"])
        return LocalModel(folder, fact, sum(record["sizes"].values()))

    def download_mib(self) -> float | None:
        """Asks the hub, and raises if it would not serve the files."""
        sizes = _list_files(self).sizes.values()
        return None if None in sizes else sum(filter(None, sizes)) / MIB

    def fetch(self, say: Say) -> LocalModel:
        from huggingface_hub import snapshot_download

        listing, size = _list_files(self), self.download_mib()
        say(f"Downloading {self.name}" + (f" ({size:,.0f} MiB)" if size else ""))
        with _explained(self):
            folder = Path(
                snapshot_download(self.name, revision=listing.commit, allow_patterns=[*self.patterns])
            )
            sizes = {name: size or (folder / name).stat().st_size for name, size in listing.sizes.items()}
        record = {"folder": str(folder.absolute()), "commit": listing.commit, "licence": listing.licence}
        write_record(self._record, record | {"sizes": sizes})
        if local := self.cached():
            return local
        raise UserError(f"{self.name} is incomplete in {folder}. Delete {folder.parents[1]} and try again.")


@cache
def _list_files(model: HubModel) -> _Listing:
    from huggingface_hub import get_hf_file_metadata, hf_hub_url, model_info

    with _explained(model):
        info = model_info(model.name, revision=model.revision, files_metadata=True, timeout=_TIMEOUT_S)
    files = {file.rfilename: file.size for file in info.siblings or ()}
    for patterns in filter(None, (model.chosen, model.patterns)):
        sizes = {name: size for name, size in files.items() if any(fnmatchcase(name, p) for p in patterns)}
        if not sizes:
            names = {Path(name).name for name in files if Path(name).suffix == Path(patterns[0]).suffix}
            advice = suggest(Path(patterns[0]).name, names) if names else "Is it in this component's format?"
            raise UserError(f"{model.name} has no file like {' or '.join(patterns)}. {advice[:300]}")
    # A gated model lists its files to anyone, so ask for one of them too. Mirrors may list no sizes.
    with _explained(model):
        largest = max(sizes, key=lambda name: sizes[name] or 0)
        for name in [name for name, size in sizes.items() if size is None or name == largest]:
            url = hf_hub_url(model.name, name, revision=info.sha)
            sizes[name] = get_hf_file_metadata(url, timeout=_TIMEOUT_S).size
    tags = [tag.removeprefix("license:") for tag in info.tags or () if tag.startswith("license:")]
    return _Listing(info.sha or model.revision or "main", " AND ".join(tags) or None, sizes)


@contextmanager
def _explained(model: HubModel) -> Iterator[None]:
    from huggingface_hub import errors

    try:
        yield
    # The hub's client raises its HTTP library's errors as they are, and that library varies by version.
    except Exception as error:
        status = getattr(getattr(error, "response", None), "status_code", None)
        if isinstance(error, errors.GatedRepoError):
            reason = "it is gated. Accept its terms on its hub page, then set HF_TOKEN"
        elif isinstance(error, errors.RevisionNotFoundError):
            reason = f"it has no revision {model.revision!r}. Name another as {model.name}@REVISION"
        elif status in (401, 403, 404):
            reason = f"the hub answered {status}. Check the name, and set HF_TOKEN if it is private"
        else:
            # A URL may carry a password or a signature.
            detail = re.sub(r"https?://\S+", "the hub", str(error).strip().partition("\n")[0]).rstrip(".")
            reason = (
                f"{detail or type(error).__name__}. Check the network and free disk space, then try again"
            )
        raise UserError(f"{model.name} cannot be fetched: {reason}.") from error
