import json
import os
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from vbench.errors import UserError
from vbench.stacks.environments import Environment
from vbench.stacks.files import builtin_names
from vbench.stacks.licences import classify, package_licence
from vbench.stacks.plan import plan_stack
from vbench.stacks.prepare import check_stack, prepare_stack
from vbench.stacks.selection import select_stacks

EXISTING = f"python = {json.dumps(sys.executable)}"


@pytest.fixture
def index(tmp_path, monkeypatch, cache):
    """Makes uv install from a folder of tiny wheels, NumPy's stand-in among them."""
    folder = tmp_path / "wheels"
    folder.mkdir()
    for name, version in [("numpy", 1), ("talker", 1), ("talker", 2)]:
        with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
            info = f"{name}-{version}.dist-info"
            metadata = f"Metadata-Version: 2.4\nName: {name}\nVersion: {version}\nLicense-Expression: GPL-3.0"
            wheel.writestr(f"{name}.py", f"def main(): print({version})\n" + "#" * 2**20)
            wheel.writestr(f"{info}/METADATA", metadata + "\n")
            wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
            wheel.writestr(f"{info}/entry_points.txt", f"[console_scripts]\n{name}-serve = {name}:main\n")
            rows = [f"{item.filename},,{item.file_size}\n" for item in wheel.infolist()]
            wheel.writestr(f"{info}/RECORD", "".join(rows) + f"{info}/RECORD,,\n")
    (tmp_path / "uv.toml").write_text("no-index = true\n")
    monkeypatch.setenv("UV_CONFIG_FILE", str(tmp_path / "uv.toml"))
    monkeypatch.setenv("UV_FIND_LINKS", str(folder))
    monkeypatch.setenv("UV_CACHE_DIR", str(tmp_path / "uv"))
    monkeypatch.delenv("UV_CONSTRAINT", raising=False)
    return folder


def prepare(path, tables=("asr",), said=None):
    return prepare_stack(select_stacks([str(path)])[0], tables, ([] if said is None else said).append)


def check(path, tables=("asr",)):
    return check_stack(select_stacks([str(path)])[0], tables)


def versions(ready):
    return {package.name: package.version for package in ready.facts.packages}


def test_an_environment_holds_only_what_is_required_and_is_built_once(own_stack, index):
    path = own_stack({"requires": ["talker"]})
    assert check(path).packages == ["numpy==1", "talker==2"]
    ready = prepare(path)
    assert versions(ready) == {"numpy": "1", "talker": "2"}
    assert (ready.facts.installed_mib, ready.facts.download_mib) == (2.0, None)
    assert ready.facts.packages[1].terms == "copyleft"
    index.rename(index.with_name("gone"))
    said = []
    assert prepare(own_stack(table="requires = ['talker']", name="other"), said=said).python == ready.python
    assert (said, check(path).packages) == ([], [])


def test_a_constraint_gets_an_environment_of_its_own(own_stack, index, write, monkeypatch):
    path = own_stack({"requires": ["talker"]})
    assert versions(prepare(path))["talker"] == "2"
    monkeypatch.setenv("UV_CONSTRAINT", str(write("pins.txt", "talker==1")))
    assert versions(prepare(path))["talker"] == "1"


def test_a_half_built_environment_is_built_again(own_stack, index):
    path = own_stack({"requires": ["talker"]})
    wheel = index / "numpy-1-py3-none-any.whl"
    hidden = wheel.rename(index / "hidden")
    with pytest.raises(UserError, match=r"(?s)own: its packages could not be installed.*numpy"):
        prepare(path)
    hidden.rename(wheel)
    assert "numpy" in versions(prepare(path))


def test_concurrent_runs_share_one_build(own_stack, index):
    path, said = own_stack({"requires": ["talker"]}), []
    with ThreadPoolExecutor(3) as pool:
        found = list(pool.map(lambda _: versions(prepare(path, said=said)), range(3)))
    assert found == [{"numpy": "1", "talker": "2"}] * 3
    assert said.count("Installing packages for own") == 1


def test_a_server_gets_its_own_environment_only_when_a_brain_is_needed(own_stack, index, write, tmp_path):
    write("weights/model.safetensors", "")
    server = "requires = ['talker<2']\nmodel = 'weights'\ncommand = ['talker-serve', '-m={model}', '{port}']"
    path = own_stack(table=f"[brain]\nuse = 'openai'\n[server]\n{server}")
    assert prepare(path).server is None
    ready = prepare(path, ["asr", "brain"])
    assert ready.server.command[1:] == (f"-m={tmp_path}/weights", "{port}")
    assert subprocess.check_output(ready.server.command, text=True) == "1\n"
    assert not (ready.python.parent / "talker-serve").exists()


def test_an_existing_python_is_used_as_it_is(own_stack, cache):
    said = []
    ready = prepare(own_stack({"requires": ["absent-package", "numpy"]}, EXISTING), said=said)
    assert str(ready.python) == sys.executable
    assert "pytest" in versions(ready)
    assert len(said) == 1
    assert "seems to lack absent-package;" in said[0]
    assert not (cache / "environments").exists()


def test_facts_follow_changes_to_an_existing_python(own_stack, index, tmp_path):
    from uv import find_uv_bin

    subprocess.run([find_uv_bin(), "venv", "-q", "--python", sys.executable, tmp_path / "env"], check=True)
    path = own_stack(top="python = 'env'")
    with pytest.raises(UserError, match="has no NumPy"):
        check(path)
    subprocess.run([find_uv_bin(), "pip", "install", "-q", "--python", tmp_path / "env", "numpy"], check=True)
    assert versions(prepare(path)) == {"numpy": "1"}


@pytest.mark.parametrize(
    ("needs", "top", "tables", "message"),
    [
        ({"platforms": ["plan9-mips"], "alternative": "other"}, "", ["asr"], "plan9-mips.*asr.use=other"),
        ({"requires": ["talker>5"], "alternative": "other"}, "", ["asr"], "(?s)talker>5.*asr.use=other"),
        ({"python": "<3.11.1"}, EXISTING, ["asr"], "needs Python"),
        ({}, "", ["asr", "turn", "aec", "tts"], r"has no \[tts\], which"),
        ({"require": []}, "", ["asr"], "Did you mean 'requires'"),
        ({"requires": "talker"}, "", ["asr"], "NEEDS must be a literal"),
        (
            {},
            "brain = {use = 'acp', command = ['no-such-agent']}",
            ["brain"],
            "'no-such-agent', which is not",
        ),
    ],
)
def test_what_cannot_run_is_refused_before_any_install(own_stack, index, cache, needs, top, tables, message):
    with pytest.raises(UserError, match=message):
        check(own_stack(needs, top), tables)
    assert not (cache / "environments").exists()


def test_a_whole_agent_stands_in_for_the_pipeline_but_not_for_one_table(write, cache):
    path = write("whole.toml", f"{EXISTING}\n[agent]\nuse = 'some.module:Agent'")
    assert list(prepare(path, ["vad", "turn", "asr", "brain", "tts", "aec"]).components) == ["agent"]
    with pytest.raises(UserError, match="whole agent"):
        check(path, ["asr"])


def test_doctor_reports_each_state_and_download_ends_the_need(vbench, own_stack, index):
    good = own_stack({"requires": ["talker"]}, "memory_gib = 60000")
    bad = own_stack({"platforms": ["plan9-mips"]}, name="bad")
    states = json.loads(vbench("doctor", good, bad, "--json", expect=2).stdout)["stacks"]
    assert [state["status"] for state in states.values()] == ["needs download", "cannot run"]
    assert "may swap" in states["own"]["warnings"][0]
    assert "talker is copyleft" in vbench("download", good).stdout
    assert "own: ready" in vbench("doctor", good).stdout


@pytest.mark.parametrize("target", ["aarch64-apple-darwin", "x86_64-manylinux_2_35"])
@pytest.mark.parametrize("name", builtin_names())
def test_builtin_requirements_resolve(name, target, monkeypatch):
    # MLX has wheels from macOS 14 on; a local pin or wheel folder says nothing about other machines.
    monkeypatch.setenv("MACOSX_DEPLOYMENT_TARGET", "14.0")
    for variable in os.environ.keys() & {"UV_CONSTRAINT", "UV_FIND_LINKS", "UV_TORCH_BACKEND"}:
        monkeypatch.delenv(variable)
    [stack] = select_stacks([name])
    plan = plan_stack(stack, stack.components)
    environments = filter(None, [plan.environment, plan.server_environment])
    packages = {pin.partition("==")[0] for each in environments for pin in each.resolve(name, target)}
    assert {"numpy", "onnxruntime"} <= packages
    # What Pipecat's extras bring varies by platform.
    if name != "pipecat":
        assert ("torch" in packages) == (name in ("baseline", "lite-chatterbox"))


def test_another_python_is_resolved_for_when_ours_does_not_fit(index):
    newer = f"3.{sys.version_info.minor + 1}"
    environment = Environment.of([f"talker; python_version >= '{newer}'"])
    assert environment.resolve("own") == ["numpy==1"]
    assert replace(environment, python_versions=f">={newer}").resolve("own") == ["numpy==1", "talker==2"]


@pytest.mark.parametrize(
    ("licence", "terms"),
    [
        ("BSD-3-Clause AND 0BSD AND Zlib AND CC0-1.0", "permissive"),
        ("cc-by-4.0", "permissive"),
        ("CC BY-NC 4.0", "non-commercial"),
        ("cc-by-nc-sa-4.0", "non-commercial"),
        ("CC-BY-SA-4.0", "copyleft"),
        ("GPL-3.0-or-later", "copyleft"),
        ("GNU General Public License v3 or later (GPLv3+)", "copyleft"),
        ("GNU Library or Lesser General Public License (LGPL)", "weak-copyleft"),
        ("MPL-2.0 AND MIT", "weak-copyleft"),
        ("GPL-2.0-only OR MIT", "permissive"),
        ("(MIT OR Apache-2.0) AND AGPL-3.0", "copyleft"),
        ("GPL, with parts under LGPL", "copyleft"),
        ("MIT AND LicenseRef-NVIDIA-Proprietary", "unknown"),
        ("Use is limited; permit required", "unknown"),
        ("llama3.2", "unknown"),
        ("", "unknown"),
    ],
)
def test_licence_terms(licence, terms):
    assert classify(licence) == terms


def test_a_classifier_is_preferred_to_a_whole_licence_text():
    assert package_licence(None, ["BSD License"], "Copyright A\nThis bundles GPL code") == "BSD License"
    assert package_licence(None, [], "UNKNOWN") is None
