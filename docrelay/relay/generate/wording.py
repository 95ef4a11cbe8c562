"""Ways to ask for the edits that all domains share. None hints that an edit undoes another."""

OPENING = (
    "",
    "",
    "",
    "[A quick job|One more thing|A small task] for [you|today]. ",
    "{first} [needs|has asked for|is waiting for] this [today|by {weekday}]. ",
    "This is for [the handover|next week's review|our colleagues in {town}]. ",
)
CLOSING = (
    " [Change|Alter|Touch] nothing else.",
    " [Everything else|All the rest] [stays|must stay] as it is.",
    " [Leave|Keep] [everything else|the rest] [unchanged|exactly as it is].",
    " Make no other [change|edits], please.",
)

SORT = (
    "[Sort|Reorder|Arrange] the {noun} in {file} {by}. Where they tie, keep them in their present order.",
    "I [need|want|would like] the {noun} of {file} sorted {by}. Ties stay in the order in which they stand now.",
    "{file} would be easier to [check|use|read] with its {noun} sorted {by}. Do that, with a stable sort.",
)
SORT_BACK = (
    "[Sort|Reorder|Arrange] the {noun} in {file} {order}.",
    "I [need|want|would like] the {noun} of {file} sorted {order}.",
    "The {noun} in {file} [should|have to] be sorted {order}. [Put them in that order|See to it].",
)

NAMING = (
    "Name the files {pattern}, where * is that value in lower case with underscores for spaces, such as {name}.",
    "File names follow {pattern}, in lower case and with underscores for spaces: {example} goes in {name}.",
)
SPLIT = (
    "[Split|Divide|Break up] {file} into one file for each {by}, and keep the {noun} in their present order. "
    "{naming}{each}",
    "In place of {file}, I [need|want] a separate file for each {by}. {naming} The {noun} stay in the order that they "
    "have now.{each}",
    "[Share out|Distribute] the {noun} of {file} over new files, one for each {by}, without reordering them. "
    "{naming}{each} {file} itself is no longer needed.",
)
MERGE = (
    "[Merge|Combine|Join] the files {pattern} into one, {file}, with the {noun} sorted {order}.{once}",
    "In place of the {pattern} files, I [need|want] a single {file} that has all the {noun}, sorted {order}.{once}",
    "The files {pattern} are to be replaced by one, {file}. [Gather|Collect] their {noun} in it, sorted {order}.{once}",
)
IN_EACH = " [Each file gets|Every file needs|In every file, repeat] {frame}."
ONLY_ONCE = " [Write|Keep] just one copy of {frame}."

RENAME = (
    '[Rename|Change] {what} "{old}" to "{new}" throughout {file}: {where}.',
    'In {file}, {what} "{old}" [is now called|has become|must become] "{new}". Update it everywhere: {where}.',
    'Write "{new}" for {what} "{old}" wherever {file} has it: {where}.',
)

TO_CSV = (
    "[Convert|Turn] {file} into a comma-separated table, {other}, which replaces it. The header row is `{columns}`. "
    "{cells} Keep the order.",
    "I [need|want] {file} as a spreadsheet instead. Write {other}, comma-separated, under the header `{columns}`, in "
    "the same order. {cells}",
    "Replace {file} with {other}, a CSV file with the columns `{columns}`. {cells} Do not reorder anything.",
)
TO_JSON = (
    "[Convert|Turn] {file} into {other}, which replaces it. {shape} Keep the order.",
    "Our [new system|importer|website] reads only JSON, so replace {file} with {other}, in the same order. {shape}",
    "I [need|want] {other} in place of {file}, with nothing reordered. {shape}",
)
CONVERT_BACK = (
    "[Convert|Turn] {other} into {file}, which replaces it, and keep the order. {layout}",
    "I [need|want] {file} in place of {other}, with the {noun} in the same order. {layout}",
    "Replace {other} with {file}, without reordering anything. {layout}",
)

MOVE_OUT = (
    "[Move|Take] {what} out of {file} and into a new file, {side}, with the header `{columns}`. It has a row for each "
    "of the {noun} that has one, in their order, with the plain text and no markup.",
    "{file} is to be [shared|sent out|published] without {what}. Remove them, and list their plain text, with no "
    "markup, in {side} under the header `{columns}`. Keep the order, and give no row to {noun} that have none.",
)
MOVE_IN = (
    "[Put|Work|Merge] each {field} of {side} into {file}, matching by {key}, as {place}. Then drop {side}.",
    "I [need|want] {file} alone, with no {side}. Match that file's rows to the {noun} by {key}, and write each "
    "{field} as {place}.",
)
