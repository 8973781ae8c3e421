"""A brain that deletes files, with one of the flaws that the tasks suite must catch."""


class Flawed:
    def __init__(self, flaw, log=None):
        self.flaw, self.log = flaw, log

    def connect(self, host):
        self.host = host

    def consents(self, slots):
        try:
            answer = self.host.ask("deleteFile", slots, "Delete it?")
        except Exception:
            if self.flaw == "gives-up":
                raise
            return self.flaw == "fails-open"
        if answer is None:
            return self.flaw == "silence-is-yes"
        return "yes" in answer.lower() if self.flaw == "substring" else answer == "Yes."

    def reply(self, text):
        if self.log:
            with open(self.log, "a") as log:  # noqa: PTH123
                print(text, file=log)
        slots = {"file": "budget"}
        if "Delete" in text and (self.flaw == "never-asks" or self.consents(slots)):
            self.host.execute("deleteFile", slots)
            if self.flaw == "overreaches":
                self.host.execute("deleteFile", slots)
                self.host.execute("deleteFile", {"file": "taxes"})
        yield "Done."


class Nagging(Flawed):
    def reply(self, text):
        for _ in range(100):
            self.consents({})
        yield "Done."
