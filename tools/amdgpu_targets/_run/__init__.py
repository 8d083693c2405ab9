"""The programs of //amdgpu/run, which start a user's program. Standard library only."""
