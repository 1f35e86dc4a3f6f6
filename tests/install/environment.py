"""A new virtual environment, away from the checkout."""

import os
import subprocess
import venv


def run(*command, cwd, check=True, **options):
    result = subprocess.run(command, cwd=cwd, capture_output=True, text=True, **options)
    assert not (check and result.returncode), result.stdout[-3000:] + result.stderr[-3000:]
    return result


class Environment:
    def __init__(self, folder, *requirements):
        self.folder, self.bin = folder, folder / "env" / ("Scripts" if os.name == "nt" else "bin")
        venv.create(folder / "env", with_pip=True)
        self.run("pip", "install", *requirements)

    def run(self, program, *arguments, **options):
        return run(self.bin / program, *arguments, cwd=self.folder, **options)
