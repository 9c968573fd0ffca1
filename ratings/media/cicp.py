"""Colour that a file names by the code numbers of ITU-T H.273, in place of an ICC profile.

HEIC and AVIF keep them in an `nclx` box, and PNG in a `cICP` chunk.
"""

import struct
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pillow_heif
from numpy.typing import NDArray
from PIL import Image

_Floats = NDArray[np.floating[Any]]

_UNSPECIFIED = 2
_BT709, _BT2020, _DISPLAY_P3 = 1, 9, 12
_SRGB_CURVE, _PQ, _HLG = 13, 16, 18
# Encoders put the curves of ordinary video on stills that are meant to be shown as sRGB.
_LIKE_SRGB_CURVE = (1, _UNSPECIFIED, 6, 14, 15)

# The x and y of red, green and blue. All have the same white.
_PRIMARIES = {
    _BT709: ((0.64, 0.33), (0.30, 0.60), (0.15, 0.06)),
    5: ((0.64, 0.33), (0.29, 0.60), (0.15, 0.06)),  # BT.601, 625 lines
    6: ((0.63, 0.34), (0.31, 0.595), (0.155, 0.07)),  # BT.601, 525 lines
    _BT2020: ((0.708, 0.292), (0.170, 0.797), (0.131, 0.046)),
    _DISPLAY_P3: ((0.680, 0.320), (0.265, 0.690), (0.150, 0.060)),
}
_D65 = (0.3127, 0.3290)
_HDR_WHITE = 203
"""The cd/m² of white paper in an HDR picture, by ITU-R BT.2408."""
_KNEE = 0.5
"""HDR light above this share of white is compressed, to leave room for highlights."""


@dataclass(frozen=True)
class Codes:
    primaries: int
    curve: int


def codes_of(image: Image.Image, data: bytes) -> Codes | None:
    """None if the file has no codes, or ones that we cannot convert."""
    primaries, curve = _png_codes(data) if image.format == "PNG" else _nclx_codes(image, data)
    primaries = _BT709 if primaries == _UNSPECIFIED else primaries
    curve = _SRGB_CURVE if curve in _LIKE_SRGB_CURVE else curve
    return Codes(primaries, curve) if primaries in _PRIMARIES and curve in _CURVES else None


def _png_codes(data: bytes) -> tuple[int, int]:
    """Pillow passes over this chunk. Where there is one, it outranks an ICC profile."""
    start, kind = 8, b""
    while kind != b"IDAT" and start + 12 <= len(data):
        length, kind, primaries, curve = struct.unpack_from(">I4sBB", data, start)
        if kind == b"cICP":
            return primaries, curve
        start += length + 12
    return 0, 0


def _nclx_codes(image: Image.Image, data: bytes) -> tuple[int, int]:
    info = image.info
    if image.format == "AVIF":
        # Pillow does not tell, but libheif reads the same container.
        try:
            info = pillow_heif.open_heif(data).info
        except Exception:  # What it cannot read may still be sound to Pillow.
            return 0, 0
    # pillow-heif gives these only for a picture that has no ICC profile.
    nclx = info.get("nclx_profile", {})
    return nclx.get("color_primaries", 0), nclx.get("transfer_characteristics", 0)


def in_srgb(image: Image.Image, codes: Codes) -> Image.Image:
    """From RGB to RGB. Colours that sRGB lacks are clipped, as they are with an ICC profile."""
    if codes == Codes(_BT709, _SRGB_CURVE):
        return image
    to_xyz = _to_xyz(codes.primaries)
    light = _CURVES[codes.curve](np.linspace(0, 1, 256)).astype(np.float32)[np.asarray(image)]
    if codes.curve == _HLG:
        # From the scene's light to that of BT.2100's reference display, of 1,000 cd/m².
        light *= (light @ to_xyz[1])[..., None] ** 0.2 * (1000 / _HDR_WHITE)
    light = (light @ np.linalg.solve(_to_xyz(_BT709), to_xyz).T).clip(0)
    if codes.curve in (_PQ, _HLG):
        light = _tone_mapped(light)
    light = light.clip(max=1)
    signal = np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    return Image.fromarray((255 * signal).round().astype(np.uint8))


def _to_xyz(primaries: int) -> _Floats:
    *colours, white = ((x / y, 1, (1 - x - y) / y) for x, y in (*_PRIMARIES[primaries], _D65))
    columns = np.transpose(colours)
    return np.asarray(columns * np.linalg.solve(columns, white), np.float32)


def _tone_mapped(light: _Floats) -> _Floats:
    """Reinhard's curve above the knee. A pixel's channels are scaled alike, to keep its hue."""
    excess = (light.max(axis=-1, keepdims=True) - _KNEE).clip(0)
    compressed = excess / (1 + excess / (1 - _KNEE))
    return np.asarray(light * ((_KNEE + compressed) / (_KNEE + excess)))


def _from_srgb(signal: _Floats) -> _Floats:
    return np.where(signal <= 0.04045, signal / 12.92, ((signal + 0.055) / 1.055) ** 2.4)


def _from_pq(signal: _Floats) -> _Floats:
    root = signal ** (1 / 78.84375)
    share = ((root - 0.8359375).clip(0) / (18.8515625 - 18.6875 * root)) ** (16384 / 2610)
    return np.asarray(share * (10_000 / _HDR_WHITE))


def _from_hlg(signal: _Floats) -> _Floats:
    bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
    return np.where(signal <= 0.5, signal**2 / 3, bright)


# From a signal between 0 and 1 to light.
_CURVES: dict[int, Callable[[_Floats], _Floats]] = {
    4: lambda signal: signal**2.2,
    5: lambda signal: signal**2.8,
    8: lambda signal: signal,
    _SRGB_CURVE: _from_srgb,
    _PQ: _from_pq,
    _HLG: _from_hlg,
}
