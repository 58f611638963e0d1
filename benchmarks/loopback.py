"""python -m benchmarks.loopback: does the loopback test find a known delay?

A PulseAudio filter delays the sound by an exact number of samples, without telling the app, on its way to a null sink.
That sink's monitor is the input. It needs what the sound tests need.
"""

import os
from contextlib import closing

from lingual_al.audio.loopback import measure_delay
from lingual_al.audio.playback import Player
from tests.sound_server import NullSink

ADDED_MS = (0, 10, 40, 250)


def main() -> None:
    for added in ADDED_MS:
        with closing(NullSink()) as sink, closing(Player()) as player:
            sink.plug_booth(added / 1000)
            os.environ["PULSE_SERVER"] = sink.address
            player.choose("Booth")
            (microphone,) = player.inputs()
            measured = measure_delay(player, microphone, lambda *_: None)
        print(f"{added} ms added: {measured.seconds * 1000:.1f} ms measured, SD {measured.sd * 1000:.2f} ms")


if __name__ == "__main__":
    main()
