"""Zip files whose bytes depend only on their entries."""

import io
import zipfile
from collections.abc import Mapping


def zipped(files: Mapping[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in sorted(files):
            entry = zipfile.ZipInfo(name)  # Dated 1980, whenever it is made.
            mode = 0o100755 if files[name].startswith(b"#!") else 0o100644
            entry.create_system, entry.external_attr = 3, mode << 16  # 3: the modes are Unix's.
            archive.writestr(entry, files[name], zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
