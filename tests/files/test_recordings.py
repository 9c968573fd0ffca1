"""Sounds, videos and documents, as they are prepared for browsers."""

import io
import os
import random
import signal
from contextlib import closing

import av
import numpy as np
import psutil
import pytest
from PIL import Image

from ratings import limits
from ratings.errors import InvalidInput
from ratings.media import convert
from ratings.media.converter import Converter
from tests.files.recordings import SECRET, document, sound, video
from tests.shared_data import shared


@pytest.fixture
def prepare(tmp_path):
    def prepare(data, kind="recording", by=convert):
        (given := tmp_path / "given").write_bytes(data)
        return by.prepare(kind, given, tmp_path, lambda share: None)

    return prepare


def packets(data, kind):
    with av.open(io.BytesIO(data)) as source:
        return b"".join(bytes(packet) for packet in source.demux(**{kind: 0}))


def samples(data):
    with av.open(io.BytesIO(data)) as source:
        plain = av.AudioResampler("flt", "stereo")
        frames = [part for frame in source.decode(audio=0) for part in plain.resample(frame)]
    return np.concatenate([frame.to_ndarray()[0] for frame in frames])


def codecs(data):
    with av.open(io.BytesIO(data)) as source:
        return [stream.cctx.codec.canonical_name for stream in source.streams]


@pytest.mark.parametrize(
    ("container", "codec", "extension"),
    [
        *(("wav", f"pcm_{depth}", "wav") for depth in ("s16le", "s24le", "f32le")),
        ("mp3", "libmp3lame", "mp3"),
        ("ipod", "aac", "m4a"),
        ("flac", "flac", "flac"),
        ("ogg", "libopus", "weba"),
        ("webm", "libopus", "weba"),
        ("ogg", "vorbis", "ogg"),
    ],
)
def test_a_sound_that_browsers_play_is_copied_without_its_tags(
    prepare, container, codec, extension
):
    given = sound(container, codec)
    made = prepare(given)
    served = made.parts[0].read_bytes()
    assert (made.kind, made.parts[0].suffix) == ("sound", f".{extension}")
    assert made.seconds == pytest.approx(1, abs=0.06)
    assert packets(served, "audio") == packets(given, "audio")
    assert SECRET.encode() in given and SECRET.encode() not in served


@pytest.mark.parametrize(
    ("container", "codec"),
    [("aiff", "pcm_s16be"), ("aiff", "pcm_s24be"), ("ipod", "alac"), ("wav", "pcm_mulaw")],
)
def test_any_other_sound_is_converted_without_loss(prepare, container, codec):
    served = prepare(given := sound(container, codec)).parts[0].read_bytes()
    assert codecs(served) == ["flac"]
    np.testing.assert_array_equal(samples(served), samples(given))


@pytest.mark.parametrize(
    ("form", "options", "expected", "is_copied"),
    [
        (("mov", "libx264", "aac"), {}, ["h264", "aac"], True),
        (("matroska", "libx264", "libopus"), {}, ["h264", "aac"], True),
        (("mpegts", "libx264", "ac3"), {}, ["h264", "aac"], None),
        (("webm", "libvpx-vp9", "libopus"), {}, ["vp9", "opus"], True),
        (("mp4", "libvpx-vp9", "aac"), {}, ["vp9", "opus"], True),
        (("mp4", "libx264", None), {"pixels": "yuv444p", "size": (161, 97)}, ["h264"], False),
        (("mp4", "mpeg4", None), {}, ["h264"], False),
        (("avi", "mjpeg", "pcm_s16le"), {"pixels": "yuvj420p"}, ["h264", "aac"], False),
        (("mov", "libx265", "aac"), {"pixels": "yuv420p10le", "curve": 18}, ["h264", "aac"], False),
    ],
)
def test_a_video_is_copied_if_browsers_play_it_and_else_converted(
    prepare, form, options, expected, is_copied
):
    made = prepare(given := video(*form, **options))
    served = made.parts[0].read_bytes()
    assert (made.kind, codecs(served)) == ("video", expected)
    assert made.seconds == pytest.approx(1, abs=0.15)
    assert is_copied in (None, packets(served, "video") == packets(given, "video"))
    assert SECRET.encode() not in served and b"48.857" not in served
    with av.open(io.BytesIO(served)) as source:
        frames = list(source.decode(video=0))
        assert source.duration / av.time_base == pytest.approx(1, abs=0.15)
    assert (len(frames), frames[0].format.name) == (12, "yuv420p")
    assert frames[0].color_trc != 18
    red, _, blue = frames[0].to_image().getpixel((30, 8))
    assert red > blue + 60


@pytest.mark.parametrize("codec", ["libx264", "libx265"])
@pytest.mark.parametrize(("turned", "red_corner"), [(-90, (0, 0)), (90, (1, 1)), (180, (1, 0))])
def test_a_phones_video_is_upright(prepare, codec, turned, red_corner):
    made = prepare(video("mov", codec, turned=turned))
    with av.open(str(made.parts[0])) as source:
        frame = next(source.decode(video=0))
    played = frame.to_image().rotate(frame.rotation, expand=True)
    for image in (played, Image.open(io.BytesIO(made.picture.renditions[800]))):
        assert image.size == ((160, 96) if turned == 180 else (96, 160))
        corner = [4 + (side - 8) * far for side, far in zip(image.size, red_corner, strict=True)]
        assert image.getpixel(tuple(corner))[0] > 180


@pytest.mark.parametrize(("form", "kind"), [("PDF", "pdf"), ("TIFF", "tiff")])
def test_every_page_of_a_document_is_kept_in_order(prepare, form, kind):
    made = prepare(document(form), kind)
    shades = [Image.open(io.BytesIO(page.read_bytes())).getpixel((9, 9))[0] for page in made.parts]
    assert shades == pytest.approx([255, 245, 235], abs=2)
    assert not any(SECRET.encode() in page.read_bytes() for page in made.parts)


def test_public_files_are_prepared_or_refused_with_their_cause(prepare):
    found = {}
    for path in sorted(shared("media").iterdir()):
        try:
            made = prepare(path.read_bytes(), "pdf" if path.suffix == ".pdf" else "recording")
        except InvalidInput as error:
            found[path.name] = str(error)
            continue
        served = made.parts[0].read_bytes()
        pages = [Image.open(io.BytesIO(p.read_bytes())) for p in made.parts if made.kind == "pages"]
        is_upright = [page.height > page.width for page in pages]
        found[path.name] = is_upright or (*codecs(served), round(made.seconds))
        assert b"piman" not in served and b"PNG" not in served[:50_000]
    assert found == {
        "alac.m4a": ("flac", 4),
        "big_buck_bunny_432_433.webm": ("vp8", "vorbis", 1),
        "example.mp4": ("h264", 2),
        "google-doc-document.pdf": [True],
        "habibi-rotated.pdf": [False, True, False, True],
        "libreoffice-writer-password.pdf": "It is protected by a password. Save it without one.",
        "no_duration.webm": ("vp9", "opus", 5),
        "pdflatex-4-pages.pdf": [True] * 4,
        "silence-44-s.flac": ("flac", 4),
        "with-id3.aif": ("flac", 1),
    }


def test_what_is_too_long_is_refused(prepare, monkeypatch):
    for name, most in {"SOUND_SECONDS": 1, "VIDEO_SECONDS": 1, "PAGES": 2}.items():
        monkeypatch.setattr(limits, name, most)
    for data in (sound(seconds=3), video(frames=36)):
        with pytest.raises(InvalidInput, match="It is longer than"):
            prepare(data)
    for form in ("PDF", "TIFF"):
        with pytest.raises(InvalidInput, match="more than 2 pages"):
            prepare(document(form), form.lower())


def test_a_playlist_is_not_followed(prepare, tmp_path):
    (tmp_path / "other.wav").write_bytes(sound())
    with pytest.raises(InvalidInput, match="no sound or video"):
        prepare(b"ffconcat version 1.0\nfile other.wav\n")


def test_damage_gives_a_refusal_or_a_result_and_the_next_file_is_served(prepare):
    rng, refusals = random.Random(0), 0
    whole = [video(), video("webm", "libvpx-vp9", "libopus"), sound("flac", "flac"), document()]
    with closing(Converter()) as converter:
        for data in 6 * whole:
            broken = bytearray(data[: rng.choice([len(data), rng.randrange(len(data))])])
            for _ in range(30):
                broken[rng.randrange(len(broken))] = rng.randrange(256)
            try:
                prepare(broken, "pdf" if data.startswith(b"%PDF") else "recording", converter)
            except InvalidInput:
                refusals += 1
        assert refusals > 5
        assert prepare(sound(), by=converter).kind == "sound"


@pytest.mark.parametrize(
    ("sign", "reason"), [(signal.SIGSEGV, "It is damaged"), (signal.SIGSTOP, "took too long")]
)
def test_a_decoder_that_crashes_or_hangs_costs_one_file(prepare, monkeypatch, sign, reason):
    with closing(Converter()) as converter:
        prepare(sound(), by=converter)
        [child] = [p for p in psutil.Process().children() if convert.__name__ in p.cmdline()]
        os.kill(child.pid, sign)
        with monkeypatch.context() as patched, pytest.raises(InvalidInput, match=reason):
            patched.setattr(limits, "CONVERSION_PAUSE_SECONDS", 0.5 if "long" in reason else 60)
            prepare(sound(), by=converter)
        assert prepare(sound(), by=converter).kind == "sound"


def test_a_decoder_that_takes_too_much_memory_is_stopped(prepare, monkeypatch):
    monkeypatch.setattr(limits, "CONVERSION_MEMORY", 1)
    with closing(Converter()) as converter, pytest.raises(InvalidInput, match="too much memory"):
        prepare(document(pages=20), "pdf", converter)
