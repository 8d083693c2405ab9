"""`<library>.manifest`, which plans the library. It has no dep on the code, so it compiles nothing."""

load("//amdgpu/private:providers.bzl", "PlanInfo")
load("//amdgpu/private/config:request.bzl", "PLANNER_ATTRS", "REQUEST_ATTRS", "plan_request")
load(":publish.bzl", "write_manifest")

visibility("//...")

def _manifest_impl(ctx):
    library = ctx.label.name.removesuffix(".manifest")
    plan = plan_request(ctx, ctx.label.same_package_label(library))
    file = write_manifest(ctx.actions, library, plan)
    return [DefaultInfo(files = depset([file]), runfiles = ctx.runfiles([file])), PlanInfo(plan = plan)]

manifest = rule(
    implementation = _manifest_impl,
    attrs = REQUEST_ATTRS | PLANNER_ATTRS,
    provides = [PlanInfo],
)
