"""Turns a sound into one that browsers play. Listeners judge its quality, so nothing is lost."""

import io
from pathlib import Path

import numpy as np
from av import AudioResampler
from PIL import Image, ImageDraw

from ratings import limits
from ratings.errors import InvalidInput
from ratings.media import pictures, streams
from ratings.media.prepared import Prepared, Tell

# Any other codec is decoded, and stored as FLAC.
_COPIED_INTO = {
    **{"mp3": "mp3", "aac": "m4a", "flac": "flac", "opus": "weba", "vorbis": "ogg"},
    **dict.fromkeys(("pcm_u8", "pcm_s16le", "pcm_s24le", "pcm_f32le"), "wav"),
}
_BARS, _BAR_PIXELS, _HEIGHT = 64, 12, 384
_SLICE = 256


def prepare(path: Path, folder: Path, tell: Tell, *, may_copy: bool) -> Prepared:
    with streams.read(path) as source:
        if (sound := streams.sound_of(source)) is None:
            raise InvalidInput(streams.DAMAGED)
        reader = streams.Reader(source, limits.SOUND_SECONDS, tell)
        copied_into = _COPIED_INTO.get(streams.codec_of(sound)) if may_copy else None
        depth = "s16" if sound.cctx.format and sound.cctx.format.bits <= 16 else "s32"
        mixer, peaks, seconds = AudioResampler("flt", "mono", frame_size=_SLICE * 64), [], 0.0
        with streams.write(target := folder / f"sound.{copied_into or 'flac'}") as output:
            writer = (
                streams.Copy(sound, output)
                if copied_into
                else streams.SoundConversion(sound, output, "flac", format=depth)
            )
            for packet in reader.packets(sound):
                for frame in packet.decode():
                    seconds += frame.samples / frame.sample_rate
                    frame.pts = None
                    peaks += [_peaks(mixed.to_ndarray()) for mixed in mixer.resample(frame)]
                    if isinstance(writer, streams.SoundConversion):
                        writer.encode(frame)
                if copied_into:
                    writer.write(packet)
            if not seconds:
                raise InvalidInput("It holds no sound.")
            peaks += [_peaks(mixed.to_ndarray()) for mixed in mixer.resample(None)]
            writer.finish()
    return Prepared("sound", _waveform(np.concatenate(peaks)), [target], seconds)


def _peaks(samples: np.ndarray) -> np.ndarray:
    return np.maximum.reduceat(np.abs(samples[0]), np.arange(0, samples.shape[1], _SLICE))


def _waveform(peaks: np.ndarray) -> pictures.Picture:
    """Grey on nothing, which suits a light page and a dark one."""
    bars = np.nan_to_num(np.maximum.reduceat(peaks, np.arange(_BARS) * len(peaks) // _BARS))
    image = Image.new("RGBA", (_BARS * _BAR_PIXELS, _HEIGHT))
    draw = ImageDraw.Draw(image)
    for at, share in enumerate(bars / max(bars.max(), 0.05)):
        left, reach = at * _BAR_PIXELS + 2, 4 + share * 0.4 * _HEIGHT
        box = left, _HEIGHT / 2 - reach, left + _BAR_PIXELS - 5, _HEIGHT / 2 + reach
        draw.rounded_rectangle(box, 3, fill=(140, 136, 132))
    image.save(file := io.BytesIO(), "PNG", compress_level=1)
    return pictures.prepare(file.getvalue())
