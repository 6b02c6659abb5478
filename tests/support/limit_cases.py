"""For each limit, files just below it and just above. They follow a limit that is lowered."""

import bz2
import io
import json
import math
import tarfile
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, field

import av
import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
from PIL import Image
from support import Project, picture

from benchloom.core import limits
from benchloom.core.errors import InputError
from benchloom.schemas.recipe_file import load_recipe

ROW = {"question": "Why?", "answer": "no"}
RECIPE = "sources: [{name: a, path: a.csv}]\n"
CASES = {}


@dataclass(frozen=True)
class Case:
    write: Callable
    file: str
    # Part of the message.
    refusal: str
    settings: dict = field(default_factory=dict)


def case(file, refusal, **settings):
    def register(write):
        CASES[write.__name__.replace("_", "-")] = Case(write, file, refusal, settings)
        return write

    return register


def tried(folder, name):
    """The refusal, or nothing if all was read."""
    own = CASES[name]
    try:
        if own.file.endswith(".yaml"):
            return "" if load_recipe(folder / own.file) else "nothing"
        items = Project(folder).read(own.file, **own.settings)
    except InputError as error:
        return str(error)
    return next((item.reason for item in items if item.fate), "" if items else "no rows")


def near(limit, above):
    return int(limit * (1.02 if above else 0.98))


def one_row(folder, **fields):
    (folder / "a.jsonl").write_text(json.dumps(ROW | fields) + "\n")


def padded(path, start, size, filler=b" "):
    with path.open("wb") as file:
        file.write(start)
        for left in range(size - len(start), 0, -(2**20)):
            file.write(filler * min(left, 2**20))


@case("r.yaml", "r.yaml: over 1 MiB")
def recipe_size(folder, above):
    padded(folder / "r.yaml", RECIPE.encode(), limits.RECIPE_BYTES + above, b"#")


@case("r.yaml", "repeats too many aliases")
def recipe_values(folder, above):
    aliases = ",*a" * (near(limits.RECIPE_VALUES, above) - 20)
    (folder / "r.yaml").write_text(f"{RECIPE}select: {{results: [&a a{aliases}]}}")


@case("a.json", "a.json: a JSON document may have 2 GiB")
def json_document(folder, above):
    start = json.dumps([ROW] * 5, indent=0).encode()
    padded(folder / "a.json", start, near(limits.JSON_DOCUMENT_BYTES, above))
    with (folder / "a.json").open("rb+") as file:
        for at in range(
            len(start), near(limits.JSON_DOCUMENT_BYTES, above), limits.LINE_CHARACTERS // 2
        ):
            file.seek(at)
            file.write(b"\n")


@case("a.jsonl", "a.jsonl, line 1: longer than 256 MiB")
def line(folder, above):
    one_row(folder, notes="x" * near(limits.LINE_CHARACTERS, above))


@case("a.jsonl", "a.jsonl, line 1: the question is longer")
def text(folder, above):
    one_row(folder, question="x" * (limits.TEXT_CHARACTERS + above))


@case("a.jsonl", "a.jsonl, line 1: 27 options")
def options(folder, above):
    one_row(folder, choices=[f"way {n}" for n in range(limits.CHOICES + above)], answer="A")


@case("a.jsonl", "a.jsonl, line 1: a field is nested")
def nesting(folder, above):
    depth = limits.NESTING + above
    one_row(folder, notes=json.loads("[" * depth + "]" * depth))


@case("a.csv", "a.csv: over 16,384 columns")
def columns(folder, above):
    names = (f"{n:x}_" for n in range(0x100, 0x100 + limits.COLUMNS - 2 + above))
    (folder / "a.csv").write_text(f"question,answer,{','.join(names)}\nWhy?,no\n")


@case("a.jsonl", "line 1: image 'a.png' is larger than 128 MiB")
def picture_size(folder, above):
    padded(folder / "a.png", picture(0), limits.PICTURE_BYTES + above)
    one_row(folder, image="a.png")


def _square(pixels, above):
    return (math.isqrt(pixels) + above,) * 2


@case("a.jsonl", "line 1: image 'a.png' has more than 80 million pixels")
def pixels(folder, above):
    """With transparency, which takes the most memory."""
    Image.new("LA", _square(limits.PICTURE_PIXELS, above)).save(folder / "a.png", compress_level=1)
    one_row(folder, image="a.png")


@case("a.jsonl", "line 1: mask 'a.png' has more than 80 million pixels", columns={"mask": "mask"})
def mask_pixels(folder, above):
    Image.new("1", _square(limits.PICTURE_PIXELS, above), 1).save(folder / "a.png")
    one_row(folder, mask="a.png", answer=None)


@case("a.jsonl", "line 1: video 'a.mkv' has a frame", frames=1)
def video(folder, above):
    """One key frame, then a small packet that says "no change", over and over."""
    side = 1024
    with av.open(str(folder / "a.mkv"), "w") as file:
        stream = file.add_stream("mpeg4", 25, width=side, height=side)
        still = av.VideoFrame.from_ndarray(np.zeros((side, side, 3), np.uint8))
        first, *_, same = [p for frame in [still] * 3 + [None] for p in stream.encode(frame)]
        for number in range(2 * near(limits.VIDEO_PIXELS // side**2, above)):
            packet = av.Packet(bytes(same if number else first))
            packet.stream, packet.time_base, packet.is_keyframe = (
                stream,
                first.time_base,
                not number,
            )
            packet.pts = packet.dts = number
            file.mux(packet)
    one_row(folder, video="a.mkv")


@case("a.jsonl", "a.zip unpacks to over", archives="a.zip")
def zip_archive(folder, above):
    with zipfile.ZipFile(folder / "a.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        with archive.open("zeros", "w") as member:
            for _ in range(64):
                member.write(bytes(near(limits.ARCHIVE_BYTES, above) // 64))
        archive.writestr("a.png", picture(0, (8, 8)))
    one_row(folder, image="a.png")


@case("a.jsonl", "a.tar.bz2 unpacks to over", archives="a.tar.bz2")
def tar_archive(folder, above):
    block = near(limits.ARCHIVE_BYTES, above) // 64 // 512 * 512
    zeros, wanted, data = tarfile.TarInfo("zeros"), tarfile.TarInfo("a.png"), picture(0, (8, 8))
    zeros.size, wanted.size = 64 * block, len(data)
    end = wanted.tobuf() + data + bytes(2048)
    pieces = [bz2.compress(zeros.tobuf()), bz2.compress(bytes(block)) * 64, bz2.compress(end)]
    (folder / "a.tar.bz2").write_bytes(b"".join(pieces))
    one_row(folder, image="a.png")


def _parquet(folder, rows, notes, **options):
    table = pa.table({key: [value] * rows for key, value in ROW.items()} | {"notes": notes})
    pq.write_table(table, folder / "a.parquet", compression="zstd", store_schema=False, **options)


@case("a.parquet", "a.parquet, row 1: larger than 256 MiB")
def parquet_row(folder, above):
    _parquet(folder, 1, ["x" * near(limits.LINE_CHARACTERS, above)], write_statistics=False)


def _repeated(above):
    """200 cells that refer to one text."""
    value = "x" * (near(limits.ARCHIVE_BYTES, above) // 200 - limits.ENTRY_BYTES)
    return pa.DictionaryArray.from_arrays(pa.array([0] * 200, pa.int32()), [value])


@case("a.parquet", "a.parquet unpacks to over")
def parquet_pages(folder, above):
    _parquet(folder, 200, _repeated(above), use_dictionary=False, row_group_size=10)


@case("a.parquet", "a.parquet unpacks to over")
def parquet_dictionary(folder, above):
    _parquet(folder, 200, _repeated(above), dictionary_pagesize_limit=2**30)


@case("a.parquet", "a.parquet unpacks to over")
def parquet_lists(folder, above):
    length = near(limits.ARCHIVE_BYTES, above) // 32 // 8
    _parquet(folder, 8, pa.FixedSizeListArray.from_arrays(np.zeros(8 * length, np.int8), length))


def _workbook(folder, rows="", after="", texts=(), spaces=0):
    book = openpyxl.Workbook()
    book.active.append([*ROW, "notes"])
    book.active.append([*ROW.values(), "NOTES"])
    book.save(plain := io.BytesIO())
    kind = "application/vnd.openxmlformats-officedocument.spreadsheetml.sharedStrings+xml"
    table = "".join(f"<si><t>{text}</t></si>" for text in texts)
    with (
        zipfile.ZipFile(plain) as source,
        zipfile.ZipFile(folder / "a.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as target,
    ):
        for name in source.namelist():
            part = source.read(name).decode().replace("</sheetData>", f"{rows}</sheetData>{after}")
            if texts:
                own = f'<Override PartName="/texts.xml" ContentType="{kind}"/>'
                part = part.replace("<Default", own + "<Default", 1)
            target.writestr(name, part)
        space = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
        target.writestr("texts.xml", f'<sst xmlns="{space}">{table}</sst>')
        target.writestr("padding", bytes(spaces))


@case("a.xlsx", "a.xlsx: unpacks to more than 512 MiB")
def workbook_size(folder, above):
    _workbook(folder, spaces=near(limits.WORKBOOK_BYTES, above))


@case("a.xlsx", "a.xlsx: sheet 'Sheet' spans more than")
def workbook_cells(folder, above):
    """A formatted cell far from the rest, in the 26th column."""
    last = near(limits.WORKBOOK_CELLS, above) // 26
    _workbook(folder, f'<row r="{last}"><c r="Z{last}"/></row>')


@case("a.xlsx", "a.xlsx: sheet 'Sheet' spans more than")
def workbook_merges(folder, above):
    last = near(limits.WORKBOOK_CELLS, above) // 23
    _workbook(folder, after=f'<mergeCells><mergeCell ref="D1:Z{last}"/></mergeCells>')


@case("a.xlsx", "a.xlsx: its cells repeat over")
def workbook_text(folder, above):
    cells = "".join(f'<c t="s"><v>{at}</v></c>' for at in range(3))
    long = "x" * (near(limits.ARCHIVE_BYTES, above) // 2000)
    _workbook(folder, f"<row>{cells}</row>" * 2000, texts=[*ROW.values(), long])
