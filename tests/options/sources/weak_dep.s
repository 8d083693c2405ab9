.text
.weak answer
.type answer,@function
answer:
from_the_dep:
  s_setpc_b64 s[30:31]
