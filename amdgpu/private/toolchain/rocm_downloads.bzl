"""AMD's tarballs of ROCm, for `amdgpu.rocm`.

AMD publishes no checksums. These are the ones that other projects pin, and none was computed here:
7.12.0 is from rocm_redist.bzl of openxla/xla and from google-ml-infra/rules_ml_toolchain, 7.14.0 is
from the nightly workflow of ROCm/xla, and 10.0.0 is from a later rocm_redist.bzl of XLA.
"""

visibility("//...")

# Version -> AMD's folder, and the SHA-256 of each variant in it.
_RELEASES = {
    "7.12.0": ("https://repo.amd.com/rocm/tarball", {
        "gfx908": "8645100bd43761253114f175a6b5e5e928a72a437094e9e35d750ea089d41d6c",
        "gfx90a": "d1dc2d3cb113e433cf3d3a77f8e414dfd9537b8e7d4f655df4c2d3604a736700",
        "gfx94X-dcgpu": "b88e1f167abe4cb3ab0d0c44431eed3ca1b77e1de6843e153c9ea6ac1e29f2f2",
    }),
    "7.14.0": ("https://repo.amd.com/rocm/tarball-multi-arch", {
        "gfx950-dcgpu": "12afeccd06e6caf0699d86d688f16083aafa35474d0ec1d8063477fb5c119d49",
    }),
    "10.0.0": ("https://stable.repo.amd.com/rocm/core/tarball", {
        "multiarch": "1c5e807875d26a2470ecc7323daa5b5b9009208a55c3290ac255a909cde15fc6",
    }),
}

def rocm_download(tag):
    """Looks a release up.

    Args:
      tag: An `amdgpu.rocm` tag.

    Returns:
      The `urls` and the `sha256`, as a dict. The tag's own come first.
    """
    folder, checksums = _RELEASES.get(tag.version, (None, {}))
    file = "therock-dist-linux-%s-%s.tar.gz" % (tag.variant, tag.version)
    found = {"sha256": tag.sha256 or checksums.get(tag.variant), "urls": tag.urls or (folder and ["%s/%s" % (folder, file)])}
    if not all(found.values()):
        known = ["\n  version = %r, variant = %r" % (version, name) for version, (_, names) in _RELEASES.items() for name in names]
        lacking = " and ".join([key for key, value in found.items() if not value])
        fail("amdgpu.rocm: %s is not pinned here. Give its %s, or take one of these:%s" % (file, lacking, "".join(known)))
    return found
