"""The routes of image shells, beside those that every workload has."""

from myapp.images import shells
from myapp.images.shells import NewImageShell, Save
from myapp.images.views import BuildView, ImageShellView, UnsavedChanges, build_view
from myapp.rest import Call, Router
from myapp.workloads.views import WorkloadView, view_of

router = Router("Images")


@router.post("/projects/{project}/image-shells", status=201)
def create_image_shell(call: Call, project: str, body: NewImageShell) -> WorkloadView:
    """Start a shell in an image, to change it and save the result. For developers."""
    base = shells.pin_for(call.installation, call.actor, project, body)
    shell = shells.create_shell(call.session, call.actor, project, body, base)
    return view_of(call.installation, call.actor, shell)


@router.get("/image-shells/{workload}")
def get_image_shell(call: Call, workload: str) -> ImageShellView:
    """What a save would build on. For its owner."""
    return shells.shell_view(call.session, call.actor, workload)


@router.get("/image-shells/{workload}/changes")
def list_unsaved_changes(call: Call, workload: str) -> UnsavedChanges:
    """What a save would hold now, and a stop would lose. It looks at all the shell's files. For its owner."""
    return shells.unsaved_changes(call.installation, call.actor, workload)


@router.post("/image-shells/{workload}/save", status=202)
def save_image_shell(call: Call, workload: str, body: Save) -> BuildView:
    """Push what has changed as one new layer, under a new tag. The shell goes on. For its owner."""
    return build_view(shells.ask_for_save(call.session, call.actor, workload, body))
