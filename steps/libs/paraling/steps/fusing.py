"""Fusing the scores of several systems."""

import logging
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from paraling.errors import UserError
from paraling.nodefolder import NodeFolder
from paraling.nodes import graph
from paraling.nodes.combiner import Combiner
from paraling.steps import output, reading
from paraling.steps.applying import Applying
from paraling.steps.training import Training, for_target

log = logging.getLogger(__name__)


def fuse(args: Namespace, members: Sequence[Path], out: Path) -> None:
    """Fit the fusion of ``--kind`` on ``--dev``, and apply it to every clip that was scored."""
    entry = graph.entry("fusion", reading.described(args.kind, args.set))
    if not isinstance(entry.node, Combiner):
        raise UserError(f"kind '{entry.kind}' is not a fusion. docs/kinds.md lists those that are.")
    if args.dev is None:
        raise UserError("--dev must name the data directory on whose scores the fusion is fitted")
    scps, targets = zip(*map(reading.scores, members), strict=True)
    for member, target in zip(members, targets, strict=True):
        if target != targets[0]:
            raise UserError(
                f"{members[0]} has the classes {', '.join(targets[0].columns)}, and {member} has "
                f"{', '.join(target.columns)}. Train them on one data directory, so that they have "
                "the same classes in the same order."
            )
    description, home = for_target(entry, targets[0]).describe(), out.resolve()
    with output.writing(out, scps) as folder:
        Training(
            name=entry.kind,
            description=description,
            target=targets[0].kind,
            columns=targets[0].columns,
            train=args.train,
            dev=args.dev,
            inputs=scps,
            home=home,
        ).do(folder, 0, 1)
        applying = Applying(
            description=description, model=folder, inputs=scps, stem="scores", home=home
        )
        applying.do(folder, 0, 1)
        applying.finish(folder)
    log.info("Weights: %s", NodeFolder(out).facts["chosen"]["weights"])
