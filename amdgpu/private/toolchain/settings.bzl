"""The two build settings that a toolchain follows: it is built for the host, and not loaded while off."""

visibility("//...")

DEVICE_TARGET = str(Label("//amdgpu/private:device_target"))
OFF_CONDITION = Label("//amdgpu/private:off")

HOST = {DEVICE_TARGET: ""}

to_host = transition(implementation = lambda _settings, _attr: HOST, inputs = [], outputs = [DEVICE_TARGET])

# A HIP target's deps are also analysed here, and never built. Each `compiling:` condition fails here, and so names its user.
GUARD = "guard"

to_guard = transition(implementation = lambda _settings, _attr: {DEVICE_TARGET: GUARD}, inputs = [], outputs = [DEVICE_TARGET])

# The same for the conditions of a library's request, which an alias or a group may hide from its macro.
REQUEST_GUARD = "request"

to_request_guard = transition(implementation = lambda _settings, _attr: {DEVICE_TARGET: REQUEST_GUARD}, inputs = [], outputs = [DEVICE_TARGET])

def unless_off(value, otherwise):
    """Returns a value for an attribute whose labels are not even loaded while AMDGPU is off."""
    return value if type(value) in ["NoneType", "select"] else select({OFF_CONDITION: otherwise, "//conditions:default": value})
