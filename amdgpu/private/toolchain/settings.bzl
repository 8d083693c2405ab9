"""The two build settings that a toolchain follows: it is built for the host, and not loaded while off."""

visibility("//...")

DEVICE_TARGET = str(Label("//amdgpu/private:device_target"))
OFF_CONDITION = Label("//amdgpu/private:off")

HOST = {DEVICE_TARGET: ""}

to_host = transition(implementation = lambda _settings, _attr: HOST, inputs = [], outputs = [DEVICE_TARGET])

def unless_off(value, otherwise):
    """Returns a value for an attribute whose labels are not even loaded while AMDGPU is off."""
    return value if type(value) in ["NoneType", "select"] else select({OFF_CONDITION: otherwise, "//conditions:default": value})
