import json
import sys
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vbench.errors import UserError
from vbench.stacks.files import builtin_names
from vbench.stacks.selection import select_stacks
from vbench.stacks.writing import with_overrides, write_stack
from vbench.worker.settings import LoopSettings

VOICE = """
    from pathlib import Path
    from typing import Literal
    NEEDS = {"requires": ["some-package>=2"], "models": {"model": ["*.onnx"]}}
    raise SystemExit("the harness must not run this")

    class Voice:
        def __init__(self, model: str | None = None, speed: float = 1.0, name: str = "a", *,
                     bits: Literal[16, 8] = 16, notes: Path | None = None, language: str | None = "en",
                     loose=None): ...

    class Open:
        def __init__(self, speed: float = 1.0, **others): ...
"""


def one(name, *sets):
    [stack] = select_stacks([str(name)], sets)
    return stack


def names(*args, **kwargs):
    return [stack.name for stack in select_stacks(*args, **kwargs)]


@pytest.fixture
def mine(write):
    write("shared/voices.py", VOICE)
    return write("shared/mine.toml", 'extends = "lite-smart"\n[tts]\nuse = "voices.py:Voice"\n')


def test_the_default_pair_differs_only_in_how_turns_end():
    timer, smart = select_stacks([])
    assert timer.loop == LoopSettings(ends_by="timer", wait_ms=1500)
    assert smart.loop == LoopSettings(ends_by="detector", wait_ms=300, max_wait_ms=3000)
    assert timer.components == {table: item for table, item in smart.components.items() if table != "turn"}


def test_the_reference_pair_has_the_published_settings():
    baseline, parakeet = select_stacks(["baseline", "parakeet"])
    assert (baseline.loop.ends_by, baseline.loop.wait_ms) == ("timer", 1500)
    assert baseline.components["asr"].options["assistant"] == "distil-whisper/distil-large-v3"
    assert parakeet.loop == LoopSettings(0.5, 96, "detector", 300, 3000, 0.5, False, True, 250, 500)
    assert parakeet.components["asr"].options.items() >= {"bits": 8, "group_size": 64}.items()


def test_paths_are_relative_to_whatever_wrote_them(write, mine, tmp_path):
    write("shared/weights/a.onnx", "")
    write("shared/base.toml", 'extends = "mine.toml"\n[tts]\nmodel = "weights"\nnotes = "notes.txt"\n')
    child = write("other/child.toml", 'extends = "../shared/base.toml"\n[tts]\nloose = "./x"\n')
    tts = one(child, "tts.name=./y").components["tts"]
    assert tts.target == f"{tmp_path}/shared/voices.py:Voice"
    paths = [tts.options[key] for key in ("model", "notes", "loose", "name")]
    assert paths == [f"{tmp_path}/{p}" for p in ("shared/weights", "shared/notes.txt", "other/x", "y")]


def test_another_use_replaces_the_table_and_the_same_use_does_not():
    assert one("lite-timer", "turn.use=smart-turn").loop.wait_ms == 300
    assert one("lite-timer", "turn.use=timer").loop.wait_ms == 1500
    asr = one("baseline", "asr.beam_size=2", "asr.use=faster-whisper").components["asr"]
    assert asr.options["beam_size"] == 2
    assert "assistant" not in asr.options


def test_a_server_goes_with_its_brain_and_an_agent_replaces_the_pipeline(write):
    assert one("parakeet-qwen", "brain.use=echo").server is None
    assert one("parakeet-qwen", "brain.max_tokens=9").server.command[0] == "mlx_lm.server"
    assert one("parakeet-qwen", "server.pid=7").server.command == ()
    assert list(one("parakeet-qwen", "agent.use=some.module:Agent").components) == ["agent"]


@pytest.mark.parametrize(
    ("key", "text", "value"),
    [
        ("speed", "2", 2),
        ("speed", ".5", 0.5),
        ("name", "007", "007"),
        ("name", "12", "12"),
        ("name", "none", "none"),
        ("name", "a=b:c, d # e", "a=b:c, d # e"),
        ("language", "none", None),
        ("bits", "8", 8),
        ("loose", "True", True),
        ("loose", "[1, 2]", [1, 2]),
        ("loose", "word", "word"),
    ],
)
def test_values_take_the_type_of_their_option(mine, key, text, value):
    got = one(mine, f"tts.{key}={text}").components["tts"].options[key]
    assert (got, type(got)) == (value, type(value))


def test_commands_and_inner_keys_can_be_set(write, tmp_path):
    write("agent.py", "")
    brain = one("lite-acp", "brain.command=python agent.py 'two words'").components["brain"]
    assert brain.options["command"] == ["python", str(tmp_path / "agent.py"), "two words"]
    extra = (
        one("parakeet-qwen", "brain.extra.a=false", "brain.extra.top_k=3")
        .components["brain"]
        .options["extra"]
    )
    assert extra == {"a": False, "top_k": 3}


def test_loop_settings_and_requirements_do_not_reach_the_constructor(mine):
    stack = one(mine, "vad.threshold=0.7", "barge_in.enabled=false", "tts.requires=other<3", "env.N=1")
    assert (stack.loop.speech_threshold, stack.loop.barge_in, stack.env) == (0.7, False, {"N": "1"})
    assert "threshold" not in stack.components["vad"].options
    assert "requires" not in stack.components["tts"].options
    assert stack.components["tts"].requires == ("some-package>=2", "other<3")


def test_a_class_with_kwargs_takes_any_key(mine):
    assert one(mine, "tts.use=shared/voices.py:Open", "tts.pitch=3").components["tts"].options["pitch"] == 3


def test_a_module_beside_the_stack_is_read_and_made_importable(write, tmp_path):
    write("here/pack/voices.py", VOICE)
    stack = one(write("here/s.toml", '[tts]\nuse = "pack.voices:Voice"\n[env]\nPYTHONPATH = "src"'))
    assert stack.components["tts"].requires == ("some-package>=2",)
    assert stack.env["PYTHONPATH"] == f"{tmp_path}/here/src:{tmp_path}/here"


def test_a_set_for_one_stack_wins_over_a_set_for_all():
    stacks = select_stacks(["lite-smart", "lite-smart"], ["lite-smart#2:turn.wait_ms=9", "turn.wait_ms=5"])
    assert [(s.name, s.loop.wait_ms) for s in stacks] == [("lite-smart", 5), ("lite-smart#2", 9)]


def test_variants_multiply_under_distinct_readable_names():
    stacks = select_stacks(["parakeet"], vary=["asr.bits=8,4", "turn.use=timer,smart-turn"])
    assert [(s.name, s.components["asr"].options["bits"], s.loop.ends_by) for s in stacks] == [
        ("parakeet[bits=8,turn=timer]", 8, "timer"),
        ("parakeet[bits=8,turn=smart-turn]", 8, "detector"),
        ("parakeet[bits=4,turn=timer]", 4, "timer"),
        ("parakeet[bits=4,turn=smart-turn]", 4, "detector"),
    ]
    assert names(["lite-timer"], vary=["asr.model=a/x,a/y"]) == ["lite-timer[model=x]", "lite-timer[model=y]"]
    assert names(["lite-timer"], vary=["asr.model=a/x,b/x"])[1] == "lite-timer[model=b-x]"
    assert names(["lite-timer"], vary=["env.API_KEY=one,two"])[1] == "lite-timer[API_KEY=#2]"
    assert names([], vary=["lite-smart:turn.wait_ms=1,1"]) == [
        "lite-timer",
        "lite-smart[wait_ms=1]",
        "lite-smart[wait_ms=1]#2",
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[asr]\nmodle = 'x'", r"'asr\.modle' for faster-whisper\. Did you mean 'model'"),
        ("[turn]\nwait = 1", "Did you mean 'wait_ms'"),
        ("[tts]\nsped = 1", "Did you mean 'speed'"),
        ("[ttss]\nuse = 'piper'", "Did you mean 'tts'"),
        ("[aec]\nUse = 'x'", "has no 'use' key .'Use' is not it"),
        ("[barge_in]\nenable = true", "Did you mean 'enabled'"),
        ("timeout = 3", "Did you mean 'timeout_s'"),
        ("[asr]\nuse = 'faster_whisper'", "Did you mean 'faster-whisper'"),
        ("[tts]\nuse = 'gone.py:Voice'", "does not exist"),
        ("[tts]\nuse = 3", "tts.use must be text"),
        ("[tts]\nbits = 5", "tts.bits must be 16 or 8"),
        ("[tts]\nspeed = true", "tts.speed must be a number"),
        ("[tts]\nloose = 2020-01-01", "cannot hold a date"),
        ("[tts]\nrequires = ['--index-url=x']", "neither a requirement"),
        ("[turn]\nwait_ms = -1", "from 0 to 600000"),
        ("[turn]\nthreshold = nan", "from 0 to 1"),
        ("[turn]\npython = 'python3'", "above the first table"),
        ("asr = 'faster-whisper'", "asr is a table"),
        ("python = 'nowhere/python'", "not a program"),
        ("[server]\nready = 'tcp://localhost:1'", "either `command`"),
        ("[server]\ncommand = ['serve']", "cannot tell when this server is ready"),
        ("[server]\ncommand = ['serve', '{port}', '{model}']", "go together"),
        ("[env]\n'A=B' = 'c'", "not a variable's name"),
        ("[asr", "not valid TOML.*line 2|not valid TOML.*end of document"),
        pytest.param("x = " + "[" * 5000 + "]" * 5000, "nested over|not valid TOML", id="deep"),
        pytest.param("#" * 2**20, "at most 1 MiB", id="large"),
    ],
)
def test_a_mistake_is_named_with_the_file_that_holds_it(write, mine, text, message):
    write("bad.toml", f'extends = "shared/mine.toml"\n{text}')
    with pytest.raises(UserError, match=rf"bad\.toml: .*({message})"):
        one("bad.toml")


@pytest.mark.parametrize(
    ("stacks", "sets", "vary", "message"),
    [
        (["lite-smrt"], [], [], "Did you mean 'lite-smart'"),
        (["gone.toml"], [], [], "no stack file"),
        ([], ["asr.model"], [], "KEY=VALUE"),
        ([], ["lite-smrt:asr.model=x"], [], "Did you mean 'lite-smart'"),
        (["baseline", "parakeet"], ["asr.bits=4"], [], "on baseline: unknown key 'asr.bits'"),
        (["lite-smart"], ["turn.wait_ms=4000"], [], "above turn.max_wait_ms"),
        ([], ["brain.use=acp"], [], "acp needs brain.command"),
        ([], ["tts.use=shared/voices.py:Voise"], [], "Did you mean 'Voice'"),
        ([], [], ["turn.wait_ms="], "give the values"),
        ([], [], ["turn.wait_ms=1,2", "turn.wait_ms=3"], "given twice"),
        ([], [], [f"env.V{n}=1,2" for n in range(40)], "at most 256"),
    ],
)
def test_mistakes_on_the_command_line(mine, stacks, sets, vary, message):
    with pytest.raises(UserError, match=message):
        select_stacks(stacks, sets, vary)


def test_a_circle_of_files_is_refused(write):
    write("a.toml", 'extends = "b.toml"')
    write("b.toml", 'extends = "./a.toml"')
    with pytest.raises(UserError, match=r"a\.toml -> b\.toml -> a\.toml"):
        one("a.toml")


def test_a_file_saved_on_windows_reads_the_same(write):
    plain = write("plain.toml", 'extends = "lite-smart"\n[turn]\nwait_ms = 200\n')
    windows = write("windows.toml", "\ufeff" + plain.read_text().replace("\n", "\r\n"))
    assert one(windows).definition == one(plain).definition


@given(
    st.sampled_from(["turn.wait_ms", "asr.model", "asr.use", "python", "env.A", "server.command", "vad"]),
    st.text(max_size=12) | st.sampled_from(["x" * 5000, "~nobody/x", "9" * 5000, "1e999", "\0.py:A"]),
)
def test_any_value_gives_a_storable_stack_or_a_message(key, text):
    try:
        definition = one("lite-timer", f"{key}={text}").definition
    except UserError as error:
        assert "lite-timer" in str(error)
    else:
        assert json.loads(json.dumps(definition, allow_nan=False)) == definition


@pytest.mark.parametrize("name", builtin_names())
def test_a_definition_is_a_stack_file_for_the_same_stack(name):
    stack = one(name)
    assert with_overrides(stack, {}) == stack


def test_a_written_stack_keeps_every_change_and_copies_no_secret(write, mine, tmp_path):
    base = write("base.toml", 'extends = "shared/mine.toml"\n[env]\nAPI_KEY = "very-secret"')
    stack = one(base, "tts.language=none", "turn.threshold=0.9", f"python={sys.executable}")
    changes = {"turn.wait_ms": 640, "turn.use": "timer"}
    path = tmp_path / "out" / "tuned.toml"
    write_stack(stack, path, changes, "Tuned")
    tuned = one(path)
    assert tuned.definition == with_overrides(stack, changes).definition
    assert (tuned.loop.wait_ms, tuned.components["tts"].options["language"]) == (640, None)
    assert "very-secret" not in path.read_text()
    with pytest.raises(UserError, match="Name a new file"):
        write_stack(stack, path, {})


def test_the_stacks_command(vbench):
    assert list(json.loads(vbench("stacks", "--json").stdout)) == builtin_names()
    assert "compute_type" in vbench("stacks", "--components").stdout
    shown = tomllib.loads(vbench("stacks", "lite-timer", "--set", "env.API_KEY=abc").stdout)
    assert (shown["turn"]["wait_ms"], shown["env"]) == (1500, {"API_KEY": "[redacted]"})
    assert "Did you mean 'baseline'" in vbench("stacks", "basline", expect=2).stderr
