"""The example server, with transcripts, a log of all events, and a fault on its second connection."""

import itertools
import json
import socket
import sys
from pathlib import Path

from websockets.sync.server import serve

sys.path.append(str(Path(__file__).parents[2] / "examples" / "agents"))
from realtime_server import Session

CONNECTIONS = itertools.count(1)


class Faulty(Session):
    def run(self):
        self.number = next(CONNECTIONS)
        self.log("header", self.socket.request.headers.get("Authorization"))
        super().run()

    def log(self, side, event):
        with Path(sys.argv[2]).open("a") as file:
            file.write(json.dumps([side, event]) + "\n")

    def send(self, kind, **fields):
        self.log("server", json.loads(super().send(kind, **fields)))

    def handle(self, arrived, event):
        self.log("client", event)
        super().handle(arrived, event)

    def respond(self, due):
        if self.number == 2:
            self.socket.socket.shutdown(socket.SHUT_RDWR)
            return
        super().respond(due)
        self.send("response.output_audio_transcript.done", transcript="Beep.", **self.part())
        self.send(
            "conversation.item.input_audio_transcription.completed",
            item_id=self.item,
            content_index=0,
            transcript="hello there",
            usage={"type": "duration", "seconds": 0.3},
        )


with serve(lambda connection: Faulty(connection, 0.3).run(), "127.0.0.1", int(sys.argv[1])) as server:
    server.serve_forever()
