"""Arrays as bytes: one byte of format version, then safetensors in a Zstandard frame with a checksum."""

from compression import zstd

import numpy as np
import safetensors.numpy

from core.arrays import Arrays

FORMAT = b"\x01"
_OPTIONS: dict[int, int] = {
    zstd.CompressionParameter.compression_level: 1,
    zstd.CompressionParameter.checksum_flag: 1,
}


class DamagedError(Exception):
    """Stored arrays are not as they were written."""


def pack(arrays: Arrays) -> bytes:
    plain = safetensors.numpy.save({name: np.ascontiguousarray(array) for name, array in arrays.items()})
    return FORMAT + zstd.compress(plain, options=_OPTIONS)


def unpack(packed: bytes) -> Arrays:
    if not packed.startswith(FORMAT):
        raise DamagedError("unknown format")
    try:
        return safetensors.numpy.load(zstd.decompress(packed[1:]))
    except (zstd.ZstdError, safetensors.SafetensorError) as error:
        raise DamagedError(str(error)) from error
