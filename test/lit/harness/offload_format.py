"""A lit test format that builds each program once and runs it as one test per device."""

import copy
import fcntl
import hashlib
import re
import shutil
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from lit import LitConfig, Test, TestRunner, formats  # type: ignore[import-not-found]

BUILD_LINE = re.compile(r"^(?://|!) BUILD: (.*)$", re.MULTILINE)
DEFAULT_BUILD = {
    ".c": "%cc %s -o %t",
    ".cpp": "%cxx %s -o %t",
    ".f90": "mkdir -p %t.modules && %fc %s -o %t",
}
# Whatever needs a GPU also runs on the simulated one.
DEVICE_FEATURES = {"cpu": {"cpu"}, "sim": {"gpu", "sim"}, "gpu": {"gpu", "real-gpu"}}


def remove_products(program: Path) -> None:
    """What an earlier build has left could let a test pass that fails in a new tree."""
    for product in program.parent.glob(f"{program.name}*"):
        if product.is_dir():
            shutil.rmtree(product)
        else:
            product.unlink()


@dataclass(frozen=True)
class Compiler:
    substitutions: list[tuple[str, str]]
    inputs_hash: bytes
    """Of the files besides a test's source whose change makes its program stale."""

    def build(self, test: Test.Test) -> str | None:
        """Brings the test's programs up to date. Returns the compiler's output if it fails."""
        source = Path(test.getSourcePath())
        folder, base = TestRunner.getTempPaths(test)
        commands = TestRunner.applySubstitutions(
            BUILD_LINE.findall(source.read_text()) or [DEFAULT_BUILD[source.suffix]],
            self.substitutions + TestRunner.getDefaultSubstitutions(test, folder, base),
        )
        script = " && ".join(commands)
        contents = [script.encode(), source.read_bytes(), self.inputs_hash]
        fingerprint = hashlib.sha256(b"\0".join(contents)).hexdigest()

        Path(folder).mkdir(parents=True, exist_ok=True)
        with open(f"{base}.stamp", "a+") as stamp:
            # The same program's test for the other device may be here at the same time.
            fcntl.flock(stamp, fcntl.LOCK_EX)
            stamp.seek(0)
            if stamp.read() == fingerprint:
                return None
            stamp.truncate(0)
            remove_products(Path(f"{base}.tmp"))
            result = subprocess.run(["bash", "-c", script], capture_output=True, text=True, check=False)
            if result.returncode != 0:
                return f"{script}\n{result.stdout}{result.stderr}"
            stamp.write(fingerprint)
        return None


class DeviceTest(Test.Test):  # type: ignore[misc]
    def __init__(self, test: Test.Test, device: str) -> None:
        config = copy.copy(test.config)
        config.available_features = config.available_features | DEVICE_FEATURES[device]
        config.environment = {**config.environment, "FERRY_DEVICE": device}
        config.substitutions = [*config.substitutions, ("%DEVICE", device.upper())]
        super().__init__(test.suite, test.path_in_suite, config)
        self.device = device

    def getFullName(self) -> str:
        return f"{super().getFullName()} on {self.device}"


class OffloadFormat(formats.ShTest):  # type: ignore[misc]
    def __init__(self, devices: list[str], compiler: Compiler | None, build_only: bool) -> None:
        super().__init__()
        self.devices = devices
        self.compiler = compiler
        self.build_only = build_only

    def getTestsForPath(self, *location: object) -> Iterator[DeviceTest]:
        for test in super().getTestsForPath(*location):
            for device in self.devices:
                yield DeviceTest(test, device)

    def execute(self, test: DeviceTest, lit_config: LitConfig.LitConfig) -> Test.Result:
        # Parsing gives a result in place of a script when the test is not for this device.
        script = TestRunner.parseIntegratedTestScript(test)
        if isinstance(script, Test.Result):
            return script
        if self.compiler and (failure := self.compiler.build(test)):
            return Test.Result(Test.FAIL, failure)
        if self.build_only:
            return Test.Result(Test.PASS)
        return super().execute(test, lit_config)
