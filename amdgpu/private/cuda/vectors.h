// CUDA's vectors have no operators, so programs define them. For `v *= 2`, HIP's template would beat
// a program's operator*=(float3&, float). These convert the scalar first.
#ifndef AMDGPU_CUDA_VECTORS_H
#define AMDGPU_CUDA_VECTORS_H

namespace amdgpu_cuda {
template <class Scalar, class Element>
using IfOther = typename std::enable_if<std::is_arithmetic<Scalar>::value && !std::is_same<Scalar, Element>::value, Element>::type;
}  // namespace amdgpu_cuda

#define AMDGPU_CUDA_ASSIGN(Vector, sign)                                                        \
  template <class Scalar, class Element = amdgpu_cuda::IfOther<Scalar, Vector::value_type>>     \
  AMDGPU_CUDA_PREFERRED AMDGPU_CUDA_BOTH Vector& operator sign(Vector& vector, Scalar scalar) { \
    vector sign Element(scalar);                                                                \
    return vector;                                                                              \
  }
#define AMDGPU_CUDA_ASSIGNS(Vector) \
  AMDGPU_CUDA_ASSIGN(Vector, +=) AMDGPU_CUDA_ASSIGN(Vector, -=) AMDGPU_CUDA_ASSIGN(Vector, *=) AMDGPU_CUDA_ASSIGN(Vector, /=)
#define AMDGPU_CUDA_VECTORS(word) AMDGPU_CUDA_ASSIGNS(word##2) AMDGPU_CUDA_ASSIGNS(word##3) AMDGPU_CUDA_ASSIGNS(word##4)
AMDGPU_CUDA_VECTORS(int)
AMDGPU_CUDA_VECTORS(uint)
AMDGPU_CUDA_VECTORS(float)
AMDGPU_CUDA_VECTORS(double)

#endif
