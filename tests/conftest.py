import gc
import os
import re
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from support import SAMPLE

import seqlab
from seqlab.cli import run
from seqlab.native.kernel import Kernel

# Some mirrors of the Hub set this to mean "for ever", but Python's sockets refuse a timeout of over 24 days.
if int(os.environ.get("HF_HUB_ETAG_TIMEOUT", 0)) > 2_000_000:
    os.environ["HF_HUB_ETAG_TIMEOUT"] = "2000000"

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
Kernel.allowance = 0  # Tests run compiled kernels unless they ask for the interpreter.


@pytest.fixture(params=["compiled", "interpreted"])
def engine(request, monkeypatch):
    """Run a test both ways that a short job can run."""
    if request.param == "interpreted":
        monkeypatch.setattr(Kernel, "allowance", float("inf"))
        for kernel in gc.get_objects():
            if type(kernel) is Kernel and kernel.microseconds is not None:
                monkeypatch.setattr(kernel, "compiled", None)


@pytest.fixture(scope="session")
def corpora():
    if "SEQLAB_CORPORA" not in os.environ:
        pytest.skip("set SEQLAB_CORPORA to run tests on real corpora")
    return Path(os.environ["SEQLAB_CORPORA"])


@pytest.fixture(scope="session")
def english():
    return seqlab.load()


@pytest.fixture(scope="session")
def sample():
    return seqlab.read(SAMPLE)


@pytest.fixture(scope="session")
def small_crf(sample):
    return seqlab.CRF().fit(sample.sequences, sample.labels)


@pytest.fixture
def command(capsys):
    """Runs the command line in this process, and returns its status, output and messages."""

    def call(*arguments):
        status = run([str(argument) for argument in arguments])
        output, messages = capsys.readouterr()
        # Whether a command has to compile depends on which tests ran before.
        return status, output, re.sub(r"Compiling for this machine.*\n", "", messages)

    return call
