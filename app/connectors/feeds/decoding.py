"""The bytes of a feed, a page or an OPML file, as text.

The encoding is never guessed: a detector takes UTF-8 with one bad byte for another encoding altogether.
"""

import codecs
import json
import re

from resiliparse.parse.encoding import bytes_to_str, map_encoding_to_html5

_DECLARED = re.compile(rb"""(?:charset|encoding)\s*=\s*["']?(?!utf-?(?:16|32))([\w-]+)""", re.I)
_STRAY_BYTES = "stray-bytes-as-cp1252"


def _as_cp1252(error: UnicodeError) -> tuple[str, int]:
    """Bytes that do not fit were mostly pasted from Windows."""
    if not isinstance(error, UnicodeDecodeError):
        raise error
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(_STRAY_BYTES, _as_cp1252)


def decoded(body: bytes, content_type: str = "") -> str:
    """As the header or the file declares, or else as Unicode. A bad byte affects no other character."""
    names = _DECLARED.findall(content_type.encode() + b" " + body[:1024])
    declared = [str(map_encoding_to_html5(name.decode())) for name in names]
    # Many servers declare Latin-1 for everything, so it comes last.
    meant = [name for name in declared if name != "cp1252"]
    unicode = json.detect_encoding(body)
    encoding = meant[0] if meant and unicode == "utf-8" else unicode.removesuffix("-sig")
    return str(bytes_to_str(body, encoding, _STRAY_BYTES, meant or declared))
