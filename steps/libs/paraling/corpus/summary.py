"""What stage 0 says of a corpus, by which to see that it was read as it was meant."""

from paraling.corpus.labels import KINDS
from paraling.corpus.records import SPLITS, Corpus


def summarise(corpus: Corpus) -> str:
    """A line for each split, and then the notes."""
    everywhere = [utterance.label for utterance in corpus.utterances if utterance.label]
    lines = [f"Corpus {corpus.name}" + (" (synthetic)" if corpus.synthetic else "")]
    for split in SPLITS:
        if not (part := [utterance for utterance in corpus.utterances if utterance.split == split]):
            lines.append(f"  {split:5} none")
            continue
        size = f"{len(part)} clips, {sum(utterance.seconds for utterance in part) / 60:.1f} min"
        if not corpus.by_clip:
            voices = len({u.speaker for u in part}) if corpus.speakers_known else "unknown"
            size += f", {voices} speakers"
        labels = [utterance.label for utterance in part if utterance.label]
        content = KINDS[corpus.target].describe(labels, everywhere) if labels else "labels hidden"
        lines.append(f"  {split:5} {size}: {content}")
    return "\n".join(filter(None, [*lines, *corpus.notes, corpus.split_note]))
