"""What the checks add to a build."""

from tests.benchmarks.build import build_by_mnemonic, copy_example, delete_outputs
from tests.benchmarks.timing import report
from tests.integration.workspace import LOAD

CHECKS = "--@amdgpu_targets//:checks="


def cold(ws, name, *flags):
    delete_outputs(ws, name)
    return build_by_mnemonic(ws, f"//{name}", *flags)[1]


def cost(ws, rounds):
    for name in ("blit", "languages"):
        copy_example(ws, name)
        runs = [[cold(ws, name, CHECKS + mode) for mode in ("on", "off")] for _ in range(rounds)]
        totals = [[sum(cpu.values()) for cpu in pair] for pair in runs]
        report(f"{name}: CPU with checks against without", totals)
        # Both figures come from one build, so other load on the machine moves this ratio less.
        shares = [(on["AmdgpuCheck"], sum(on.values()) - on["AmdgpuCheck"]) for on, _ in runs]
        report(f"{name}: CPU of checks against the rest", shares)


def write_library(ws, name, kernels):
    """Every check has work: each kernel calls assembly, and differs under its generic."""
    lines = [
        "void modest(void);",
        "#ifdef __gfx1100__\n#define VALUE 1\n#else\n#define VALUE 2\n#endif",
        *(
            f"__attribute__((amdgpu_kernel)) void k{n}(int* p) {{ modest(); p[{n}] = VALUE; }}"
            for n in range(kernels)
        ),
    ]
    ws.write(f"{name}/k.c", "\n".join(lines))
    ws.write(f"{name}/f.s", ".globl modest\nmodest:\ns_setpc_b64 s[30:31]\n")
    library = f'name = "{name}", srcs = ["k.c", "f.s"], families = ["gfx11-generic"]'
    ws.write(f"{name}/BUILD.bazel", f"{LOAD}\namdgpu_device_library({library})")


def scaling(ws, rounds):
    sizes = {"many": 4000, "few": 1000}
    for name, kernels in sizes.items():
        write_library(ws, name, kernels)
    pairs = [[cold(ws, name)["AmdgpuCheck"] for name in sizes] for _ in range(rounds)]
    report("CPU of checks: 4,000 kernels against 1,000", pairs)
