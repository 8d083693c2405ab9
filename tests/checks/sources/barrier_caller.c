// The barrier must not be copied into both sides of the branch.
void barrier(void);
__attribute__((amdgpu_kernel)) void k(int*p,int*q){ int t=__builtin_amdgcn_workitem_id_x(); int c=t<32; if(c) p[t]=1; barrier(); if(c) q[t]=p[63-t]; }
