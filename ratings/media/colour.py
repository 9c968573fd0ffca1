"""Brings decoded pixels to 8 bits a channel, and then to sRGB."""

import io
from functools import lru_cache
from itertools import product
from typing import cast

from PIL import Image, ImageChops, ImageCms

from ratings.media import cicp

_PROBE_LEVELS = range(0, 256, 51)


def eight_bit(image: Image.Image) -> Image.Image:
    """The picture in a mode that resizes smoothly: L, LA, RGB, RGBA or CMYK."""
    if is_deep_grey(image):
        return _scaled_grey(image)
    if image.has_transparency_data:
        mode = "LA" if image.mode in ("1", "L", "LA") else "RGBA"
    elif image.mode in ("L", "CMYK"):
        mode = image.mode
    else:
        mode = "L" if image.mode == "1" else "RGB"
    return image if image.mode == mode else image.convert(mode)


def is_deep_grey(image: Image.Image) -> bool:
    return image.mode.startswith(("I", "F"))


def _scaled_grey(image: Image.Image) -> Image.Image:
    """`convert` would clip every level above 255 to white."""
    levels = image if image.mode in ("I;16", "F") else image.convert("I")
    brightest = cast(float, levels.getextrema()[1])
    white = max(1.0 if image.mode == "F" else 65535, brightest)
    return levels.point(lambda level: level * (255 / white) + 0.5).convert("L")


def in_srgb(image: Image.Image, profile: object) -> Image.Image:
    """An `eight_bit` picture as RGB, or as RGBA if any of it is see-through.

    The profile is an ICC profile's bytes or `cicp.Codes`. Anything else stands for sRGB.
    """
    alpha = image.getchannel("A") if image.mode.endswith("A") else None
    if alpha:
        image = image.convert(image.mode.removesuffix("A"))
    transform = _transform(profile, image.mode) if isinstance(profile, bytes) else None
    if transform:
        image = transform.apply(image)
    elif image.mode != "RGB":
        image = image.convert("RGB")
    if isinstance(profile, cicp.Codes):
        image = cicp.in_srgb(image, profile)
    if alpha and alpha.getextrema() != (255, 255):
        image.putalpha(alpha)
    return image


@lru_cache(maxsize=8)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None where there is nothing to do. Like a browser, this ignores a broken profile."""
    try:
        transform = ImageCms.buildTransform(
            ImageCms.ImageCmsProfile(io.BytesIO(profile)),
            ImageCms.createProfile("sRGB"),
            mode,
            "RGB",
            flags=ImageCms.Flags.NOCACHE,  # Threads share the transform.
        )
    except (OSError, ImageCms.PyCMSError):
        return None
    return None if mode == "RGB" and _changes_nothing(transform) else transform


def _changes_nothing(transform: ImageCms.ImageCmsTransform) -> bool:
    """Many cameras embed sRGB itself, under many names, and converting is slow."""
    colours = bytes(level for colour in product(_PROBE_LEVELS, repeat=3) for level in colour)
    probe = Image.frombytes("RGB", (len(colours) // 3, 1), colours)
    return max(ImageChops.difference(probe, transform.apply(probe)).tobytes()) <= 1
