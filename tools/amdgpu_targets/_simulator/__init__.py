"""Runs the real ROCr and HIP on the simulated driver of amdgpu/simulator.

Load tests run this, so it keeps to the standard library of Python 3.9.
"""
