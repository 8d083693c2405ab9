"""Converts a CUDA file to HIP. amdgpu/private/cuda has the headers that go into the result."""
