"""Loading and analysis of many libraries."""

import re

from tests.benchmarks.timing import report, timed
from tests.integration.workspace import LOAD, families

SEVEN = families("gfx9-generic,gfx90a,gfx942,gfx101X-all,gfx103X-all,gfx110X-all,gfx120X-all")
PER_PACKAGE = 10


def write_libraries(ws, count):
    library = 'amdgpu_device_library(name = "k%d" % i, srcs = ["k.c"], deps = ["//:support"])'
    for package in range(count // PER_PACKAGE):
        text = f"{LOAD}\n[{library} for i in range({PER_PACKAGE})]"
        ws.write(f"n{count}/p{package}/BUILD.bazel", text)


def heap(ws):
    return int(re.search(r"(\d+)MB", ws.bazel("info", "used-heap-size-after-gc"))[1])


def cquery(ws, _rounds):
    """One round, because it takes a minute."""
    write_libraries(ws, 200)
    ws.bazel("clean")
    with timed() as spent:
        lines = ws.bazel("cquery", "//n200/...").count("\n//n200/")
    print(f"cquery of 200 libraries: {lines} lines, {spent.wall:.0f} s, {heap(ws)} MB after GC")


def scaling(ws, rounds):
    for count in (100, 1000):
        write_libraries(ws, count)

    def analyse(count):
        ws.bazel("clean")
        with timed() as spent:
            ws.bazel("build", "--nobuild", f"//n{count}/...", SEVEN)
        heaps[count].append(heap(ws))
        return spent.wall

    heaps = {100: [], 1000: []}
    analyse(1000)
    report("1,000 libraries against 100", [(analyse(1000), analyse(100)) for _ in range(rounds)])
    print(f"most heap after GC: {max(heaps[1000])} MB against {max(heaps[100])} MB")
