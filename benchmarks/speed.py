"""Time each part beside its peers, on one core, and print a Markdown table.

Sides take turns, and each one's best time counts. The first race of a part has an extra round,
which compiles and warms the caches of both sides.

Examples:
  python -m benchmarks.speed --kaldi KALDI/bin --speech CORPORA/emodb --only mfcc39 --only pitch
  python -m benchmarks.speed --only SVM
"""

import itertools
import tempfile
from pathlib import Path

from benchmarks.race import Race, seconds, take_one_core
from paraling import cli


def row(race: Race, rounds: int) -> str:
    """A race's line of the table."""
    sides = {"": race.ours, **race.peers}
    times = dict.fromkeys(sides, float("inf"))
    for _, name in itertools.product(range(rounds), sides):
        times[name] = min(times[name], seconds(sides[name]))
    ours = times.pop("")
    peer = min(times, key=times.__getitem__)
    theirs = times[peer]
    cells = race.part, race.size, f"{ours:.2f}", peer, f"{theirs:.2f}", f"{theirs / ours:.1f}×"
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = cli.parser(__doc__)
    parser.add_argument("--kaldi", type=Path, help="Kaldi's programs, for GMMs and i-vectors")
    parser.add_argument("--speech", type=Path, help="recordings, for features. It needs --kaldi")
    parser.add_argument("--only", action="append", help="run the parts whose name holds this")
    parser.add_argument("--rounds", type=cli.at_least(1), default=2)
    args = parser.parse_args()
    if args.speech and not args.kaldi:
        parser.error("--speech needs --kaldi")
    take_one_core()
    from benchmarks import races_features, races_models, races_szeged

    print("| Part | Input | Ours, s | Fastest peer | Peer, s | Ratio |")
    print("| --- | --- | ---: | --- | ---: | ---: |")
    with tempfile.TemporaryDirectory() as folder:
        warm = set()
        for race in itertools.chain(
            races_features.races(Path(folder), args.kaldi, args.speech) if args.speech else [],
            races_models.races(Path(folder), args.kaldi) if args.kaldi else [],
            races_szeged.races(),
        ):
            if any(word in race.part for word in args.only or [""]):
                print(row(race, args.rounds + (race.part not in warm)), flush=True)
                warm.add(race.part)


if __name__ == "__main__":
    cli.run(main)
