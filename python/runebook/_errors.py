"""The exceptions that the C++ library's errors become. A failed file operation is an OSError."""


class Error(ValueError):
    """A bad option, shape or saved file. It is the base of the other exceptions."""


class TextError(Error):
    """Ill-formed text, a character outside the alphabet, or a text that is too long."""

    offset: int = 0
    """Where the fault starts in the original text: in characters for str, and bytes for bytes."""
    string: int | None = None
    """The index of the text in its batch."""
    word: int | None = None
    """The index of the word, if the text was split into words."""
    in_second_text: bool = False


class RowError(Error):
    """An id that is out of range, a value that is not finite, or a row with every id masked."""

    row: int = 0
    """The index of the row, with all the leading dimensions flattened."""
