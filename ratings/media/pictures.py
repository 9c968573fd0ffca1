"""Turns a user's picture into the renditions that are served: upright, sRGB, no metadata."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from math import ceil
from typing import Literal

import pillow_heif
from PIL import ExifTags, Image, ImageSequence, JpegImagePlugin, UnidentifiedImageError

from ratings import limits
from ratings.errors import N_, InvalidInput, check_bytes
from ratings.limits import SIZES
from ratings.media import cicp
from ratings.media.colour import eight_bit, in_srgb, is_deep_grey

pillow_heif.register_heif_opener()
# Pillow has one limit for all formats. It refuses at twice that, and `_open` is stricter.
Image.MAX_IMAGE_PIXELS = limits.JPEG_PIXELS // 2
warnings.simplefilter("ignore", Image.DecompressionBombWarning)

_JPEG_START = b"\xff\xd8\xff"
_OTHER_FORMATS = ("PNG", "GIF", "WEBP", "AVIF", "HEIF", "TIFF", "BMP")
# The further frames of other formats are pages, previews or depth maps.
_ANIMATED_FORMATS = ("PNG", "GIF", "WEBP", "AVIF")
_QUALITY = 85
_PREVIEW_OR_MASK = 0b101
_BAND_PIXELS = 1_000_000
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


class HasPages(InvalidInput):
    """A TIFF that is a document."""


@dataclass(frozen=True)
class Picture:
    width: int
    """Of the largest rendition, as is `height`."""
    height: int
    extension: Literal["jpg", "webp"]
    renditions: dict[int, bytes]
    """One for each of SIZES. A small picture is never enlarged, so some may be the same."""


@dataclass(frozen=True)
class _Frames:
    """A decoded picture. A still has one frame and no durations."""

    images: list[Image.Image]
    durations: list[int]
    plays: int = 0
    """0 is for ever."""


def prepare(data: bytes) -> Picture:
    """Safe to call from many threads, which run in parallel."""
    check_bytes(len(data), limits.PICTURE_BYTES)
    frames = _decode(data)
    width, height = frames.images[0].size
    plain = not frames.durations and frames.images[0].mode == "RGB"
    renditions: dict[int, bytes] = {}
    encoded = b""
    for side in sorted(SIZES, reverse=True):
        if not encoded or max(frames.images[0].size) > side:
            # Each size is made from the one before, in place, so an animation is held only once.
            for index, image in enumerate(frames.images):
                frames.images[index] = _resized(image, _fitted((width, height), side))
            encoded = _as_jpeg(frames.images[0], data) if plain else _as_webp(frames)
        renditions[side] = encoded
    return Picture(width, height, "jpg" if plain else "webp", renditions)


def page_numbers(tiff: Image.Image) -> list[int]:
    """Those of its frames that are pages, and not previews or masks. It stops past the limit."""
    frames = islice(ImageSequence.Iterator(tiff), 2 * limits.PAGES + 2)
    kinds = [frame.getexif().get(ExifTags.Base.NewSubfileType, 0) for frame in frames]
    tiff.seek(0)
    return [number for number, kind in enumerate(kinds) if not kind & _PREVIEW_OR_MASK]


def pages(tiff: Image.Image, numbers: list[int], side: int) -> Iterator[Image.Image]:
    for number in numbers:
        with _explaining_failures():
            tiff.seek(number)
            if tiff.width * tiff.height > limits.PIXELS:
                raise _too_many_pixels(limits.PIXELS)
            page = _largest_rendition(tiff, None, side)
        yield page


def _decode(data: bytes) -> _Frames:
    with _explaining_failures(), _open(data) as image:
        if image.format == "TIFF" and len(page_numbers(image)) > 1:
            raise HasPages(N_("The file has several pages. Choose one with a single picture."))
        codes = cicp.codes_of(image, data)
        if image.format in _ANIMATED_FORMATS and getattr(image, "is_animated", False):
            return _animation(image, codes)
        return _Frames([_largest_rendition(image, codes)], [])


@contextmanager
def _explaining_failures() -> Iterator[None]:
    try:
        yield
    except InvalidInput:
        raise
    except UnidentifiedImageError as error:
        message = N_("This is not a %(formats)s or BMP picture, or it is damaged.")
        raise InvalidInput(message, formats="JPEG, PNG, GIF, WebP, HEIC, AVIF, TIFF") from error
    except Image.DecompressionBombError as error:
        raise _too_many_pixels(limits.PIXELS) from error
    except MemoryError as error:
        raise InvalidInput(
            N_("There is not enough memory for this picture. Make it smaller.")
        ) from error
    except Exception as error:  # Each decoder fails in its own ways, and documents few of them.
        raise InvalidInput(
            N_("The picture is damaged or cut short. Save or copy it again.")
        ) from error


def _open(data: bytes) -> Image.Image:
    if data.startswith(_JPEG_START):
        try:
            image: Image.Image = JpegImagePlugin.JpegImageFile(io.BytesIO(data))
        except Image.DecompressionBombError as error:
            raise _too_many_pixels(limits.JPEG_PIXELS) from error
        limit = limits.PIXELS if image.info.get("progressive") else limits.JPEG_PIXELS
    else:
        image = Image.open(io.BytesIO(data), formats=_OTHER_FORMATS)
        limit = limits.PIXELS
    if image.width * image.height > limit:
        raise _too_many_pixels(limit)
    return image


def _too_many_pixels(limit: int) -> InvalidInput:
    message = N_("The picture has more than %(megapixels)s megapixels. Make it smaller.")
    return InvalidInput(message, megapixels=limit // 10**6)


def _largest_rendition(
    image: Image.Image, codes: cicp.Codes | None, side: int = max(SIZES)
) -> Image.Image:
    """Shrinks first, so that turning and colour conversion have few pixels to work on."""
    size = _fitted(image.size, side)
    image.draft(None, size)
    image.load()
    result = in_srgb(_shrunk(image, size), codes or image.info.get("icc_profile"))
    turn = _turn(image)
    result = result.copy() if turn is None else result.transpose(turn)
    result.info = {}
    return result


def _shrunk(image: Image.Image, size: tuple[int, int]) -> Image.Image:
    """A large picture is first reduced band by band, since Pillow would copy it whole to do so."""
    factor = max(image.size) // (2 * max(size))
    # Deep grey is scaled by its brightest pixel, which one band does not know.
    if factor < 2 or is_deep_grey(image):
        return _resized(eight_bit(image), size)
    width, height = image.size
    rows = factor * max(1, _BAND_PIXELS // (factor * width))
    mode = eight_bit(image.crop((0, 0, 1, 1))).mode
    reduced = Image.new(mode, (ceil(width / factor), ceil(height / factor)))
    for top in range(0, height, rows):
        band = image.crop((0, top, width, min(top + rows, height)))
        reduced.paste(eight_bit(band).reduce(factor), (0, top // factor))
    return reduced.resize(size, Image.Resampling.BICUBIC, (0, 0, width / factor, height / factor))


def _turn(image: Image.Image) -> Image.Transpose | None:
    try:
        return _TURNS.get(image.getexif().get(ExifTags.Base.Orientation, 1))
    except Exception:  # Broken EXIF is common, and no reason to refuse sound pixels.
        return None


def _animation(image: Image.Image, codes: cicp.Codes | None) -> _Frames:
    # Count before keeping anything. A GIF states no total, and its frames may grow as it goes.
    pixels, canvas = 0, image.size
    for count, frame in enumerate(ImageSequence.Iterator(image), 1):
        if frame.width > 2 * canvas[0] or frame.height > 2 * canvas[1]:
            raise InvalidInput(
                N_("The animation is damaged: a frame lies far outside the picture.")
            )
        pixels += frame.width * frame.height
        if count > limits.FRAMES or pixels > limits.ANIMATION_PIXELS:
            raise InvalidInput(
                N_(
                    "The animation has more than %(frames)s frames, or more than "
                    "%(megapixels)s megapixels in all. Shorten or shrink it."
                ),
                frames=f"{limits.FRAMES:,}",
                megapixels=limits.ANIMATION_PIXELS // 10**6,
            )
    images, durations = [], []
    for frame in ImageSequence.Iterator(image):
        if frame.info.get("default_image") and frame.tell() == 0:
            continue  # An animated PNG's stand-in for programs that cannot play it.
        visible = frame if frame.size == canvas else frame.crop((0, 0, *canvas))
        images.append(_largest_rendition(visible, codes))
        duration = round(frame.info.get("duration") or 0)
        # Browsers show a frame of 10 ms or less for 100 ms, and files are made to suit.
        durations.append(min(duration, 600_000) if duration > 10 else 100)
    image.seek(0)
    return _Frames(images, durations, min(image.info.get("loop", 1), 0xFFFF))


def _fitted(size: tuple[int, int], side: int) -> tuple[int, int]:
    scale = min(1.0, side / max(size))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def _resized(image: Image.Image, size: tuple[int, int]) -> Image.Image:
    if image.size == size:
        return image
    if image.size == (2 * size[0], 2 * size[1]):
        return image.reduce(2)
    return image.resize(size, Image.Resampling.BICUBIC, reducing_gap=2.0)


def _as_jpeg(image: Image.Image, original: bytes) -> bytes:
    # Halving the colour detail suits photos, but smears the sharp edges of drawings and logos.
    drawing = original.startswith((b"\x89PNG", b"GIF"))
    output = io.BytesIO()
    image.save(output, "JPEG", quality=_QUALITY, subsampling="4:4:4" if drawing else "4:2:0")
    return output.getvalue()


def _as_webp(frames: _Frames) -> bytes:
    first, *rest = frames.images
    output = io.BytesIO()
    first.save(
        output,
        "WEBP",
        quality=_QUALITY,
        method=2,
        save_all=bool(rest),
        append_images=rest,
        duration=frames.durations,
        loop=frames.plays,
    )
    return output.getvalue()
