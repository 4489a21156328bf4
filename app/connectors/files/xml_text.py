"""XML that stays well formed whatever text it holds."""

import re
from xml.etree import ElementTree

# XML 1.0 has no way to write these, not even as references.
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def serialised(root: ElementTree.Element) -> bytes:
    ElementTree.indent(root)
    text = _FORBIDDEN.sub(" ", ElementTree.tostring(root, encoding="unicode"))
    return f'<?xml version="1.0" encoding="utf-8"?>\n{text}\n'.encode()
