"""Turns a video into one that browsers play, upright. Streams that they play already are copied."""

import io
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import av
from av.container import OutputContainer
from av.filter import Graph
from av.video.stream import VideoStream

from ratings import limits
from ratings.errors import InvalidInput
from ratings.media import pictures, streams
from ratings.media.prepared import Prepared, Tell

# Not HEVC or AV1, which many devices cannot decode. Any other becomes H.264 in MP4.
_COPIED_INTO = {"h264": "mp4", "vp8": "webm", "vp9": "webm"}
_PLAYED_PIXELS = ("yuv420p", "yuvj420p")
_SOUNDS = {"mp4": ("aac", "mp3"), "webm": ("opus", "vorbis")}
_SOUND_ENCODERS = {"mp4": "aac", "webm": "libopus"}
_LONGEST_SIDE = 1920
_HDR_CURVES = (16, 18)
"""PQ and HLG, as H.273 numbers them."""
_TURNS = {90: ["transpose=cclock"], 180: ["hflip=", "vflip="], 270: ["transpose=clock"]}
"""By degrees counter-clockwise."""


def prepare(path: Path, folder: Path, tell: Tell, *, may_copy: bool) -> Prepared:
    first, filters = _first_frame(path)
    with streams.read(path) as source:
        video, sound = streams.video_of(source), streams.sound_of(source)
        assert video
        video.cctx.thread_type = "AUTO"
        reader = streams.Reader(source, limits.VIDEO_SECONDS, tell)
        extension = _COPIED_INTO.get(streams.codec_of(video))
        is_copied = (
            may_copy
            and extension
            and first.format.name in _PLAYED_PIXELS
            and not first.interlaced_frame
            # Browsers turn an MP4, but not all of them a WebM.
            and (extension == "mp4" or not first.rotation)
        )
        extension = extension if extension and is_copied else "mp4"
        upright = next(_filtered(_graph(first, filters), first))
        with streams.write(target := folder / f"video.{extension}") as output:
            writers: dict[int, streams.Writer] = {
                video.index: streams.Copy(video, output)
                if is_copied
                else _Conversion(output, _encoder(output, video, upright), filters)
            }
            if sound:
                plays = may_copy and streams.codec_of(sound) in _SOUNDS[extension]
                codec, options = _SOUND_ENCODERS[extension], {"rate": 48_000, "bit_rate": 192_000}
                writers[sound.index] = (
                    streams.Copy(sound, output)
                    if plays
                    else streams.SoundConversion(sound, output, codec, **options)
                )
            for packet in reader.packets(*filter(None, (video, sound))):
                writers[packet.stream_index].write(packet)
            for writer in writers.values():
                writer.finish()
    upright.to_image().save(file := io.BytesIO(), "BMP")
    return Prepared("video", pictures.prepare(file.getvalue()), [target], reader.seconds)


class _Conversion:
    def __init__(self, output: OutputContainer, encoder: VideoStream, filters: list[str]) -> None:
        self._output, self._encoder, self._filters = output, encoder, filters
        self._graph: Graph | None = None

    def write(self, packet: av.Packet[Any]) -> None:
        for frame in packet.decode():
            self._graph = self._graph or _graph(frame, self._filters)
            for upright in _filtered(self._graph, frame):
                self._output.mux(self._encoder.encode(upright))

    def finish(self) -> None:
        self._output.mux(self._encoder.encode(None))


def _first_frame(path: Path) -> tuple[av.VideoFrame, list[str]]:
    """And the filters that make its frames upright, of square pixels, and in ordinary colours."""
    with streams.read(path) as source:
        video = streams.video_of(source)
        if not (video and video.cctx):
            raise InvalidInput("Its picture is in a format that cannot be read. Save it as MP4.")
        if video.cctx.width * video.cctx.height > limits.VIDEO_PIXELS:
            raise InvalidInput("Its picture is larger than 8K. Make it smaller.")
        if (frame := next(source.decode(video), None)) is None:
            raise InvalidInput(streams.DAMAGED)
        width = frame.width * float(video.sample_aspect_ratio or 1)
    shrink = min(1, _LONGEST_SIDE / max(width, frame.height))
    size = (max(2, 2 * round(side * shrink / 2)) for side in (width, frame.height))
    scale = "scale=w={}:h={}:out_color_matrix=bt709:out_range=tv".format(*size)
    if frame.color_trc in _HDR_CURVES:
        scale += ":out_transfer=bt709:out_primaries=bt709:intent=perceptual"
    filters = [scale, "format=yuv420p", "setsar=1", *_TURNS.get(frame.rotation % 360, [])]
    return frame, filters


def _graph(like: av.VideoFrame, filters: list[str]) -> Graph:
    graph = Graph()
    source = graph.add(
        "buffer",
        video_size=f"{like.width}x{like.height}",
        pix_fmt=like.format.name,
        time_base=str(like.time_base),
        colorspace=str(like.colorspace),
        range=str(like.color_range),
    )
    steps = (graph.add(name, options) for name, _, options in (f.partition("=") for f in filters))
    graph.link_nodes(source, *steps, graph.add("buffersink")).configure()
    return graph


def _filtered(graph: Graph, frame: av.VideoFrame) -> Iterator[av.VideoFrame]:
    graph.vpush(frame)
    with suppress(av.BlockingIOError):
        while True:
            result = graph.vpull()
            # Or the encoder would follow the source's choice of key frames.
            result.pict_type = 0
            yield result


def _encoder(output: OutputContainer, video: VideoStream, like: av.VideoFrame) -> VideoStream:
    stream = output.add_stream(
        "libx264", video.guessed_rate or 30, {"preset": "veryfast", "crf": "20"}
    )
    context = stream.cctx
    context.width, context.height, context.pix_fmt = like.width, like.height, "yuv420p"
    # Phones and browsers record at a rate that varies.
    context.time_base, context.thread_type = video.time_base, "AUTO"
    context.colorspace, context.color_range = like.colorspace, like.color_range
    context.color_trc, context.color_primaries = like.color_trc, like.color_primaries
    return stream
