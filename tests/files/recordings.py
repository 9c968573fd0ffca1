"""Made-up sounds, videos and documents, in the forms that devices and programs write."""

import io
from fractions import Fraction

import av
import numpy as np
from PIL import Image, ImageDraw

SECRET = "Model Seven"
"""In every file's metadata."""


def sound(container="wav", codec="pcm_s16le", *, seconds=1.0, pitch=440, rate=48_000):
    file = io.BytesIO()
    with av.open(file, "w", container) as output:
        output.metadata["artist"] = SECRET
        _add_tone(output, _tone_stream(output, codec, rate), seconds, pitch)
    return file.getvalue()


def _tone_stream(output, codec, rate=48_000):
    stream = output.add_stream(codec, rate, {"strict": "experimental"}, layout="stereo")
    stream.metadata["title"] = SECRET
    return stream


def _add_tone(output, stream, seconds, pitch):
    time = np.arange(int(seconds * stream.cctx.rate)) / stream.cctx.rate
    wave = 0.4 * np.sin(2 * np.pi * pitch * time) * (0.6 + 0.4 * np.sin(time * pitch / 40))
    frame = av.AudioFrame.from_ndarray(np.stack([wave, wave]).astype("f4"), "fltp", "stereo")
    frame.sample_rate, frame.pts, frame.time_base = (
        stream.cctx.rate,
        0,
        Fraction(1, stream.cctx.rate),
    )
    output.mux(stream.encode(frame) + stream.encode(None))


def video(
    container="mp4",
    codec="libx264",
    sound_codec="aac",
    *,
    size=(160, 96),
    frames=12,
    turned=0,
    pixels="yuv420p",
    curve=None,
    shade=200,
):
    """As stored, its left half is red. `turned` is in degrees counter-clockwise, for showing."""
    file = io.BytesIO()
    with av.open(file, "w", container) as output:
        output.metadata.update(comment=SECRET, location="+48.8577+002.2950/")
        stream = output.add_stream(
            codec, 12, {"x265-params": "log-level=none"} if "265" in codec else {}
        )
        context = stream.cctx
        (context.width, context.height), context.pix_fmt = size, pixels
        stream.metadata["handler_name"] = SECRET
        if curve:
            context.color_trc, context.color_primaries, context.colorspace = curve, 9, 9
        if turned:
            stream.set_display_rotation(turned)
        tone = sound_codec and _tone_stream(output, sound_codec)
        for number in range(frames):
            image = Image.new("RGB", size, (30, 30, shade))
            draw = ImageDraw.Draw(image)
            draw.rectangle((0, 0, size[0] // 2, size[1]), (220, 30, 30))
            draw.circle((size[0] * number / frames, size[1] / 2), size[1] / 12, "white")
            output.mux(stream.encode(av.VideoFrame.from_image(image)))
        output.mux(stream.encode(None))
        if tone:
            _add_tone(output, tone, frames / 12, 440)
    return file.getvalue()


def document(kind="PDF", pages=3, *, name="Script"):
    """Each page is a little darker than the last."""
    images = [Image.new("L", (620, 877), 255 - 10 * (number % 20)) for number in range(pages)]
    for number, image in enumerate(images, 1):
        for line in range(25):
            words = f"{name}, page {number}, line {line + 1}: the quick brown fox jumps over it"
            ImageDraw.Draw(image).text((40, 50 + 31 * line), words, font_size=17)
    file, options = io.BytesIO(), {"author": SECRET} if kind == "PDF" else {"artist": SECRET}
    images[0].save(file, kind, save_all=True, append_images=images[1:], **options)
    return file.getvalue()
