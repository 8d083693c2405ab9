"""Runs the real ROCr and HIP on the simulated driver of amdgpu/simulator. Standard library only."""
