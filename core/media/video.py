"""Evenly spaced frames of a video."""

from bisect import bisect_right
from collections.abc import Iterator
from typing import Any

from .. import limits
from ..errors import RowError
from .pictures import evenly_spaced, scaled_jpeg

FRAME_SIDE = 768
# Containers only: a playlist would have FFmpeg open other files and addresses.
_FORMATS = "mov,matroska,avi,mpegts,mpeg,flv,ogg,asf,gif"


def video_frames(path: str, count: int) -> list[tuple[float, bytes]]:
    """The middle frame of each of `count` equal runs of frames, as its second and a JPEG."""
    import av

    try:
        with (
            open(path, "rb") as file,
            av.open(file, options={"format_whitelist": _FORMATS}) as video,
        ):
            frames = list(_chosen(video, count)) if video.streams.video else []
    except (av.FFmpegError, OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", error)
        raise RowError("broken_media", f"cannot be decoded ({cause}); replace it") from None
    if not frames:
        raise RowError("broken_media", "has no frames; replace it")
    return frames


def _chosen(video: Any, count: int) -> Iterator[tuple[float, bytes]]:
    stream = video.streams.video[0]
    _pixels(stream)
    # Headers often lack or misstate the length; the packets do not, and need no decoding.
    packets = sorted(
        (packet.dts if packet.pts is None else packet.pts, packet.is_keyframe)
        for packet in video.demux(stream)
        if packet.size and not packet.is_discard and (packet.pts, packet.dts) != (None, None)
    )
    times = [time for time, _ in packets]
    keys = [time for time, key in packets if key] or times[:1]
    decoded: Iterator[Any] = iter(())
    passed = 0
    for target in evenly_spaced(times, count):
        before = max(1, bisect_right(keys, target))
        run = bisect_right(times, target) - bisect_right(times, keys[before - 1])
        if run * _pixels(stream) > limits.VIDEO_PIXELS:
            raise RowError(
                "too_large",
                f"has a frame {run:,} after the last key frame; encode it with more of them",
            )
        if before > passed:
            decoded = _from_keyframe(video, stream, keys[:before], target)
            passed = before
        frame = next((own for own in decoded if _pixels(own) and _time(own) >= target), None)
        if frame is None:
            raise RowError("broken_media", "ends before its last frames; replace it")
        upright = frame.to_image().rotate(frame.rotation, expand=True)
        yield float((target - times[0]) * stream.time_base), scaled_jpeg(upright, FRAME_SIDE)


def _pixels(sized: Any) -> int:
    """A frame may be larger than its stream says."""
    if (pixels := int(sized.width * sized.height)) > limits.PICTURE_PIXELS:
        raise RowError("too_large", "has frames of more than 80 million pixels; scale it down")
    return pixels


def _time(frame: Any) -> int:
    return int((frame.dts or 0) if frame.pts is None else frame.pts)


def _from_keyframe(video: Any, stream: Any, keys: list[int], target: int) -> Iterator[Any]:
    """Some containers seek roughly, so a landing past the target is tried again from earlier."""
    for start in (*keys[:-3:-1], keys[0] - 2**31):
        video.seek(start, stream=stream)
        frames = video.decode(stream)
        if (first := next(frames, None)) is not None and _time(first) <= target:
            break
    yield from filter(None, [first])
    yield from frames
