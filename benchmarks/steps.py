"""Time what has no peer, on one core: every feature's step, and ``predict`` with saved models.

Example:
  python -m benchmarks.steps --speech CORPORA/emodb exp/default/{szeged,both}/model
"""

import statistics
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.race import seconds, take_one_core
from paraling import cli, load

MINUTES = 20
NOT_OURS = "compare_opensmile", "egemaps", "w2v_bert", "wav2vec2", "whisper"


def main() -> None:
    parser = cli.parser(__doc__)
    parser.add_argument("--speech", type=Path, required=True, help="a folder of recordings")
    parser.add_argument("models", type=Path, nargs="*")
    args = parser.parse_args()
    take_one_core()
    from benchmarks import races_features as features

    speech = features.read_speech(args.speech)
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        sizes = [
            features.data(work, speech, *size) for size in ((1, 3), (MINUTES, 3), (MINUTES, 120))
        ]
        print(f"| Feature | 1 min | {MINUTES} min in 3 s clips | {MINUTES} min in 2 min clips |")
        print("| --- | ---: | ---: | ---: |")
        for conf in sorted(features.ROOT.glob("conf/feats/*.yaml")):
            if conf.stem not in {*features.PARTS, *NOT_OURS}:
                steps = [partial(features.ours, conf.stem, data, work / "out") for data in sizes]
                steps[0]()
                cells = " | ".join(f"{seconds(step):.1f}" for step in steps)
                print(f"| `{conf.stem}` | {cells} |", flush=True)

        print("\n| Model | predict.py, one clip | Loaded, 3 s clip | Loaded, 2 min clip |")
        print("| --- | ---: | ---: | ---: |")
        short, long = sorted(sizes[0].glob("*.wav")), sorted(sizes[2].glob("*.wav"))[:3]
        for path in args.models:
            model = load(path)
            words = [sys.executable, features.ROOT / "steps/predict.py", path, short[0]]
            times = [seconds(partial(subprocess.run, words, check=True, capture_output=True))]
            for clips in short, long:
                times.append(statistics.median(seconds(partial(model.predict, c)) for c in clips))
            print(f"| `{model.system}` | {' | '.join(f'{time:.2f}' for time in times)} |")


if __name__ == "__main__":
    cli.run(main)
