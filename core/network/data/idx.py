"""Reads IDX files, the format of MNIST."""

import gzip
import io
import math
import struct
from pathlib import Path

import numpy as np

from ravine.core.base.errors import BadInput
from ravine.core.base.files import open_unzipped
from ravine.core.base.language import tr
from ravine.core.base.progress import Report, silent
from ravine.core.elementwise import Array
from ravine.core.network.data.arrays import size_error
from ravine.core.network.data.samples import check_size

IDX_TYPES = {0x08: "u1", 0x09: "i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}
CHUNK = 1 << 24  # bytes


def read_idx(path: Path, report: Report = silent) -> Array:
    with open_unzipped(path) as file:
        shape, dtype = _idx_header(file)
        promised = math.prod(shape) * dtype.itemsize
        is_zipped = isinstance(file, gzip.GzipFile)
        if not is_zipped and (held := path.stat().st_size - file.tell()) != promised:
            raise size_error(tr("its header"), promised, held)
        content = bytearray()  # grows with what is there, whatever the header says
        while len(content) <= promised and (chunk := file.read(CHUNK)):
            report(len(content) / promised)
            content += chunk
    if len(content) != promised:
        raise size_error(tr("its header"), promised, len(content))
    return np.frombuffer(content, dtype).reshape(shape).astype(dtype.newbyteorder("="), copy=False)


def idx_shape(path: Path) -> tuple[int, ...]:
    with open_unzipped(path) as file:
        return _idx_header(file)[0]


def _idx_header(file: io.BufferedIOBase) -> tuple[tuple[int, ...], np.dtype[np.generic]]:
    magic = file.read(4)
    if len(magic) < 4 or magic[:2] != b"\0\0" or magic[2] not in IDX_TYPES or not magic[3]:
        raise BadInput(tr("it is not a kind that Ravine reads: .csv, .tsv, .xlsx, .npz or IDX"))
    sizes = file.read(4 * magic[3])
    if len(sizes) < 4 * magic[3] or magic[3] > 4:
        raise BadInput(tr("its IDX header is damaged"))
    shape = struct.unpack(f">{magic[3]}I", sizes)
    check_size(shape)
    return shape, np.dtype(IDX_TYPES[magic[2]])
