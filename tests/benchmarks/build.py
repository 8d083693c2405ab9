"""Builds of the examples."""

import json
import shutil
import subprocess
from collections import defaultdict

from tests.benchmarks.timing import report, timed
from tests.integration.workspace import ROOT, families

TARGET = "//blit"
WARM_UP = 6  # rounds for the server's JIT
ALL_BUT_GFX90A = (
    "gfx9-generic,gfx906,gfx908,gfx9-4-generic,gfx950,"
    "gfx101X-all,gfx103X-all,gfx110X-all,gfx120X-all,gfx125X-all"
)


def copy_example(ws, name="blit"):
    shutil.copytree(ROOT / "examples" / name, ws.path / name)
    text = (ws.path / name / "BUILD.bazel").read_text()
    ws.write(f"{name}/BUILD.bazel", text.replace('"//amdgpu', '"@amdgpu_targets//amdgpu'))


def delete_outputs(ws, name="blit"):
    # Not through the `bazel-out` link, which is gone after `ws.reset()`.
    for folder in (ws.folder / "out").glob(f"execroot/*/bazel-out/*/bin/{name}"):
        shutil.rmtree(folder)


def build_by_mnemonic(ws, *args):
    """Returns the wall time, and the CPU time of each kind of action as Bazel measured it."""
    events = ws.folder / "events.json"
    with timed() as spent:
        ws.bazel("build", f"--build_event_json_file={events}", *args)
    lines = map(json.loads, events.read_text().splitlines())
    metrics = next(event["buildMetrics"] for event in lines if "buildMetrics" in event)
    return spent.wall, {
        kind["mnemonic"]: sum(
            float(kind.get(key, "0s").removesuffix("s")) for key in ("userTime", "systemTime")
        )
        for kind in metrics["actionSummary"].get("actionData", [])
    }


def build(ws, *args):
    """Returns the wall time, and the CPU time of all actions."""
    wall, cpu = build_by_mnemonic(ws, *args)
    return wall, sum(cpu.values())


def serial_script(ws, name="blit"):
    """The same commands, one after another, in a folder of their own."""
    ws.bazel("clean")
    ran = ws.spawns(f"//{name}")
    spawns = [s for kind in ("AmdgpuCompile", "AmdgpuLink") for s in ran if s["mnemonic"] == kind]
    folder = ws.folder / f"serial-{name}"
    shutil.copytree(ws.path / "bazel-out", folder / "bazel-out", symlinks=True)
    subprocess.run(["chmod", "-R", "u+w", folder], check=True)
    (folder / "external").symlink_to(ws.folder / "out/external")
    (folder / name).symlink_to(ws.path / name)
    print(f"{len(spawns)} commands")

    def run():
        with timed() as spent:
            for spawn in spawns:
                subprocess.run(spawn["commandArgs"], cwd=folder, env={}, check=True)
        return spent

    return run


def against_a_serial_script(ws, rounds):
    copy_example(ws)
    script = serial_script(ws)
    source = (ws.path / "blit/fill.c").read_text()
    pairs = defaultdict(list)
    for index in range(WARM_UP + rounds):
        walls = {}
        ws.bazel("clean")
        walls["wall, after bazel clean"], _ = build(ws, TARGET)
        delete_outputs(ws)
        walls["wall, cold"], cpu = build(ws, TARGET)
        serial = script()
        delete_outputs(ws)
        walls["wall, cold, --spawn_strategy=local"], _ = build(ws, TARGET, "--spawn_strategy=local")
        ws.write("blit/fill.c", f"{source}KERNEL edit{index}(void) {{}}\n")
        walls["wall, one file edited"], _ = build(ws, TARGET)
        walls["wall, nothing changed"], _ = build(ws, TARGET)
        delete_outputs(ws)
        build(ws, TARGET, families(ALL_BUT_GFX90A))
        walls["wall, one more code object selected"], _ = build(ws, TARGET)
        pairs["CPU of the actions, cold"].append((cpu, serial.cpu))
        for name, wall in walls.items():
            pairs[name].append((wall, serial.wall))
    for name, measured in pairs.items():
        report(name, measured[WARM_UP:])


def heavier_sources(ws, rounds):
    copy_example(ws, "languages")
    script = serial_script(ws, "languages")
    walls, cpus = [], []
    for _ in range(rounds):
        delete_outputs(ws, "languages")
        (wall, cpu), serial = build(ws, "//languages"), script()
        walls.append((wall, serial.wall))
        cpus.append((cpu, serial.cpu))
    report("CPU of the actions, cold", cpus)
    report("wall, cold", walls)


def exact_against_generic(ws, rounds):
    copy_example(ws)
    flags = [f"--@amdgpu_targets//:policy={policy}" for policy in ("exact", "generic")]

    def cold(flag):
        ws.bazel("build", "--nobuild", TARGET, flag)
        delete_outputs(ws)
        return build(ws, TARGET, flag)[0]

    report("wall, cold: exact against generic", [tuple(map(cold, flags)) for _ in range(rounds)])
    for flag in flags:
        sizes = [file.stat().st_size for file in ws.outputs(TARGET, flag).iterdir()]
        print(f"{flag}: {len(sizes)} code objects, {sum(sizes)} bytes")
