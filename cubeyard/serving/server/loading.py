"""Hands the model's files to the runtime of their framework."""

from importlib import import_module
from pathlib import Path

from cubeyard.serving.formats.found import Found, ModelError
from cubeyard.serving.runtimes.interface import Generator, LoadOptions, Predictor
from cubeyard.serving.server.options import Options

_MODULES = {"torchscript": "torch", "torch-export": "torch", "scikit-learn": "scikit_learn"}


def load_model(entry: Path, found: Found, options: Options) -> Predictor | Generator:
    wanted = LoadOptions(
        device=options.device,
        threads=options.threads,
        cache=options.cache,
        max_batch_size=options.max_batch_size,
        framework=found.framework,
        signature=found.signature,
    )
    try:
        runtime = import_module(f"cubeyard.serving.runtimes.{_MODULES.get(found.framework, found.framework)}")
        model: Predictor | Generator = runtime.load(entry, wanted)
    except ModelError as error:  # what was seen in the files is often plainer than the framework's words
        raise ModelError(" ".join([*found.remarks, str(error)])) from None
    except ModuleNotFoundError as error:
        raise ModelError(
            f"{entry.name} needs the module {error.name}, which this Python does not have. "
            "Install its package, or name that with --package or in the service's packages."
        ) from None
    except (Exception, SystemExit) as error:  # loading may run the model's own code, which can do anything
        raise ModelError(f"{entry.name} cannot be loaded: {type(error).__name__}: {error}") from None
    return model
