# The registry's machines need not have clang, so this builds what works without one.
bcr_test_module:
  module_path: tests/downstream
  matrix:
    platform: [debian11, ubuntu2404]
    bazel: [7.x, 8.x, 9.x]
  tasks:
    families:
      name: Plan a selection, and build the matcher
      platform: ${{ platform }}
      bazel: ${{ bazel }}
      build_targets:
        - "//:plan"
        - "@amdgpu_targets//amdgpu/runtime"
