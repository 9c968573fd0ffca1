"""What sound and video share: reading a recording, and writing its streams without metadata."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, Protocol

import av
from av.audio.stream import AudioStream
from av.container import InputContainer, OutputContainer
from av.stream import Disposition, Stream
from av.video.stream import VideoStream

from ratings.errors import InvalidInput
from ratings.media.prepared import Tell

DAMAGED = "It is damaged, cut short, or no sound or video. Save or copy it again."

# No playlists, which name other files and addresses.
_READ = {
    "format_whitelist": "mov,matroska,avi,asf,mpeg,mpegts,m4v,flv,ogg,wav,w64,aiff,caf,flac,mp3,"
    "aac,ac3,amr,mpegvideo",
    "protocol_whitelist": "file",
}
_WRITE = {"mp4": {"movflags": "+faststart"}, "mp3": {"id3v2_version": "0"}}
_MUXERS = {"m4a": "mp4", "weba": "webm"}


def read(path: Path) -> InputContainer:
    return av.open(str(path.resolve()), "r", container_options=_READ)


def write(path: Path) -> OutputContainer:
    muxer = _MUXERS.get(path.suffix[1:], path.suffix[1:])
    options = {"fflags": "+bitexact", **_WRITE.get(muxer, {})}
    return av.open(str(path), "w", muxer, container_options=options)


def video_of(source: InputContainer) -> VideoStream | None:
    """Cover art is stored as a video stream too."""
    moving = (s for s in source.streams.video if not s.disposition & Disposition.attached_pic)
    return next(moving, None)


def sound_of(source: InputContainer) -> AudioStream | None:
    """Phones add a spatial track that only they can decode."""
    return next((stream for stream in source.streams.audio if stream.cctx), None)


def codec_of(stream: Stream) -> str:
    return stream.cctx.codec.canonical_name if stream.cctx else ""


class Writer(Protocol):
    def write(self, packet: av.Packet[Any]) -> None: ...

    def finish(self) -> None: ...


class Copy:
    def __init__(self, stream: Stream, output: OutputContainer) -> None:
        self._output, self._stream = output, output.add_stream_from_template(stream, opaque=True)
        self._stream.metadata.clear()

    def write(self, packet: av.Packet[Any]) -> None:
        if packet.size:
            packet.stream = self._stream
            self._output.mux(packet)

    def finish(self) -> None:
        pass


class SoundConversion:
    def __init__(
        self, sound: AudioStream, output: OutputContainer, codec: str, **options: Any
    ) -> None:
        layout = {1: "mono", 6: "5.1"}.get(sound.cctx.channels, "stereo")
        encoder = output.add_stream(codec, layout=layout, **{"rate": sound.cctx.rate, **options})
        assert isinstance(encoder, AudioStream)
        self._output, self._encoder = output, encoder

    def write(self, packet: av.Packet[Any]) -> None:
        for frame in packet.decode():
            self.encode(frame)

    def encode(self, frame: av.AudioFrame | None) -> None:
        self._output.mux(self._encoder.encode(frame))

    def finish(self) -> None:
        self.encode(None)


class Reader:
    """Gives the packets of some streams from time 0, and refuses a recording that is too long."""

    def __init__(self, source: InputContainer, most_seconds: int, tell: Tell) -> None:
        self._source, self._most, self._tell = source, most_seconds, tell
        # A browser's recording states no length.
        self._stated = (source.duration or 0) / av.time_base
        self.seconds = 0.0
        self._check(self._stated)

    def packets(self, *streams: Stream) -> Iterator[av.Packet[Any]]:
        """Each stream ends with an empty one, which flushes a decoder."""
        start = max(self._source.start_time or 0, 0) / av.time_base
        for packet in self._source.demux(*streams):
            if packet.pts is not None and packet.time_base:
                shift = round(start / packet.time_base)
                packet.pts -= shift
                packet.dts = None if packet.dts is None else packet.dts - shift
                end = float((packet.pts + (packet.duration or 0)) * packet.time_base)
                self._check(end)
                self.seconds = max(self.seconds, end)
            self._tell(min(self.seconds / self._stated, 1) if self._stated else 0)
            yield packet
        # Elsewhere the stated length may be only an estimate.
        is_exact = self._source.format.name.startswith(("mov", "matroska", "flac"))
        if is_exact and self.seconds < 0.9 * self._stated - 1:
            raise InvalidInput(DAMAGED)

    def _check(self, seconds: float) -> None:
        if seconds > self._most + 1:
            raise InvalidInput(f"It is longer than {self._most // 60} minutes. Shorten it.")
