"""The stated limits on input. Each lies well above real files, and a file past one is refused at once."""

from tripmill.errors import InputError

LINE_CHARACTERS = 1_000_000
EXPANSION = 200  # real tracks shrink 5 to 20 times when they are packed
FREE_EXPANSION_BYTES = 100_000_000  # below this size, any expansion is harmless
ARCHIVE_DEPTH = 3
DOCUMENT_DEPTH = 100  # real GPX and JSON files are nested about ten deep
FREE_SHEET_CELLS = 1_000_000  # every cell from A1 to the last one in use is held in memory, empty or not
HEADER_LINES = 100  # how far down a header is looked for
QUOTED_LINES = 100  # how many lines one quoted value may span


def check_expansion(packed_bytes: int, unpacked_bytes: int) -> None:
    """Refuse an archive that unpacks to far more than any real track does."""
    if unpacked_bytes > max(FREE_EXPANSION_BYTES, EXPANSION * packed_bytes):
        raise InputError(f"it unpacks to more than {EXPANSION} times its size; if it is genuine, unpack it yourself")


def check_sheet(rows: int, columns: int, unpacked_bytes: int) -> None:
    """Refuse a large sheet that is nearly empty. A filled cell takes over twenty bytes, so a real table passes."""
    if rows * columns > max(FREE_SHEET_CELLS, unpacked_bytes):
        raise InputError(
            f"a sheet spans more than {FREE_SHEET_CELLS:,} cells, nearly all empty; "
            f"delete the stray ones in row {rows:,} and column {columns:,}, or save the table as CSV"
        )


def check_lines(text: str) -> None:
    """Refuse text with a line that is too long.

    For speed, this only cuts the text into lengths of `LINE_CHARACTERS` and looks for a line end in each.
    So a line may pass at up to twice the limit.
    """
    for start in range(0, len(text) - LINE_CHARACTERS + 1, LINE_CHARACTERS):
        if text.find("\n", start, start + LINE_CHARACTERS) < 0:
            raise InputError(f"it has a line of more than {LINE_CHARACTERS:,} characters; write one record a line")


def check_depth(depth: int) -> None:
    """Refuse a document that is nested far deeper than its format ever is."""
    if depth > DOCUMENT_DEPTH:
        raise InputError(f"it is nested more than {DOCUMENT_DEPTH} levels deep; export it again")
