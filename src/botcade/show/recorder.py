"""Recording a playback as a GIF, an MP4 or a PNG, with no display."""

import io
import math
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import pygame
from PIL import Image

from botcade.core.errors import InputError, import_extra
from botcade.core.files import PathLike, replacing
from botcade.show.playback import Playback

GIF_FPS = 30  # at most; viewers slow down a GIF that asks for much more
GIF_SIDE = 800  # at most, as a GIF is held in memory until it is written
LONGEST = {".gif": 120, ".mp4": 3600, ".png": 86_400}  # seconds
PALETTE_SAMPLES = 8


def check_recording(path: PathLike, seconds: float) -> str:
    """The kind of file asked for, if it can be made."""
    kind = Path(path).suffix.lower()
    if kind not in LONGEST:
        raise InputError(f"{path}: a recording's name must end in .gif, .mp4 or .png")
    if not 0 < seconds <= LONGEST[kind]:
        raise InputError(f"--seconds must be above 0 and, for a {kind}, at most {LONGEST[kind]:,}")
    return kind


def record(playback: Playback, path: PathLike, seconds: float) -> None:
    """Record until the episode ends or `seconds` of it have passed. A PNG is the last frame."""
    kind = check_recording(path, seconds)
    with replacing(path) as draft:
        if kind == ".gif":
            draft.write_bytes(gif(playback, seconds))
        elif kind == ".mp4":
            _write_mp4(playback, draft, seconds)
        else:
            while playback.tick < seconds * playback.view.fps and not playback.finished:
                playback.advance()
            _image(next(_frames(playback, math.inf, 1))).save(draft)


def _frames(playback: Playback, seconds: float, stride: int) -> Iterator[pygame.Surface]:
    surface = pygame.Surface(playback.size, depth=32)
    while True:
        playback.draw(surface)
        yield surface
        if playback.finished or playback.tick + stride >= seconds * playback.view.fps:
            return
        playback.advance(stride)


def _image(surface: pygame.Surface) -> Image.Image:
    return Image.frombytes("RGB", surface.get_size(), pygame.image.tobytes(surface, "RGB"))


def gif(playback: Playback, seconds: float, side: int = GIF_SIDE, fps: int = GIF_FPS) -> bytes:
    """A GIF no larger than `side` either way, of at most `fps` frames a second."""
    stride = math.ceil(playback.view.fps / fps)
    shrink = min(1.0, side / max(playback.size))
    frames = [
        _image(pygame.transform.smoothscale_by(frame, shrink) if shrink < 1 else frame)
        for frame in _frames(playback, seconds, stride)
    ]
    # One palette for all frames is faster than one each, and does not flicker.
    samples = [*frames[:: max(1, len(frames) // PALETTE_SAMPLES)], frames[-1]]
    width, height = frames[0].size
    sheet = Image.new("RGB", (width, height * len(samples)))
    for index, sample in enumerate(samples):
        sheet.paste(sample, (0, index * height))
    palette = sheet.resize((width // 2, sheet.height // 2), Image.Resampling.NEAREST).quantize(255)
    for index, frame in enumerate(frames):
        frames[index] = frame.quantize(palette=palette, dither=Image.Dither.NONE)
    # A GIF counts in hundredths of a second: round the running time, so that it keeps pace.
    ends = [
        10 * round(100 * index * stride / playback.view.fps) for index in range(len(frames) + 1)
    ]
    durations = [end - start for start, end in pairwise(ends)]
    file = io.BytesIO()
    frames[0].save(
        file,
        "GIF",
        save_all=True,
        append_images=frames[1:],
        duration=durations,
        loop=0,
        optimize=False,
    )
    return file.getvalue()


def _write_mp4(playback: Playback, path: Path, seconds: float) -> None:
    ffmpeg = import_extra("imageio_ffmpeg", "video")
    path.touch()  # so that an unwritable place is reported as such, not as ffmpeg's broken pipe
    writer = ffmpeg.write_frames(
        str(path), playback.size, fps=playback.view.fps, macro_block_size=2, quality=7,
        output_params=["-preset", "veryfast"], ffmpeg_log_level="error",
    )  # fmt: skip
    writer.send(None)
    try:
        for frame in _frames(playback, seconds, 1):
            writer.send(pygame.image.tobytes(frame, "RGB"))
    finally:
        writer.close()
