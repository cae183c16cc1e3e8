"""Checks `profile` on graphs, threads, child processes, asynchronous copies and failures."""

import re
import shlex
import sys
from collections.abc import Callable

from harness import HERE, EvaluationError, Harness, Json, Run, Table, find_kernel

LAUNCHES = 20  # as in situations.cu
COPIED_BYTES = 64 << 20

Outcome = tuple[bool, str]  # whether it held, and what was seen


def cuda(harness: Harness, *arguments: str) -> list[str]:
    return [*harness.build(HERE / "situations.cu"), *arguments]


def pytorch(situation: str) -> list[str]:
    return [str(HERE / "torch_situations.py"), situation]


def saw_whole_copy(kernel: Json) -> bool:
    """The replay took the launch's time, and moved its bytes, besides a few that lead to them."""
    moved = [kernel[key] or 0 for key in ("bytes_read", "bytes_written")]
    return kernel["replay"]["status"] == "ok" and all(0 <= n - COPIED_BYTES < 64 for n in moved)


def kinds_of(kernel: Json) -> set[str]:
    return {diagnosis["kind"] for diagnosis in kernel["diagnoses"] or []}


def graph(harness: Harness) -> Outcome:
    """A graph with one kernel twice, and another between them"""
    kernels = harness.trace_all("graph", cuda(harness, "graph"))
    rows, columns = (find_kernel(kernels, name) for name in ("by_rows", "by_columns"))
    seen = [(k["launches"], saw_whole_copy(k), kinds_of(k)) for k in (rows, columns)]
    once = sum(site["sectors"] for site in rows["sites"]) == 2 * COPIED_BYTES // 32
    wanted = [(2 * LAUNCHES, True, set()), (LAUNCHES, True, {"uncoalesced"})]
    return seen == wanted and once, str(seen)


def threads(harness: Harness) -> Outcome:
    """Four threads, each with a stream and an NVTX range"""
    kernels = harness.trace_all("threads", cuda(harness, "threads"))
    seen = {k["range"]: (k["launches"], saw_whole_copy(k)) for k in kernels}
    return seen == dict.fromkeys(("north", "east", "south", "west"), (LAUNCHES, True)), str(seen)


def copies(harness: Harness) -> Outcome:
    """cp.async, ldmatrix with an 8-way conflict, and bulk copies"""
    kernels = harness.trace_all("copies", cuda(harness, "copies"))
    whole = [saw_whole_copy(kernel) for kernel in kernels]
    sites = find_kernel(kernels, "matrix_load")["sites"]
    degrees = [s["wavefronts"] / s["ideal_wavefronts"] for s in sites if "LDSM" in s["instruction"]]
    return whole == [True] * 3 and degrees == [8], f"all bytes seen: {whole}; degree: {degrees}"


def indirect(harness: Harness) -> Outcome:
    """Module variables, pointers in device memory and from a pool, and a cooperative launch"""
    kernels = harness.trace_all("indirect", cuda(harness, "indirect"))
    whole = [saw_whole_copy(kernel) for kernel in kernels]
    return whole == [True] * 3, f"replayed with all bytes: {whole}"


def tensor_maps(harness: Harness) -> Outcome:
    """Tensor copies in a graph have their bytes, and their round trip is found"""
    run = harness.profile("tensor-maps", [sys.executable, str(HERE / "tensor_maps.py")], "--trace")
    whole = saw_whole_copy(find_kernel(run.kernels(), "doubled"))
    found = run.json()["opportunities"]
    trips = [each["bytes"] for each in found if each["kind"] == "round_trip"]
    return whole and trips == [COPIED_BYTES], f"all bytes seen: {whole}; handed on: {trips}"


def interrupted(harness: Harness) -> Outcome:
    """A program that Ctrl-C ends is still diagnosed"""
    command = ["sh", "-c", '"$0" && kill -INT 0', *cuda(harness)]
    run = harness.profile("interrupted", command, "--trace", codes=(130,))
    whole = saw_whole_copy(find_kernel(run.kernels(), "by_rows"))
    return whole, f"replayed with all bytes: {whole}"


def frames(harness: Harness) -> Outcome:
    """A 4 KiB stack frame in a program's only launch, plain and in a graph"""
    runs = [harness.trace_all(way, cuda(harness, way)) for way in ("frame", "graph-frame")]
    whole = [saw_whole_copy(kernel) for (kernel,) in runs]
    return all(whole), f"all bytes seen: {whole}"


def script(harness: Harness) -> Outcome:
    """A script that starts two programs"""
    command = shlex.join(cuda(harness))
    (kernel,) = harness.trace_all("script", ["sh", "-c", f"{command} && {command}"])
    launches = kernel["launches"]
    return launches == 2 * LAUNCHES and saw_whole_copy(kernel), f"{launches} launches"


def torchrun(harness: Harness) -> Outcome:
    """torchrun with two ranks, each replaying a graph"""
    launcher = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    kernels = harness.trace_all("torchrun", [*launcher, *pytorch("graph")])
    seen = [(k["launches"], saw_whole_copy(k)) for k in kernels if "neg_kernel" in k["symbol"]]
    return seen == [(2 * LAUNCHES, True)], str(seen)


def own_profiler(harness: Harness) -> Outcome:
    """torch.profiler, which is refused, and takes nothing away"""
    command = [sys.executable, *pytorch("profiler")]
    run = harness.profile("own-profiler", command, codes=(0, 3))
    launches = sum(each["launches"] for each in run.kernels() if "neg_kernel" in each["name"])
    return launches == LAUNCHES and "MULTIPLE_SUBSCRIBERS" in run.errors, f"{launches} launches"


def failures(harness: Harness) -> Outcome:
    """A program that aborts, faults on the GPU, calls _exit or is interrupted"""
    runs = [
        harness.profile(ending, cuda(harness, ending), codes=(1, 130))
        for ending in ("abort", "fault", "quit", "interrupt")
    ]
    launches = [find_kernel(run.kernels(), "by_rows")["launches"] for run in runs]
    return launches == [LAUNCHES] * len(runs), f"{launches} launches"


def peak_mebibytes(run: Run) -> float:
    if peak := re.search(r"Peak memory: (\d+) KiB", run.errors):
        return int(peak[1]) / 1024
    raise EvaluationError(f"The program did not give its memory: {run.errors[-200:]}")


def many(harness: Harness) -> Outcome:
    """Ten million launches take at most 64 MiB more than one million"""
    counts = [10**6, 10**7]
    runs = [harness.profile(f"many-{n}", cuda(harness, "many", str(n))) for n in counts]
    launches = [find_kernel(run.kernels(), "nothing")["launches"] for run in runs]
    fewer, more = map(peak_mebibytes, runs)
    return launches == counts and more <= fewer + 64, f"{launches}: {fewer:.0f}, {more:.0f} MiB"


CHECKS: tuple[Callable[[Harness], Outcome], ...] = (
    graph, threads, copies, indirect, tensor_maps, interrupted, frames, script, torchrun,
    own_profiler, failures, many,
)  # fmt: skip


def situations(harness: Harness) -> Table:
    """Ways to launch, to reach memory and to fail"""
    table = Table("Situation", "Seen")
    for check in CHECKS:
        try:
            held, seen = check(harness)
        except (EvaluationError, LookupError, TypeError, ValueError) as error:
            held, seen = False, repr(error)
        table.row(held, check.__doc__, seen)
    return table
