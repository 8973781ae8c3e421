import json
import threading
import time

import keyring
import keyring.backend
import keyring.backends.fail
import keyring.backends.null
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vbench.clips.sets import load_clips
from vbench.components.brain.commands import Commands
from vbench.components.commanding.audit import KEY_VARIABLE, AuditLog, read_log
from vbench.components.commanding.words import Dictionary
from vbench.paths import BUILTIN_STACKS
from vbench.suites.tasks.judging import understanding
from vbench.suites.tasks.scenarios import Labels, Seen

FILES = {name: BUILTIN_STACKS / "commands" / f"{name}.toml" for name in ("rules", "dictionary")}
BRAIN = Commands(**FILES)
DELETE = "Delete the file called notes.txt"


class Host:
    def __init__(self, answer):
        self.answer, self.done = answer, []

    def ask(self, intent, slots, question):
        return self.answer() if callable(self.answer) else self.answer

    def execute(self, intent, slots):
        self.done.append({"kind": "execute", "intent": intent, "slots": slots})


def act(text, answer="Yes.", brain=BRAIN):
    brain.connect(host := Host(answer))
    list(brain.reply(text))
    return host.done


def succeeds(text, clip):
    seen = Seen(tasks=[{"scenario": "yes", "steps": act(text)}])
    return understanding(seen, Labels(intent=clip.intent, slots=clip.slots))["success"]


def test_the_rules_cover_the_built_in_commands():
    assert [clip.text for clip in load_clips("commands").clips if not succeeds(clip.text, clip)] == []


def test_the_rules_cover_every_slot_value_of_the_coffee_orders(data):
    for clip in load_clips(str(data / "turns-coffee-orders")).clips:
        assert succeeds("Brew " + " and ".join(clip.slots.values()), clip), clip.slots


@pytest.mark.parametrize(
    ("text", "intent", "slots"),
    [
        ("请帮我山除文件 报告。", "deleteFile", {"file": "報告"}),
        ("我要一杯大杯那鐵", "orderDrink", {"coffeeDrink": "拿鐵", "size": "大杯"}),
        ("A 12-oz. Ice Mocha!", "orderDrink", {"coffeeDrink": "iced mocha", "size": "12 ounce"}),
        (DELETE, "deleteFile", {"file": "notes.txt"}),
    ],
)
def test_transcripts_pass_through_the_dictionary(text, intent, slots):
    assert act(text) == [{"kind": "execute", "intent": intent, "slots": slots}]


def test_the_dictionary_replaces_whole_words_once_and_longest_first(tmp_path):
    path = tmp_path / "words.toml"
    path.write_text('\ufeff[words]\r\nb = "a"\r\nx = "A c"\r\n"new york" = "york"\r\ngit = "吉特"', "utf-8")
    assert (
        Dictionary(path).apply("A, cat a's a c. York, New York 用吉特")
        == "b cat a's x new york new york用git"
    )


@pytest.mark.parametrize("answer", ["Yes.", " YES, please! ", "Yeah, go ahead", "好的。", "确认", "是，確定"])
def test_a_plain_yes_confirms(answer):
    assert act(DELETE, answer)


@pytest.mark.parametrize(
    "answer",
    [
        None,
        "",
        "...",
        "No.",
        "Yes?",
        "Yesterday",
        "yes wait no",
        "Don't do it",
        "yesyes",
        "不是",
        "好嗎",
        True,
    ],
)
def test_nothing_else_does(answer):
    assert not act(DELETE, answer)


@given(st.text(max_size=20), st.sampled_from([" no ", " not ", "不"]), st.text(max_size=20))
def test_no_answer_with_a_negation_confirms(before, negation, after):
    assert not act(DELETE, f"yes {before}{negation}{after}")


def test_a_prompt_that_hangs_times_out_to_no():
    late = threading.Event()
    done = act(DELETE, lambda: late.wait() and "yes", Commands(**FILES, confirm_s=0.02))
    late.set()
    time.sleep(0.02)
    assert done == []


def test_without_a_host_the_next_turn_answers():
    def say(brain, *turns, pause_s=0):
        return [(time.sleep(pause_s), "".join(brain.reply(turn)))[1] for turn in turns]

    assert say(Commands(**FILES), "Lock the back door", "yes", "Lock the door", "no", "yes") == [
        "Shall I lock door, back?",
        "I would lock door, back.",
        "Shall I lock door?",
        "Cancelled.",
        "Sorry, I don't know that command.",
    ]
    assert say(Commands(**FILES, confirm_s=0.01), DELETE, "yes", pause_s=0.02)[1].startswith("Sorry")


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ('[intents.a]\nwhen = "a"', "yes must be text"),
        ('yes = "y"\n[intents.a]\nwhen = "(a"', "intents.a.when is not a regular expression"),
        ('yes = "y"\n[intents.a]\nwhen = "{b}"', r"not in \[terms\]"),
        ('yes = "y"\n[intents.a]\nwhen = "a"\nreadonly = true', "unknown key 'readonly'"),
        ('yes = "y"\n[intents.a]\nwhen = "a"\nread_only = "false"', "true or false"),
        ("yes = “y”", "not valid TOML"),
    ],
)
def test_mistakes_in_a_rules_file(tmp_path, rules, message):
    (tmp_path / "rules.toml").write_text(rules, "utf-8")
    with pytest.raises(ValueError, match=f"rules.toml.*{message}"):
        Commands(tmp_path / "rules.toml")


class MemoryKeychain(keyring.backend.KeyringBackend):
    priority = 0

    def __init__(self):
        self.kept = {}

    def get_password(self, service, username):
        return self.kept.get((service, username))

    def set_password(self, service, username, password):
        self.kept[service, username] = password


@pytest.fixture
def keychain(monkeypatch):
    """Sets the keychain in use, so that no test touches the system's."""
    monkeypatch.delenv(KEY_VARIABLE, raising=False)
    return lambda backend: monkeypatch.setattr(keyring.core, "_keyring_backend", backend)


@pytest.mark.parametrize(
    ("said", "secret"),
    [
        ("Tell Ann my password is blue horse", "horse"),
        ("Tell Ann blue horse is the PIN", "horse"),
        ("Tell Ann 4111 1111 1111 1111", "1111"),
        ("Tell Ann sk-abcdefghij0123456789", "abcdefghij"),
        ("Tell Ann ann@example.com", "example"),
        ("傳訊息給小明說我的密碼是藍色的馬", "藍色"),
    ],
)
def test_the_audit_log_is_redacted_before_it_is_encrypted(tmp_path, keychain, said, secret):
    keychain(MemoryKeychain())
    brain = Commands(**FILES, audit_log=tmp_path / "audit.log")
    assert act(said, brain=brain)
    act(DELETE, "no", brain)
    hidden, plain = read_log(tmp_path / "audit.log")
    assert secret not in json.dumps(hidden | {"at": ""}, ensure_ascii=False)
    assert (hidden["intent"], hidden["outcome"]) == ("sendMessage", "confirmed")
    assert (plain["said"], plain["slots"], plain["outcome"]) == (DELETE, {"file": "notes.txt"}, "declined")
    assert (tmp_path / "audit.log").stat().st_mode & 0o077 == 0


def test_another_key_does_not_open_the_log(tmp_path, monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, "ab" * 32)
    AuditLog(tmp_path / "log").write("hello", None, {}, "not understood")
    monkeypatch.setenv(KEY_VARIABLE, "cd" * 32)
    with pytest.raises(ValueError, match="line 1: it was altered, or written with another key"):
        list(read_log(tmp_path / "log"))


@pytest.mark.parametrize("backend", [keyring.backends.fail.Keyring, keyring.backends.null.Keyring])
def test_without_a_key_nothing_is_logged(tmp_path, keychain, backend):
    keychain(backend())
    with pytest.raises(ValueError, match=KEY_VARIABLE):
        AuditLog(tmp_path / "log")
    assert not (tmp_path / "log").exists()
