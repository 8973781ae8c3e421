import soundfile


class RecordedVoice:
    """Says the same recording for every sentence."""

    def __init__(self, path):
        self.samples, self.sample_rate = soundfile.read(path, dtype="float32")

    def stream(self, text):
        yield self.samples
