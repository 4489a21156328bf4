"""Encrypt the secrets that the database holds, under a key that it does not."""

import base64
import hashlib

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESSIV
from sqlalchemy import Connection

_FORMAT = b"\x01"


class Cipher:
    """AES-SIV (RFC 5297). One text always gives the same ciphertext, so a query can look for it."""

    def __init__(self, key: str) -> None:
        self._aes = AESSIV(hashlib.sha512(key.encode()).digest())

    def encrypt(self, text: str) -> str:
        return base64.b64encode(self._aes.encrypt(_FORMAT + text.encode(), None)).decode()

    def decrypt(self, stored: str) -> str | None:
        """None if it was encrypted under another key."""
        try:
            return self._aes.decrypt(base64.b64decode(stored), None).removeprefix(_FORMAT).decode()
        except InvalidTag:
            return None


def cipher_of(connection: Connection) -> Cipher:
    cipher: Cipher = connection.get_execution_options()["cipher"]
    return cipher
