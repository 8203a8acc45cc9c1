"""Race Whisper's encoder in torch, in floats and in 8 bits, against ONNX Runtime and OpenVINO.

Each side runs the same transformer layers on one core, one clip at a time, and its best CPU time
counts. The peers get the layers as an ONNX graph, quantised by ONNX Runtime. The error is the
distance of each layer's mean from that in floats, as a share of its spread between the clips.
It needs `pip install onnx onnxruntime`, and `pip install --no-deps openvino`, which leaves out
its telemetry.

Example:
  python -m benchmarks.encoder_race CORPORA/emodb
"""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from benchmarks.race import take_one_core
from paraling import cli

Side = Callable[[Any], Any]
"""From the input (1, frames, width) of the first layer to every layer's mean over the frames."""


def in_torch(encoder: Any) -> Any:
    """The stack of layers of a loaded encoder, as a module that can be exported."""
    import torch

    class Stack(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.layers = encoder.model.encoder.layers

        def forward(self, hidden: torch.Tensor) -> torch.Tensor:
            return torch.cat([(hidden := layer(hidden, None)).mean(dim=1) for layer in self.layers])

    return Stack().eval()


def peers(stack: Any, example: Any, folder: Path) -> dict[str, Side]:
    """ONNX Runtime and OpenVINO in 8 bits."""
    import onnxruntime
    import openvino
    import torch
    from onnxruntime.quantization import quantize_dynamic

    onnxruntime.disable_telemetry_events()
    floats, integers = folder / "floats.onnx", folder / "integers.onnx"
    axes = {"hidden": {1: "frames"}}
    torch.onnx.export(
        stack, (example,), floats, input_names=[*axes], dynamic_axes=axes, dynamo=False
    )
    quantize_dynamic(floats, integers, ["MatMul"], per_channel=True, reduce_range=True)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(integers, options)
    compiled = openvino.compile_model(integers, "CPU", {"INFERENCE_NUM_THREADS": 1})
    return {
        "ONNX Runtime, 8 bits": lambda hidden: session.run(None, {"hidden": hidden.numpy()})[0],
        "OpenVINO, 8 bits": lambda hidden: compiled(hidden.numpy())[0],
    }


def main() -> None:
    parser = cli.parser(__doc__)
    parser.add_argument("speech", type=Path, help="a folder of recordings")
    parser.add_argument("--model", default="openai/whisper-small")
    parser.add_argument("--clips", type=cli.at_least(2), default=10)
    parser.add_argument("--rounds", type=cli.at_least(1), default=2)
    args = parser.parse_args()
    take_one_core()
    import numpy as np
    import torch

    from paraling.dsp.grid import RATE
    from paraling.io import audio, pretrained
    from paraling.learn import encoders

    torch.set_grad_enabled(False)
    paths, _ = audio.scan(args.speech)
    paths = paths[:: max(1, len(paths) // args.clips)][: args.clips]
    clips = [torch.from_numpy(audio.read(audio.Source(str(path)))[: 30 * RATE]) for path in paths]
    folder = pretrained.locate(args.model, "main")
    exact, rough = (encoders.load(folder, None, int8) for int8 in (False, True))
    positions = exact.model.encoder.embed_positions.weight
    embedded = [exact.states([clip])[0][0].float() for clip in clips]
    inputs = [(hidden + positions[: hidden.shape[1]]).contiguous() for hidden in embedded]
    sides = {"torch, floats": in_torch(exact).float(), "torch, 8 bits (ours)": in_torch(rough)}
    with tempfile.TemporaryDirectory() as scratch:
        sides |= peers(sides["torch, floats"], inputs[0], Path(scratch))

    times, outputs = dict.fromkeys(sides, np.inf), {}
    for _ in range(args.rounds):
        for name, side in sides.items():
            start = time.process_time()
            outputs[name] = np.array([np.asarray(side(hidden)) for hidden in inputs])
            times[name] = min(times[name], time.process_time() - start)
    seconds, truth = sum(map(len, clips)) / RATE, outputs["torch, floats"]
    print("| Runtime | CPU seconds for a minute of audio | Speed-up | Error |")
    print("| --- | ---: | ---: | ---: |")
    for name, taken in times.items():
        error = np.sqrt(np.mean(((outputs[name] - truth) / truth.std(axis=0)) ** 2))
        speed_up = times["torch, floats"] / taken
        print(f"| {name} | {60 * taken / seconds:.2f} | {speed_up:.2f}× | {error:.0%} |")


if __name__ == "__main__":
    cli.run(main)
