"""What each event, other than a shell command, does to the workspace."""

from terminal_universe.replay import diffs, edits, names, programs
from terminal_universe.replay.lines import texts_of
from terminal_universe.replay.text import Text
from terminal_universe.replay.workspace import Workspace
from terminal_universe.trajectories import events
from terminal_universe.trajectories.events import Event, Fidelity, split_lines


def apply(workspace: Workspace, event: Event) -> None:
    match event:
        case events.Folder():
            if event.path != workspace.cwd or workspace.links:
                workspace.cwd = workspace.resolve(event.path, workspace.root)
        case events.Listing():
            listed = event.paths if event.all_files else names.files_among(event.paths)
            workspace.list_files(workspace.resolve_rows(listed))
        case events.Program():
            programs.run_source(workspace, event.source)
        case events.Submission():
            workspace.cwd = workspace.root
            found = diffs.parse(event.diff, ends_whole=True)
            diffs.learn(workspace, found, Fidelity.NO_CR, from_commit=True, to_now=True)
        case events.Rewrite(path=None):
            workspace.ran_programs = True
            workspace.lose_track()
        case (
            events.View()
            | events.Write()
            | events.Replace()
            | events.Splice()
            | events.Patch()
            | events.Remove()
            | events.Move()
            | events.Rewrite()
        ):
            if path := workspace.resolve(event.path or ""):
                _apply_to_file(workspace, path, event)
            elif not isinstance(event, events.View):
                workspace.distrust(event.path or "")


def write(workspace: Workspace, path: str, text: str, existed: bool | None = None) -> None:
    if existed:
        workspace.exists(path)
    elif existed is False and not workspace.file(path).present:
        workspace.missing(path)
    literal = Text.literal(text, workspace.step)
    workspace.change(path, literal, texts_of(literal.pieces[0].sheet.lines.blocks))


def _apply_to_file(workspace: Workspace, path: str, event: Event) -> None:
    match event:
        case events.View():
            workspace.see(path, event)
        case events.Write():
            write(workspace, path, event.text, event.existed)
        case events.Replace():
            edits.replace(workspace, path, event)
        case events.Splice():
            workspace.exists(path)
            edits.splice(workspace, path, event)
        case events.Patch():
            edits.patch(workspace, path, event.hunks)
        case events.Rewrite():
            workspace.distrust(path, wrote=split_lines(event.wrote))
        case events.Remove():
            workspace.exists(path)
            workspace.change(path, None)
        case events.Move():
            if target := workspace.resolve(event.target):
                workspace.change(target, workspace.text(path), workspace.file(path).wrote)
            workspace.change(path, None)
