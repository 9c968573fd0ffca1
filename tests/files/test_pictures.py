import io
import struct
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from PIL import ExifTags, Image, ImageCms, ImageOps, ImageSequence, PngImagePlugin

from ratings.errors import InvalidInput
from ratings.formats.text import title_from
from ratings.limits import SIZES
from ratings.media.pictures import prepare
from tests.files.samples import damaged, picture, seeded
from tests.shared_data import shared

FORMATS = ["JPEG", "PNG", "GIF", "WEBP", "AVIF", "HEIF", "TIFF", "BMP"]


def served(data):
    return Image.open(io.BytesIO(prepare(data).renditions[max(SIZES)]))


def distance(one, other):
    return np.abs(np.asarray(one, float) - np.asarray(other, float)).mean()


def corners():
    image = Image.new("RGB", (2, 2))
    image.putdata([(255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255)])
    return image.resize((96, 64), Image.Resampling.NEAREST)


def animation(format, size=(40, 30), **options):
    first, *rest = (Image.new("RGB", size, colour) for colour in ("red", "lime", "blue"))
    return picture(first, format, save_all=True, append_images=rest, **options)


@pytest.fixture(scope="module")
def display_p3():
    with Image.open(shared("photos/iphone_13_pro_max.HEIC")) as image:
        return image.info["icc_profile"]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Landscape_1.jpg", (1600, 1067, "jpg")),
        ("Landscape_6.jpg", (1600, 1067, "jpg")),
        ("Landscape_7.jpg", (1600, 1067, "jpg")),
        ("flower.webp", (480, 360, "jpg")),
        ("frozenpond.mpo", (640, 480, "jpg")),
        ("iphone_13_pro_max.HEIC", (1200, 1600, "jpg")),
        ("pil123p.png", (162, 150, "webp")),
        ("pil_sample_cmyk.jpg", (100, 100, "jpg")),
        ("rotating-squares.gif", (80, 80, "webp")),
        ("seine_sdr_gainmap_srgb.jpg", (400, 300, "jpg")),
    ],
)
def test_real_photos_come_out_upright_sized_and_bare(name, expected):
    result = prepare(shared(f"photos/{name}").read_bytes())
    assert (result.width, result.height, result.extension) == expected
    for side in SIZES:
        image = Image.open(io.BytesIO(result.renditions[side]))
        assert max(image.size) == min(side, max(result.width, result.height))
        frames = [frame.copy() for frame in ImageSequence.Iterator(image)]
        # The GIF's 30 frames of 30 ms include repeats, which WebP stores as longer frames.
        playing_time = sum(frame.info.get("duration", 0) for frame in frames)
        assert playing_time == (900 if name.endswith(".gif") else 0)
        assert not {"exif", "xmp", "icc_profile", "photoshop", "comment", "mp"} & set(image.info)


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_orientation_is_applied(format, orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    data = picture(corners(), format, exif=exif)
    assert distance(served(data), ImageOps.exif_transpose(Image.open(io.BytesIO(data)))) < 8


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_keeps_its_colours(format):
    assert distance(served(picture(corners(), format)), corners()) < 8


def test_a_wide_gamut_is_converted(display_p3):
    # sRGB's pure red is (234, 51, 35) in Display P3.
    data = picture(Image.new("RGB", (16, 16), (234, 51, 35)), icc_profile=display_p3)
    assert served(data).getpixel((8, 8)) == pytest.approx((255, 0, 0), abs=4)


def coded(format, primaries, curve, colour, **options):
    image = Image.new("RGBA" if len(colour) == 4 else "RGB", (16, 16), colour)
    if format == "PNG":
        chunks = PngImagePlugin.PngInfo()
        chunks.add(b"cICP", bytes([primaries, curve, 0, 1]))
        return picture(image, pnginfo=chunks, **options)
    if format == "HEIF":
        return picture(
            image, format, color_primaries=primaries, transfer_characteristics=curve, **options
        )
    data = picture(image, format, **options)
    start = data.index(b"colrnclx") + 8
    return data[:start] + struct.pack(">HH", primaries, curve) + data[start + 4 :]


@pytest.mark.parametrize("format", ["HEIF", "AVIF", "PNG"])
@pytest.mark.parametrize(
    ("primaries", "curve", "colour", "expected"),
    [
        pytest.param(12, 13, (234, 51, 35), (255, 0, 0), id="Display P3"),
        pytest.param(12, 2, (234, 51, 35, 99), (255, 0, 0, 99), id="translucent, with no curve"),
        # By the matrix of ITU-R BT.2087.
        pytest.param(9, 14, (171, 111, 63), (200, 100, 50), id="BT.2020"),
        pytest.param(1, 8, (55, 55, 55), (128, 128, 128), id="linear"),
        # By ITU-R BT.2408, a grey card is 38% in both, and white paper 58% in PQ and 75% in HLG.
        pytest.param(9, 16, (97, 97, 97), (101, 101, 101), id="PQ grey"),
        pytest.param(9, 18, (97, 97, 97), (101, 101, 101), id="HLG grey"),
        pytest.param(9, 16, (148, 148, 148), (225, 225, 225), id="PQ paper"),
        pytest.param(9, 18, (191, 191, 191), (225, 225, 225), id="HLG paper"),
        pytest.param(9, 16, (255, 255, 255), (255, 255, 255), id="PQ peak"),
        pytest.param(9, 18, (0, 0, 0), (0, 0, 0), id="HLG black"),
        pytest.param(1, 1, (90, 60, 30), (90, 60, 30), id="video"),
        pytest.param(10, 13, (90, 60, 30), (90, 60, 30), id="unknown"),
    ],
)
def test_colour_named_by_codes_is_converted(format, primaries, curve, colour, expected):
    pixel = served(coded(format, primaries, curve, colour)).getpixel((8, 8))
    assert pixel == pytest.approx(expected, abs=4)


def test_codes_outrank_a_profile_only_in_a_png(display_p3):
    def shown(format):
        return served(coded(format, 1, 13, (234, 51, 35), icc_profile=display_p3)).getpixel((8, 8))

    assert shown("PNG") == pytest.approx((234, 51, 35), abs=4)
    assert shown("HEIF") == pytest.approx((255, 0, 0), abs=4)
    assert shown("AVIF") == pytest.approx((255, 0, 0), abs=4)


@pytest.mark.parametrize(
    "profile",
    [b"broken", ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()],
    ids=["broken", "sRGB"],
)
def test_a_useless_profile_changes_nothing(profile):
    assert prepare(picture(icc_profile=profile)) == prepare(picture())


def test_broken_exif_does_not_cost_the_picture():
    assert served(picture(exif=b"Exif\0\0nonsense")).size == (40, 30)


@pytest.mark.parametrize(
    ("levels", "format"),
    [("<u2", "PNG"), (">u2", "TIFF"), ("<i4", "TIFF"), ("<f4", "TIFF")],
)
def test_deep_grey_stays_grey(levels, format):
    half = np.full((16, 16), 0.5 if "f" in levels else 32768, levels)
    pixel = served(picture(Image.fromarray(half), format)).getpixel((8, 8))
    assert pixel == pytest.approx((128, 128, 128), abs=2)


@pytest.mark.parametrize("mode", ["RGBA", "LA"])
def test_transparency_is_kept_only_where_there_is_some(mode):
    image = Image.new(mode, (400, 20), "white")
    assert prepare(picture(image)).extension == "jpg"
    image.putalpha(100)
    assert served(picture(image)).getpixel((5, 5))[3] == 100


def test_prompts_and_comments_are_dropped():
    text = PngImagePlugin.PngInfo()
    text.add_text("comment", "secret")
    text.add_itxt("XML:com.adobe.xmp", "secret")
    for data in (
        picture(pnginfo=text),
        picture(Image.new("RGBA", (9, 9)), pnginfo=text),
        picture(format="JPEG", comment="secret", xmp=b"secret"),
        animation("GIF", comment="secret"),
    ):
        assert b"secret" in data
        assert b"secret" not in b"".join(prepare(data).renditions.values())


@pytest.mark.parametrize("format", ["GIF", "PNG", "WEBP"])
def test_an_animation_keeps_its_frames_and_timing_at_every_size(format):
    result = prepare(animation(format, (400, 40), duration=[50, 200, 10], loop=0))
    for side, size in ((320, (320, 32)), (1600, (400, 40))):
        image = Image.open(io.BytesIO(result.renditions[side]))
        frames = [
            (np.argmax(frame.getpixel((5, 5))[:3]), frame.info["duration"])
            for frame in ImageSequence.Iterator(image)
        ]
        assert (image.size, image.info["loop"]) == (size, 0)
        assert frames == [(0, 50), (1, 200), (2, 100)]


def test_a_frame_far_outside_the_picture_is_refused():
    data = animation("GIF")
    before, _, after = data.rpartition(b",\0\0\0\0(\0")
    with pytest.raises(InvalidInput, match="far outside"):
        prepare(before + b",\0\x10\0\x10(\0" + after)


def test_the_pages_of_a_tiff_are_not_an_animation():
    with pytest.raises(InvalidInput, match="several pages"):
        prepare(animation("TIFF"))


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
def test_shrinking_in_bands_leaves_no_seams(mode):
    image = Image.radial_gradient("L").resize((6401, 403)).convert(mode)
    if mode == "P":
        image.info["transparency"] = bytes(range(128, 256)) * 2
    else:
        image.putalpha(200)
    whole = image.convert("RGBA").resize((1600, 101), reducing_gap=2)
    shown = served(picture(image))
    assert np.abs(np.asarray(shown, int) - np.asarray(whole)).max() < 10


def test_a_sliver_keeps_one_pixel():
    assert served(picture(Image.new("RGB", (9000, 1)))).size == (1600, 1)


@pytest.mark.parametrize("format", FORMATS)
def test_a_cut_off_file_is_refused(format):
    data = picture(Image.linear_gradient("L").rotate(30).convert("RGB"), format)
    with pytest.raises(InvalidInput, match="damaged"):
        prepare(data[: len(data) * 3 // 4])


def test_postscript_is_never_opened():
    with pytest.raises(InvalidInput, match="not a JPEG"):
        prepare(picture(format="EPS"))


def test_threads_get_the_same_results(display_p3):
    files = [picture(corners().rotate(turn), "JPEG", icc_profile=display_p3) for turn in range(40)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(prepare, files)) == list(map(prepare, files))


@seeded(400)
@given(damaged([*(picture(format=f) for f in FORMATS), *map(animation, ["GIF", "PNG", "WEBP"])]))
def test_a_damaged_picture_is_served_whole_or_refused(data):
    try:
        result = prepare(data)
    except InvalidInput:
        return
    assert Image.open(io.BytesIO(result.renditions[1600])).size == (result.width, result.height)


@pytest.mark.parametrize(
    ("name", "title"),
    [
        ("trip/old_harbour.JPG", "old harbour"),
        ("Saint-Malo v1.2.png", "Saint-Malo v1.2"),
        ("cafe\u0301\0.jpg", "café"),
        ("_.jpg", "Untitled"),
    ],
)
def test_titles_come_from_file_names(name, title):
    assert title_from(name) == title
