import warnings
from pathlib import Path

import torch

from cubeyard.serving.formats.files import read_file
from cubeyard.serving.formats.found import ModelError
from cubeyard.serving.runtimes.interface import LoadOptions
from cubeyard.serving.runtimes.torch.exported import load_exported
from cubeyard.serving.runtimes.torch.placing import prepare_device
from cubeyard.serving.runtimes.torch.predicting import TorchModel, cause_of
from cubeyard.serving.runtimes.torch.scripted import load_scripted


def load(path: Path, options: LoadOptions) -> TorchModel:
    found = read_file(path) if path.is_file() else None
    if found is None or found.framework not in ("torchscript", "torch-export"):
        advice = "is neither TorchScript nor an exported program. Save the model with torch.export.save."
        raise ModelError(" ".join(found.remarks if found else ()) or f"{path.name} {advice}")
    device = prepare_device(options)
    warnings.filterwarnings("ignore", ".*torch.jit.*deprecated")
    try:
        if found.framework == "torch-export":
            return load_exported(path, device)
        return load_scripted(path, device, options.signature)
    except ModelError:
        raise
    except torch.OutOfMemoryError:
        raise ModelError(f"{path.name} does not fit into the GPU's memory. Ask for more of it.") from None
    except Exception as error:  # each part of the archive has its own reader
        raise ModelError(
            f"Torch {torch.__version__} cannot load {path.name}: {cause_of(error)}. "
            "Save the model again, from the CPU and with this version of torch."
        ) from error
