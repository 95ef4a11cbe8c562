"""Ids that an edit hands out in turn. An editor that loses a record rightly gives the later ones other ids."""

from collections import Counter

from docrelay.grading.progress_records import Reading


def in_target_numbering(reply: Reading, source: Reading, target: Reading) -> Reading:
    """The reply with the target's ids, if it has lost records and uses those same ids, one for one, in another turn.

    An id is a word with a digit that the target has and the source lacks. So a wrong sum, which is none, stays wrong.
    """
    if reply.tally.total() >= target.tally.total():
        return reply
    unknown = [record for record in reply.tally if record not in target.tally and record not in source.tally]
    if not unknown:
        return reply
    new_words = target.word_counts().keys() - source.word_counts().keys()
    blanks = {word: "#" for word in new_words if any(map(str.isdigit, word))}
    wanted = {record.reworded(blanks): record for record in target.tally}
    votes: Counter[tuple[str, str]] = Counter()
    for record in reply.tally if blanks else ():
        partner = record if record in target.tally else wanted.get(record.reworded(blanks))
        if partner:
            pairs = zip(record.text_words(), partner.text_words(), strict=False)
            votes.update(pair for pair in pairs if pair[0] in blanks)
    ids: dict[str, str] = {}
    for (ours, theirs), _ in votes.most_common():
        if ours not in ids and theirs in blanks:
            ids[ours] = theirs
            del blanks[theirs]
    if all(ours == theirs for ours, theirs in ids.items()):
        return reply
    files = {name: [record.reworded(ids) for record in records] for name, records in reply.files.items()}
    return Reading(files, reply.faults)
