"""Numbers with their nouns, for messages."""


def counted(count: int, singular: str, plural: str | None = None) -> str:
    """A number and the words that agree with it.

    >>> counted(1200, "label"), counted(1, "label was", "labels were")
    ('1,200 labels', '1 label was')
    """
    return f"{count:,} {singular if count == 1 else plural or f'{singular}s'}"
