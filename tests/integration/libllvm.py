"""Runs the AMDGPU back end of AMD's libLLVM on the IR of standard input, through LLVM's C API.

Usage: libllvm.py LIBRARY (version | help | optimize | compile PROCESSOR)

It is a program of its own, because LLVM ends the process on an error.
"""

import os
import sys
from ctypes import CDLL, byref, c_char_p, c_size_t, c_uint, c_void_p, string_at

TRIPLE = b"amdgcn-amd-amdhsa"
# Values of LLVM's enumerations.
LEVEL_O2, PIC, DEFAULT_CODE_MODEL, OBJECT_FILE = 2, 2, 0, 1


class Llvm:
    def __init__(self, path):
        # Lazily, since one of AMD's libraries has only stand-ins for its compressors.
        self.c = CDLL(path, mode=os.RTLD_LAZY)
        for part in ("TargetInfos", "Targets", "TargetMCs", "AsmPrinters", "AsmParsers"):
            self.c[f"LLVMInitializeAll{part}"]()
        options = (c_char_p * 2)(b"llvm", b"--amdhsa-code-object-version=6")
        self.c.LLVMParseCommandLineOptions(len(options), options, b"")

    def pointer(self, name, *args):
        function = self.c[name]
        function.restype = c_void_p
        return c_void_p(function(*args))

    def result(self, name, *args):
        """Calls a function whose last parameters take a result and an error."""
        result, error = c_void_p(), c_char_p()
        if self.c[name](*args, byref(result), byref(error)):
            sys.exit(error.value.decode())
        return result

    def major_version(self):
        parts = [c_uint() for _ in range(3)]
        self.c.LLVMGetVersion(*map(byref, parts))
        return parts[0].value

    def machine(self, processor=b"", features=b""):
        target = self.result("LLVMGetTargetFromTriple", TRIPLE)
        modes = (LEVEL_O2, PIC, DEFAULT_CODE_MODEL)
        return self.pointer("LLVMCreateTargetMachine", target, TRIPLE, processor, features, *modes)

    def module(self, machine, source):
        layout = self.pointer("LLVMCreateTargetDataLayout", machine)
        layout_text = string_at(self.pointer("LLVMCopyStringRepOfTargetData", layout))
        text = b'target datalayout = "%s"\ntarget triple = "%s"\n%s' % (layout_text, TRIPLE, source)
        buffer = self.pointer(
            "LLVMCreateMemoryBufferWithMemoryRangeCopy", text, c_size_t(len(text)), b"-"
        )
        return self.result("LLVMParseIRInContext", self.pointer("LLVMContextCreate"), buffer)

    def optimize(self, source):
        machine = self.machine()
        module = self.module(machine, source)
        options = self.pointer("LLVMCreatePassBuilderOptions")
        if error := self.pointer("LLVMRunPasses", module, b"default<O1>", machine, options):
            sys.exit(string_at(self.pointer("LLVMGetErrorMessage", error)).decode())
        return string_at(self.pointer("LLVMPrintModuleToString", module))

    def compile(self, processor, source):
        machine = self.machine(processor)
        module = self.module(machine, source)
        error, buffer = c_char_p(), c_void_p()
        emit = self.c.LLVMTargetMachineEmitToMemoryBuffer
        if emit(machine, module, OBJECT_FILE, byref(error), byref(buffer)):
            sys.exit(error.value.decode())
        start = self.pointer("LLVMGetBufferStart", buffer)
        return string_at(start, self.c.LLVMGetBufferSize(buffer))


def main(library, *command):
    llvm = Llvm(library)
    match command:
        case ["version"]:
            print(llvm.major_version())
        case ["help"]:  # LLVM lists its processors and features on standard error
            llvm.machine(features=b"+help")
        case ["optimize"]:
            sys.stdout.buffer.write(llvm.optimize(sys.stdin.buffer.read()))
        case ["compile", processor]:
            sys.stdout.buffer.write(llvm.compile(processor.encode(), sys.stdin.buffer.read()))
        case _:
            sys.exit(__doc__)


if __name__ == "__main__":
    main(*sys.argv[1:])
