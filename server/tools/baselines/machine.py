"""Names the machine that the figures come from."""

import os
import platform
from pathlib import Path

CPU_INFO = Path("/proc/cpuinfo")
# A virtual machine may give only a brand as the name. The last two are ARM's numbers.
NUMBERS = ("cpu family", "model", "stepping", "CPU implementer", "CPU part")


def processor(cpu_info: str) -> str:
    lines = (line.partition(":") for line in cpu_info.partition("\n\n")[0].splitlines())
    first = {key.strip(): value.strip() for key, _, value in lines}
    name = first.get("model name") or platform.processor() or platform.machine()
    numbers = ", ".join(f"{key} {first[key]}" for key in NUMBERS if key in first)
    return f"{name} ({numbers})" if numbers else name


def describe() -> str:
    name = processor(CPU_INFO.read_text("utf-8") if CPU_INFO.exists() else "")
    cores = os.cpu_count()
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else cores
    return (
        f"Processor: {name}. Cores: {usable} usable of {cores}. Python {platform.python_version()}."
    )
