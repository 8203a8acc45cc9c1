"""Where torch computes: on a GPU when there is one, unless ``PARALING_DEVICE`` says otherwise."""

import os

import torch

from paraling.errors import UserError


def device() -> torch.device:
    """The device of this process. A job sets ``PARALING_DEVICE`` from the conf's ``device``."""
    wanted = os.environ.get("PARALING_DEVICE", "auto")
    if wanted != "cpu" and torch.cuda.is_available():
        return torch.device("cuda")
    if wanted == "cuda":
        raise UserError(
            "the conf says 'device: cuda', but torch finds no GPU here. Send the job to a machine "
            "with one through cuda_cmd in cmd.sh, or set 'device: auto'."
        )
    return torch.device("cpu")


def fast_dtype(on: torch.device) -> torch.dtype:
    """bfloat16 where the hardware multiplies it natively. Elsewhere it is slower than float32."""
    if on.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return torch.bfloat16 if native else torch.float32


def mixed_precision(on: torch.device) -> torch.autocast:
    """A context in which matrix products use ``fast_dtype``, and sums and norms float32."""
    return torch.autocast(on.type, torch.bfloat16, enabled=fast_dtype(on) == torch.bfloat16)
