"""Where a model computes: on a GPU if that pays, unless ``PARALING_DEVICE`` says otherwise.

A job sets ``PARALING_DEVICE`` from the conf's ``device``. Work that stays on the CPU does not
import torch to find that out.
"""

import logging
import math
import os
from pathlib import Path
from typing import TYPE_CHECKING

from paraling.errors import UserError

if TYPE_CHECKING:
    import torch

log = logging.getLogger(__name__)

DRIVERS = ("/dev/nvidiactl", "/dev/kfd", "/dev/dxg")
"""The device files through which torch reaches a GPU: NVIDIA's, AMD's and WSL's."""

STARTING_WORK = 1e11
"""The multiply-adds that a CPU core does in the few seconds that it takes to start a GPU."""

_work_so_far = 0.0


def uses_gpu(work: float) -> bool:
    """Whether a task of about so many multiply-adds goes to a GPU.

    A process keeps to the CPU until its tasks together would have paid for starting one.
    """
    global _work_so_far
    _work_so_far += work
    wanted = os.environ.get("PARALING_DEVICE", "auto")
    pays = _work_so_far >= STARTING_WORK and any(Path(file).exists() for file in DRIVERS)
    if wanted == "cpu" or (wanted == "auto" and not pays):
        return False
    if not (obstacle := _obstacle()):
        return True
    if wanted == "cuda":
        raise UserError(
            f"the conf says 'device: cuda', but {obstacle}. Send the job to a machine with a GPU "
            "that works through cuda_cmd in cmd.sh, or set 'device: auto'."
        )
    log.warning("%s, so the CPU is used", obstacle)
    return False


def _obstacle() -> str:
    """Why torch cannot compute on a GPU here, or nothing if it can."""
    import torch

    if not torch.cuda.is_available():
        return "torch finds no GPU here"
    try:  # A GPU counts as available even if this build of torch has no code for it.
        torch.ones(1, device="cuda").item()
    except RuntimeError as error:
        return f"torch {torch.__version__} cannot run on this GPU ({str(error).splitlines()[0]})"
    return ""


def device(work: float = math.inf) -> "torch.device":
    """torch's device for a task of about so many multiply-adds."""
    import torch

    return torch.device("cuda" if uses_gpu(work) else "cpu")


def fast_dtype(on: "torch.device") -> "torch.dtype":
    """bfloat16 where the hardware multiplies it natively. Elsewhere it is slower than float32."""
    import torch

    if on.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return torch.bfloat16 if native else torch.float32


def mixed_precision(on: "torch.device") -> "torch.autocast":
    """A context in which matrix products use ``fast_dtype``, and sums and norms float32."""
    import torch

    return torch.autocast(on.type, torch.bfloat16, enabled=fast_dtype(on) == torch.bfloat16)
