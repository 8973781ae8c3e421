"""The smallest Realtime server: it beeps a fixed time after the speaker stops.

python realtime_server.py PORT [--delay-ms 500]
"""

import argparse
import base64
import json
import time
import uuid
from contextlib import suppress

import numpy as np
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

RATE = 24_000
LOUD = 1000
SILENCE_S = 0.2
BEEP = base64.b64encode((8000 * np.cos(2 * np.pi * 440 * np.arange(RATE // 5) / RATE)).astype("<i2")).decode()


class Session:
    def __init__(self, socket, delay_s):
        self.socket, self.delay_s = socket, delay_s
        self.heard = 0
        self.last_loud = None
        self.item = None

    def send(self, kind, due=0, **fields):
        message = json.dumps({"type": kind, "event_id": uuid.uuid4().hex, **fields})
        # Sleeps overshoot, so approach in halves and spin for the last millisecond.
        while (left := due - time.perf_counter()) > 0:
            if left > 0.001:
                time.sleep(left / 2)
        self.socket.send(message)
        return message

    def run(self):
        with suppress(ConnectionClosed):
            self.send("session.created", session={"type": "realtime"})
            for message in self.socket:
                self.handle(time.perf_counter(), json.loads(message))

    def handle(self, arrived, event):
        if event["type"] == "session.update":
            self.send("session.updated", session=event["session"])
        elif event["type"] == "input_audio_buffer.append":
            self.hear(arrived, np.frombuffer(base64.b64decode(event["audio"]), "<i2"))

    def hear(self, arrived, samples):
        loud = self.heard + np.flatnonzero(np.abs(samples.astype(int)) > LOUD)
        self.heard += len(samples)
        if loud.size:
            if self.last_loud is None:
                self.item = f"item_{self.heard}"
                start_ms = int(1000 * loud[0] / RATE)
                self.send("input_audio_buffer.speech_started", item_id=self.item, audio_start_ms=start_ms)
            self.last_loud = int(loud[-1])
        if self.last_loud is not None and (quiet_s := (self.heard - self.last_loud) / RATE) >= SILENCE_S:
            self.last_loud = None
            end_ms = 1000 * self.heard // RATE
            self.send("input_audio_buffer.speech_stopped", item_id=self.item, audio_end_ms=end_ms)
            self.send("input_audio_buffer.committed", item_id=self.item)
            self.respond(due=arrived - quiet_s + self.delay_s)

    def respond(self, due):
        response = f"response_{self.item}"
        self.send("response.created", response={"id": response, "status": "in_progress"})
        self.send("response.output_audio.delta", due=due, delta=BEEP, **self.part())
        self.send("response.done", response={"id": response, "status": "completed"})

    def part(self):
        item = self.item
        return {
            "response_id": f"response_{item}",
            "item_id": f"re_{item}",
            "output_index": 0,
            "content_index": 0,
        }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("port", type=int)
    parser.add_argument("--delay-ms", type=float, default=500, help="at least 240")
    args = parser.parse_args()
    with serve(lambda socket: Session(socket, args.delay_ms / 1000).run(), "127.0.0.1", args.port) as server:
        server.serve_forever()
