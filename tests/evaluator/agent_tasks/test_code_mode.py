import socket

import numpy as np
import pytest
from PIL import Image

from benchloom.agent_tools.pictures.images import IMAGE_TOOLS
from benchloom.agent_tools.pictures.workbench import Instrument, Result, Workbench
from benchloom.core.errors import InputError
from benchloom.evaluator.agent_tasks.code import code_rules, run_code
from benchloom.evaluator.agent_tasks.code_operations import declared_operations
from benchloom.evaluator.agent_tasks.steps import IN_CODE, SCRIPT
from benchloom.models.chat.messages import ReplyType, Tool

START = """\
import os, cv2, numpy as np
from PIL import Image, ImageEnhance, ImageFilter, ImageOps
out = os.environ["PROCESSED_IMAGE_SAVE_PATH"]
picture, array = Image.open("pictures/0.png").convert("RGB"), cv2.imread("pictures/0.png")
"""


class Query(ReplyType):
    query: str


class Lens(ReplyType):
    image_index: int = 0


@pytest.fixture
def bench():
    def lens(given, bench):
        return Result({"context": str(bench.picture(given.image_index).size)})

    web = [
        Instrument(Tool("google_search", "Search.", Query), lambda own, _: Result(dict(own))),
        Instrument(Tool("google_lens_search", "Look.", Lens), lens),
        Instrument(Tool("download_image", "Get.", Query), lambda *_: Result({}, red)),
    ]
    red = Image.new("RGB", (7, 5), "red")
    pixels = np.random.default_rng(0).integers(256, size=(60, 80, 3), dtype=np.uint8)
    return Workbench.of([*IMAGE_TOOLS, *web], [Image.fromarray(pixels)])


def tools(bench):
    return [event.tool for event in bench.events]


def test_only_what_ran_is_recorded_in_order_with_the_web_calls(bench):
    code = """
def unused():
    return picture.rotate(90)
if picture.width > 1000:
    picture = ImageOps.mirror(picture)
print(google_search("first")["query"])
parts = [picture.crop((x, 0, x + 20, 30)) for x in range(0, picture.width - 20, 20)]
for at, part in enumerate(parts[::-1]):
    part.save(f"{out}/{at}.png")
print(google_lens_search(image_path=f"{out}/0.png")["context"])
cv2.imwrite(f"{out}/slice.png", array[10:20, 30:70])
print(google_lens_search(image_ref="current")["context"], google_search()["error"])
print(Image.open(f"pictures/{download_image('x')['new_image_index']}.png").size)
"""
    told = run_code(START + code, bench, turn=2)
    lens, search = "google_lens_search", "google_search"
    assert tools(bench) == [search, *["crop"] * 3, lens, "crop", lens, search, "download_image"]
    assert told.splitlines()[:4] == [
        "first",
        "(20, 30)",
        "(40, 10) query: Field required.",
        "(7, 5)",
    ]
    assert '"slice.png" is picture 4, 40 by 10.' in told
    assert [event.images for event in bench.events[1:6]] == [[3], [2], [1], [], [4]]
    assert [event.ok for event in bench.events] == [*[True] * 7, False, True]
    assert {(event.by_code, event.turn) for event in bench.events} == {(True, 2)}
    assert bench.events[2].arguments == {
        "op": "crop",
        "call": "PIL.Image.Image.crop",
        "line": 11,
        "parameters": "(20, 0, 40, 30)",
        "save": "1.png",
    }
    assert bench.pictures[4] == bench.pictures[0].crop((30, 10, 70, 20))


FILED = {
    "ImageOps.fit(picture, (9, 9))": "resize",
    "ImageOps.autocontrast(picture)": "autocontrast",
    "ImageEnhance.Sharpness(picture).enhance(2)": "enhance",
    "picture.rotate(90, expand=True)": "rotate",
    "picture.transpose(Image.Transpose.ROTATE_90)": "rotate",
    "picture.transpose(method=Image.Transpose.FLIP_LEFT_RIGHT)": "flip",
    "picture.copy().thumbnail((9, 9))": "resize",
    "picture.filter(ImageFilter.SHARPEN).filter(ImageFilter.GaussianBlur(1))": "sharpen blur",
    "picture.convert('L').point(lambda tone: 255 * (tone > 99))": "grayscale threshold",
    "list(map(ImageOps.invert, [picture] * 2))": "invert invert",
    "cv2.cvtColor(array, cv2.COLOR_BGR2RGB)[:, :, ::-1][..., 0]": "",
    "cv2.createCLAHE().apply(cv2.cvtColor(array, cv2.COLOR_BGR2GRAY))": "grayscale equalize",
    "cv2.threshold(array, 9, 255, cv2.THRESH_BINARY)": "threshold",
    "cv2.warpAffine(array, cv2.getRotationMatrix2D((9, 9), 30, 1), (80, 60))": "rotate",
    "cv2.fastNlMeansDenoisingColored(array)": "denoise",
    "np.rot90(np.flip(array, axis=-1))": "rotate",
    "array[:, ::-1]": "flip",
    "array[::2, ::2]": "resize",
    "array[np.s_[5:], ...]": "crop",
    "array[40:10:-1]": "crop flip",
    "255 - array": "invert",
    "np.clip((array[:30] / 255) ** 0.5 * 255, 0, 255)": "crop enhance",
    "array *= 2": "enhance",
    "array[3, 4], array[array > 9], array[9:9], array[:], array[(9 > 5) * 2]": "",
    "array[:9, :9] = 0": "",
    "np.ones((50, 4))[:9, :2] * 2, np.flip([1, 2]), 'text'[1:], picture.save(out + '.png')": "",
}


def test_each_operation_is_filed_once_under_the_tool_that_it_amounts_to(bench):
    assert "failed" not in run_code(START + "\n".join(FILED), bench, 0)
    by_line = {
        code: " ".join(own.tool for own in bench.events if own.arguments["line"] == line)
        for line, code in enumerate(FILED, 5)
    }
    assert by_line == FILED


def test_a_crash_is_a_failed_event_after_what_was_done(bench):
    code = "picture.crop((0, 0, 9, 9)).save(out + '/a.png')\nprint('so far')\npicture.resize(0)"
    told = run_code(START + code + "\npicture.rotate(5)", bench, 0)
    assert [(own.tool, own.ok, own.images) for own in bench.events] == [
        ("crop", True, [1]),
        (SCRIPT, False, []),
    ]
    assert told.startswith("so far")
    assert "line 7" in told
    assert "TypeError" in bench.events[1].output["error"]
    assert "SyntaxError" in run_code("print(", bench, 1)
    assert run_code("print(open('pictures/1.png', 'rb').read(4))\nraise SystemExit", bench, 2) == (
        r"b'\x89PNG'"
    )
    assert tools(bench) == ["crop", SCRIPT, SCRIPT]


def test_saved_files_are_not_trusted(bench, tmp_path):
    Image.new("RGB", (3, 3)).save(private := tmp_path / "private.png")
    code = f"""
os.symlink({str(private)!r}, out + "/link.png")
os.mkfifo(out + "/pipe.png")
open(out + "/words.png", "w").write("words")
Image.new("1", (10_000, 10_000)).save(out + "/bomb.png")
Image.new("RGBA", (4, 4)).save(out + "/clear.png")
"""
    told = run_code(START + code, bench, 0)
    assert '"words.png" was not taken' in told
    assert "more than 80 million pixels" in told
    assert bench.pictures[1:] == [Image.new("RGB", (4, 4), "white")]
    assert [(own.tool, own.images) for own in bench.events] == [(IN_CODE, [1])]


def test_the_code_reaches_no_file_key_or_server_and_has_little_room(bench, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "secret")
    (private := tmp_path / "private").write_text("secret")
    with socket.create_server(("127.0.0.1", 0)) as server:
        code = f"""
import socket
print("secret" in str(os.environ))
for attempt in (
    lambda: open({str(private)!r}),
    lambda: socket.create_connection({server.getsockname()}),
    lambda: open("pictures/0.png", "w"),
    lambda: __import__("pydantic"),
    lambda: np.ones(4 * 2**30, "uint8"),
    lambda: [open(str(name), "wb").write(bytes(100 * 2**20)) for name in range(3)],
    input,
):
    try:
        attempt()
    except Exception as error:
        print(type(error).__name__)
"""
        told = run_code(START + code, bench, 0)
    assert told.split() == (
        "False FileNotFoundError PermissionError OSError ModuleNotFoundError MemoryError OSError "
        "EOFError".split()
    )


@pytest.mark.parametrize(
    ("code", "events", "fault"),
    [
        ("picture.rotate(9)\nimport time\ntime.sleep(60)", 1, "more than 0.5 seconds"),
        ("while True: array[:9]", 500, "after 500 image operations"),
        ("while True: google_search('again')", 15, "no call of a tool is left"),
        ("for at in range(99): picture.save(f'{out}/{at}.png')", 20, "after saving 20 files"),
        ("print('long ' * 99999, 'end')\nos._exit(0)", 0, "ended early"),
    ],
)
def test_a_script_is_stopped_at_its_limits(bench, code, events, fault):
    told = run_code(START + code, bench, 0, seconds=0.5 if "sleep" in code else 180)
    assert [own.ok for own in bench.events] == [*[True] * events, False]
    assert fault in bench.events[-1].output["error"]
    assert fault in told
    assert len(told) < 6200


def test_without_bubblewrap_the_code_does_not_run(bench, monkeypatch):
    monkeypatch.setenv("PATH", "")
    code = START + "ImageOps.flip(picture).save(out + '/a.jpg')"
    with pytest.raises(InputError, match="`bwrap` was not found"):
        run_code(code, bench, 0)
    assert tools(bench) == []


def test_the_rules_name_the_functions_on_the_bench(bench):
    assert "google_search(query): Search." in code_rules(bench)
    assert "crop(" not in code_rules(bench)


@pytest.mark.parametrize(
    ("code", "declared"),
    [
        ("if False:\n a.crop(b).resize(c)", "crop resize"),
        ("a[1:2, 3:4]; np.rot90(a); a.convert('RGB'); a.save(b)", ""),
        ("a.convert('L'); cv2.Canny(a, 1, 2); ImageEnhance.Color(a).enhance(2)", "enhance " * 3),
        ("a.transpose(Image.ROTATE_90); ImageOps.mirror(a)", "rotate flip"),
        ("n = 2\nfor x in range(n):\n for y in (1, 2): a.crop(x)", "crop " * 4),
        ("turns = [9, 8]\n[a.rotate(x) for _, x in enumerate(turns)]", "rotate " * 2),
        ("for x in a.crop(b).split():\n x.rotate(9)", "crop rotate"),
        ("for x in range(1000000000000000000000000): a.crop(x)", "crop " * 10_000),
        ("a = enumerate(a)\nfor x in a: x.crop(b)", "crop"),
        ("a.crop(", ""),
    ],
    ids=range(10),
)
def test_upstream_counts_from_the_source(code, declared):
    assert declared_operations(code) == declared.split()
