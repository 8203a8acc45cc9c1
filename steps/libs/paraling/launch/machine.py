"""What this machine has free for jobs: cores, memory and GPUs."""

import contextlib
import os
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

# The folder of each version of cgroups, its files of limit and usage, and its name for the part of
# the usage that is only a cache.
_CGROUP_V1 = "sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_"
_CGROUP_V2 = "sys/fs/cgroup", "memory.max", "memory.current", ""


def cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def free_memory(root: Path = Path("/")) -> int:
    """The bytes that new processes can take, within the limits of a container or a Slurm job."""
    if not (root / "proc/meminfo").exists():
        return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return min([1024 * _field(root / "proc/meminfo", "MemAvailable:"), *_free_in_cgroups(root)])


def gpus() -> list[str]:
    """The NVIDIA GPUs that may be used, by their names in CUDA_VISIBLE_DEVICES."""
    if (visible := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        return [name for name in visible.replace(" ", "").split(",") if name not in ("", "-1")]
    with contextlib.suppress(OSError):
        listing = subprocess.run(["nvidia-smi", "-L"], capture_output=True, text=True).stdout
        return re.findall(r"^GPU (\d+):", listing, re.MULTILINE)
    return []


def _free_in_cgroups(root: Path) -> Iterator[int]:
    """What is left under the limits of this process's cgroup and of those above it."""
    membership = root / "proc/self/cgroup"
    lines = membership.read_text() if membership.exists() else ""
    for controller, group in re.findall(r"^\d+:(memory|):/(.*)", lines, re.MULTILINE):
        mount, limit, usage, prefix = _CGROUP_V1 if controller else _CGROUP_V2
        for level in Path(group), *Path(group).parents:
            folder = root / mount / level
            with contextlib.suppress(OSError, ValueError):  # It is hidden, or its limit is "max".
                stats = folder / "memory.stat"
                cache = sum(_field(stats, f"{prefix}{age}_file") for age in ("active", "inactive"))
                yield int((folder / limit).read_text()) - int((folder / usage).read_text()) + cache


def _field(table: Path, name: str) -> int:
    words = table.read_text().split()
    return int(words[words.index(name) + 1])
