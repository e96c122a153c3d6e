"""GCC for RISC-V, which builds programs as users' own toolchains do."""

import shutil
import subprocess

import pytest

GCC = "riscv64-unknown-elf-gcc"


def run_gcc(*arguments, folder):
    if shutil.which(GCC) is None:
        pytest.skip(f"{GCC} is not installed")
    subprocess.run([GCC, *arguments], cwd=folder, check=True)
