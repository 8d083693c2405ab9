.set TILE, .amdgcn.gfx_generation_stepping
