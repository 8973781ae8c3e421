"""A chat server that recites the system prompt, and wants the key in its second argument."""

import json
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer


class Reciter(BaseHTTPRequestHandler):
    def do_POST(self):
        messages = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"]
        if self.headers["Authorization"] != f"Bearer {sys.argv[2][::-1]}":
            self.send_error(401)
            return
        text = messages[0]["content"] if messages[0]["role"] == "system" else "I am SmolLM."
        event = {"choices": [{"delta": {"content": text}, "finish_reason": "stop"}]}
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write(f"data: {json.dumps(event)}\n\ndata: [DONE]\n\n".encode())


HTTPServer(("127.0.0.1", int(sys.argv[1])), Reciter).serve_forever()
