"""This process's memory, and the machine that it runs on."""

import os
import platform
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

import psutil

MIB = 2**20
WORKER = "fcast.jobs.worker"

if sys.platform == "linux":
    METHOD = "VmHWM"

    def peak_rss() -> int:
        """getrusage would report the parent's peak, which Linux carries across exec."""
        status = Path("/proc/self/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) * 1024

elif sys.platform == "win32":
    METHOD = "peak working set"

    def peak_rss() -> int:
        return int(psutil.Process().memory_info().peak_wset)

else:
    import resource

    METHOD = "ru_maxrss"

    def peak_rss() -> int:
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def rss() -> int:
    return psutil.Process().memory_info().rss


def free_memory() -> int:
    """Bytes that jobs may take: what the machine has free, within a container's limit."""
    free = int(psutil.virtual_memory().available)
    with suppress(OSError, ValueError):
        free = min(free, int(Path("/sys/fs/cgroup/memory.max").read_text()) - rss())
    return free


def other_jobs() -> int:
    """Workers on this machine but this one, whichever run they belong to."""
    commands = (process.info["cmdline"] or () for process in psutil.process_iter(["cmdline"]))
    return max(sum(WORKER in command for command in commands) - 1, 0)


@cache
def machine() -> str:
    """The same for machines whose costs can be compared. It leaves out the host's name."""
    processor = platform.machine()
    with suppress(OSError, IndexError):
        cpuinfo = Path("/proc/cpuinfo").read_text()
        processor = cpuinfo.split("model name")[1].splitlines()[0].strip(" \t:")
    memory = psutil.virtual_memory().total / 2**30
    return f"{processor}, {os.cpu_count()} cores, {memory:.0f} GiB, {platform.system()}"
