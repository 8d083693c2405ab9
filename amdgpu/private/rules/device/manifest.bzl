"""`<library>.manifest`, which plans the library. It has no dep on the code, so it compiles nothing."""

load("//amdgpu/private:providers.bzl", "PlanInfo")
load("//amdgpu/private/actions:manifest.bzl", "write_manifest")
load("//amdgpu/private/config:request.bzl", "PLANNER_ATTRS", "REQUEST_ATTRS", "plan_request")

visibility("//...")

def _library(ctx):
    return ctx.label.name.removesuffix(".manifest")

def manifest_providers(ctx, plan):
    """Writes the file of a target named `<library>.manifest`, and returns its providers."""
    file = write_manifest(ctx.actions, _library(ctx), plan)
    return [DefaultInfo(files = depset([file]), runfiles = ctx.runfiles([file])), PlanInfo(plan = plan)]

def _manifest_impl(ctx):
    return manifest_providers(ctx, plan_request(ctx, ctx.label.same_package_label(_library(ctx))))

manifest = rule(
    implementation = _manifest_impl,
    attrs = REQUEST_ATTRS | PLANNER_ATTRS,
    provides = [PlanInfo],
)
