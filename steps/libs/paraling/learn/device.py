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
