"""AMD's tarballs of ROCm, for `amdgpu.rocm`.

AMD publishes no checksums. These are the ones that other projects pin, and none was computed here:
7.12.0 is from rocm_redist.bzl of openxla/xla and from google-ml-infra/rules_ml_toolchain, 7.14.0 is
from ROCm_Libs of JuliaPackaging/Yggdrasil, and 10.0.0 is from a later rocm_redist.bzl of XLA. For gfx950-dcgpu
of 7.14.0, the nightly workflow of ROCm/xla has the same.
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
        "gfx101X-dgpu": "fdb302ee45e9e3a6dcb6bab295fdf2e6a4c0f8b2c7a4937698b18178715822d9",
        "gfx103X-all": "ce9a5be2b43ee1bdd85de3fa9ea3c3d5dcb6875445acf7281c3763a4ee783f19",
        "gfx110X-all": "e78a4445c52d879fbd0765f24e7fa9df1e262a8baf681b118a13e75340120127",
        "gfx1150": "d73f8e29a21d031051466dad88d5dba273582819521f5930d9f100a7e7dd0905",
        "gfx1151": "2567d5e34e470db104a62a02c36aa770cb0430175e48c1c46df0eefc05e1d77c",
        "gfx1152": "390c87f4bcacf026578fbfb36267a23912524f023f77f7f9322ecaaf61d88b60",
        "gfx1153": "56dc233ace740364dca06ca12c22749a85e5f5f54ae3812ca24426d3c5eb787d",
        "gfx120X-all": "2a304d07b925c7e46e51fa8f719b195a9bfe2df2cc920d706f10a29d2d2471af",
        "gfx908": "1686270efa2e523889168ec6a4343f2e53f173d6026fdb9c6b308d99f99d99fa",
        "gfx90a": "b1caebb79f542951114ef6478ea587a691d005cc13c2efadfec577bd82b6fc78",
        "gfx94X-dcgpu": "32e16dca7f8440a08a8d636a6a7db0034c61518f32ea915347b98d9f55199b0c",
        "gfx950-dcgpu": "12afeccd06e6caf0699d86d688f16083aafa35474d0ec1d8063477fb5c119d49",
    }),
    "10.0.0": ("https://stable.repo.amd.com/rocm/core/tarball", {
        "multiarch": "1c5e807875d26a2470ecc7323daa5b5b9009208a55c3290ac255a909cde15fc6",
    }),
}

# The newest release of each variant. But for `multiarch`, a variant's name is that of a GPU or a family.
NEWEST_OF_VARIANT = {variant: version for version, (_, checksums) in _RELEASES.items() for variant in checksums}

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
