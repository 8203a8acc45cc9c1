"""Stage 0: which corpus an experiment folder holds, and writing its data directories.

Whatever needs numpy is imported only once there is work to do, so an unchanged rerun is quick.
"""

import logging
from dataclasses import asdict, replace
from pathlib import Path

from paraling.corpus import receipt
from paraling.corpus.options import MEMORY, Memory, Options, recall, remember
from paraling.corpus.stamp import content
from paraling.errors import UserError
from paraling.fingerprints import source_digest
from paraling.io import files

log = logging.getLogger(__name__)


def prepare(task: str, folder: Path, given: Options, threads: int = 1) -> None:
    """Bring ``folder/data`` up to date with the corpus given, the one remembered, or the demo."""
    data = folder.resolve() / "data"
    memory = recall(data)
    made = receipt.load(data)
    options = given.over(memory.options) if memory else given
    if not (made and made.request == _request(task, options) and not made.outdated(data)):
        made = _make(task, data, given, memory, threads)
    elif options != given:
        log.info("Remembered: %s", options)
    log.info("%s", made.summary)


def confirm(folder: Path, given: Options) -> None:
    """Refuse corpus options that would change ``folder/data``, in a run that skips stage 0."""
    memory = recall(folder.resolve() / "data")
    if memory is None:
        raise UserError(f"{folder} holds no prepared corpus. Start from --stage 0.")
    same_options = replace(given, corpus="").over(memory.options) == memory.options
    if not same_options or (given.corpus and _differ(given, memory)):
        raise UserError(f"{folder} was prepared with {memory.options}. Start from --stage 0.")


def _make(
    task: str, data: Path, given: Options, memory: Memory | None, threads: int
) -> receipt.Receipt:
    from paraling.corpus import build, datadir, demo, manifest
    from paraling.corpus.records import SPLITS
    from paraling.corpus.summary import summarise

    outputs = [data / split for split in SPLITS]
    if not memory and (foreign := [path for path in outputs if path.exists()]):
        raise UserError(f"{foreign[0]} is not this recipe's, and would be lost. Use another --dir.")
    for rubbish in [*data.parent.glob(f"{files.PARTIAL}*"), *data.glob(f"{files.PARTIAL}*")]:
        files.remove(rubbish)
    options = _choose(data, given, memory)
    own_demo = str(data.parent / demo.FOLDER)
    if not options.corpus and replace(options, target="", map={}) != Options():
        raise UserError(f"{options} describes a corpus, but none is given. Add --corpus PATH.")
    if not given.corpus and options.corpus in ("", own_demo):
        demo.provide(task, Path(own_demo))
        options = replace(options, corpus=own_demo)

    corpus, listing = build.build(options, data, threads)
    audio = files.digest(sorted(utterance.digest for utterance in corpus.utterances))
    if memory and not memory.synthetic and memory.audio != audio and _differ(options, memory):
        raise _occupied(data, memory)
    read = [*listing.stamp.large, *listing.stamp.small]
    doomed = tuple(f"{path}/" for path in outputs)
    if inside := next((path for path in read if path.startswith(doomed)), None):
        raise UserError(f"{inside} lies where stage 0 writes. Move it, or use another --dir.")

    files.remove(data / receipt.NAME)
    remember(data, Memory(options, corpus.synthetic, audio))
    for path in outputs:
        if part := [utterance for utterance in corpus.utterances if utterance.split == path.name]:
            datadir.write(path, part, corpus.by_clip)
        else:
            files.remove(path)
    manifest.save(data, corpus)

    names = [MEMORY, manifest.NAME, *(f"{s}/{name}" for s in SPLITS for name in datadir.FILES)]
    bound = any(path.startswith(f"{data.parent}/") for path in read) or any(data.glob("*/links"))
    # Nothing tells whether a command's output has changed, or a skipped clip has become readable.
    settled = not (listing.skipped or any(u.source.is_command for u in corpus.utterances))
    summary = summarise(corpus)
    if options.corpus == own_demo:
        summary += "\nThis is the synthetic demo corpus. For your own, give --corpus PATH."
    made = receipt.Receipt(
        request=_request(task, options) if settled else "",
        home=str(data) if bound else None,
        written={name: content(data / name) for name in names},
        stamp=listing.stamp,
        summary=summary,
    )
    made.save(data)
    return made


def _choose(data: Path, given: Options, memory: Memory | None) -> Options:
    """The options to use. Those remembered hold only for the corpus that they were given with."""
    if not memory:
        return given
    if given.corpus and _differ(given, memory):
        if memory.synthetic:
            return given
        if Path(memory.options.corpus).exists():  # Otherwise it may be the same one, moved.
            raise _occupied(data, memory)
    options = given.over(memory.options)
    if options != given:
        log.info("Remembered: %s", options)
    return options


def _differ(options: Options, memory: Memory) -> bool:
    from paraling.corpus.forms import locate

    return locate(Path(options.corpus)) != locate(Path(memory.options.corpus))


def _occupied(data: Path, memory: Memory) -> UserError:
    return UserError(
        f"{data.parent} holds experiments on another corpus, {memory.options.corpus}. Give this "
        f"one a folder of its own with --dir, or delete {data} to start afresh."
    )


def _request(task: str, options: Options) -> str:
    return files.digest([task, asdict(options), source_digest(__name__)])
