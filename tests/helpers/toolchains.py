"""Runs GCC for RISC-V, which stands for a user's own toolchain."""

import os
import shutil
import subprocess

import pytest

GCC = "riscv64-unknown-elf-gcc"


def gcc():
    if shutil.which(GCC) is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{GCC} is not installed")
    return GCC


def run_gcc(folder, *arguments):
    target = ["-march=rv32im", "-mabi=ilp32", "-ffreestanding", "-w"]
    subprocess.run([gcc(), *target, *arguments], cwd=folder, check=True)
