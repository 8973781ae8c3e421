from pathlib import Path

import pytest

from vbench.errors import UserError
from vbench.gate.budgets import Budgets, read_budgets


def read(tmp_path, text):
    (tmp_path / "budgets.toml").write_bytes(text.encode())
    return read_budgets(tmp_path / "budgets.toml")


@pytest.mark.parametrize(
    "text",
    [
        'permissive_licences = true\n[max]\n"loop.wer" = 0.1\n',
        '\ufeffpermissive-licenses = true\r\n\r\n[MAX]\r\nloop.WER = "10 %"\r\n',
        "permissive_licences = true\n[max.loop]\nwer = 0.1",
    ],
)
def test_spellings_of_one_file(tmp_path, text):
    assert read(tmp_path, text) == Budgets(max={"loop.wer": 0.1}, permissive_licences=True)


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("", "holds no budgets"),
        ("[max]", "holds no budgets"),
        ("[max", "not valid TOML"),
        ("no_troch = true", "Did you mean 'no_torch'"),
        ('no_torch = "false"', "true or false"),
        ("max = 3", "must be a table"),
        ('licence_exceptions = "piper"', "list of names"),
        ("[max]\nloop.wer = 0.1\nno_torch = true", "top of the file"),
        ("[max]\nloop.wre = 0.1", "Did you mean 'loop.wer'"),
        ("[max]\nloop.wer = 10", "write 0.1"),
        ("[max]\nloop.wer = nan", "not a limit"),
        ("[max]\nloop.wer = true", "not a limit"),
        ('[max]\nloop.peak_footprint_mib = "2 GB"', "plain number of MiB"),
        ('[max]\nloop.wer = 0.1\n"loop.wer" = 0.2', "given twice"),
        ("[max]\n" + "a." * 50 + "b = 1", "nested over"),
        pytest.param("#" * 300_000, "at most", id="large"),
    ],
)
def test_mistakes_name_the_file_and_the_cure(tmp_path, text, says):
    with pytest.raises(UserError, match=says) as raised:
        read(tmp_path, text)
    assert "budgets.toml" in str(raised.value)


def test_options_replace_the_files_limits():
    budgets = Budgets(max={"loop.wer": 0.1}).with_options(["loop.wer=20%", "loop.wer[source=Bar]=0.3"], [])
    assert budgets.max == {"loop.wer": 0.2, "loop.wer[source=Bar]": 0.3}
    with pytest.raises(UserError, match="nothing could pass"):
        budgets.with_options([], ["loop.wer=0.5"])


def test_the_example_is_valid():
    assert read_budgets(Path(__file__).parents[2] / "examples/ci/budgets.toml").no_torch
