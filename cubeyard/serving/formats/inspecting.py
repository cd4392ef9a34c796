"""Finds the model in a file or a folder."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path, PurePosixPath

from cubeyard.serving.formats import described
from cubeyard.serving.formats.files import damaged, read_file
from cubeyard.serving.formats.found import Found, ModelError
from cubeyard.serving.formats.saved_model import GRAPH_FILE, read_saved_model
from cubeyard.serving.formats.wire import DamageError
from cubeyard.serving.signatures import Framework

_DEEPEST = 3
_MOST_LOOKED_AT = 50
"""Files in a folder, and folders in a folder."""
_PREFERRED: tuple[Framework, ...] = (
    *("onnx", "torch-export", "torchscript", "xgboost"),
    *("tensorflow", "transformers", "scikit-learn"),
)
_NOTHING = (
    "No model was found in it: neither ONNX, TorchScript, an exported PyTorch program, a SavedModel, scikit-learn, "
    "XGBoost nor Transformers."
)
_CHOOSE = f'To choose, add {described.DESCRIPTION} with {{"entry": "NAME"}}.'


def inspect(path: Path) -> Found:
    """Raises ModelError only if the path cannot be read. Of the framework `other`, the remarks say why it is."""
    try:
        if path.is_dir():
            return _in_folder(path, _DEEPEST) or Found("other", ".", remarks=(_NOTHING,))
        if path.is_file():
            return read_file(path) or Found("other", path.name, remarks=(_NOTHING,))
    except OSError as error:
        raise ModelError(f"{error.filename or path} cannot be read: {error.strerror}.") from None
    raise ModelError(f"There is no file or folder {path}.")


def _in_folder(folder: Path, depth: int) -> Found | None:
    if not (folder / described.DESCRIPTION).is_file():
        return _by_layout(folder) or _among_contents(folder, depth)
    try:
        description = described.read_object(folder / described.DESCRIPTION)
        if (entry := described.declared_entry(folder, description)) is None:
            found = _by_layout(folder) or _among_contents(folder, depth)
        else:
            found = _at(folder, entry)
        return described.as_described(found or Found("other", ".", remarks=(_NOTHING,)), description)
    except DamageError as error:  # to go on without it might serve another file than was meant
        return Found("other", ".", remarks=(f"{described.DESCRIPTION} cannot be used: {error}.",))


def _at(folder: Path, entry: Path) -> Found:
    name = entry.relative_to(folder).as_posix()
    found = _by_layout(entry) if entry.is_dir() else read_file(entry) if entry.is_file() else None
    return replace(found or Found("other", name, remarks=(_NOTHING,)), entry=name)


def _by_layout(folder: Path) -> Found | None:
    if (folder / GRAPH_FILE).is_file():
        return _or_damaged(read_saved_model, folder, "tensorflow", GRAPH_FILE)
    if described.is_trained_folder(folder):
        return _or_damaged(described.read_trained_folder, folder, "scikit-learn", "model.json")
    config = described.ADAPTER_FILE if (folder / described.ADAPTER_FILE).is_file() else "config.json"
    return _or_damaged(described.read_hugging_face, folder, "transformers", config)


def _or_damaged(read: Callable[[Path], Found | None], folder: Path, framework: Framework, name: str) -> Found | None:
    try:
        return read(folder)
    except DamageError as error:
        return Found(framework, ".", remarks=(damaged(name, error),))


def _among_contents(folder: Path, depth: int) -> Found | None:
    visible = (each for each in folder.iterdir() if not each.name.startswith((".", "__")))
    contents = sorted(visible, key=lambda each: (not _is_called_model(each.name), each.name))
    files = [each for each in contents if each.is_file()]
    found = [one for one in map(read_file, _likeliest(files)) if one]
    if depth and all(one.framework == "other" for one in found):
        folders = [each for each in contents if each.is_dir()]
        if len(folders) > 1 and all(each.name.isascii() and each.name.isdigit() for each in folders):
            folders = [max(folders, key=lambda each: int(each.name))]  # versions, as TensorFlow Serving keeps them
        for inner in folders[:_MOST_LOOKED_AT] if len(folders) == 1 or depth == _DEEPEST else ():
            if one := _in_folder(inner, depth - 1):
                found.append(replace(one, entry=str(PurePosixPath(inner.name, one.entry))))
    return _choose(found)


def _likeliest(files: list[Path]) -> list[Path]:
    """In a folder of many, such as shards of weights, those whose ending is rare."""
    if len(files) <= _MOST_LOOKED_AT:
        return files
    counts = Counter(each.suffix for each in files)
    return sorted(files, key=lambda each: counts[each.suffix])[:_MOST_LOOKED_AT]


def _choose(found: list[Found]) -> Found | None:
    servable = [one for one in found if one.framework != "other"]
    if len(servable) <= 1:
        return next(iter(servable or found), None)
    likeliest = [one for one in servable if _is_called_model(one.entry)] or servable
    framework = min((one.framework for one in likeliest), key=_PREFERRED.index)
    best, *rivals = [one for one in likeliest if one.framework == framework]
    names = ", ".join(one.entry for one in servable[:5]) + (" and more" if len(servable) > 5 else "")
    if rivals:
        return Found("other", ".", remarks=(f"It holds several models: {names}. {_CHOOSE}",))
    return replace(best, remarks=(*best.remarks, f"Of {names}, the model is taken to be {best.entry}. {_CHOOSE}"))


def _is_called_model(name: str) -> bool:
    return PurePosixPath(name).stem.lower() == "model"
