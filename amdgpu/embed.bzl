"""Embeds code objects in a host program."""

load("//amdgpu/private/rules/device:embed.bzl", _amdgpu_cc_embed = "amdgpu_cc_embed")

amdgpu_cc_embed = _amdgpu_cc_embed
