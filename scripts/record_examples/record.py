"""Records one example again, and writes its manifest.

    python scripts/record_examples/record.py ledger /tmp/agents/mini/bin/mini --installed-in /tmp/agents

The real agent runs under bubblewrap, with no network, on a copy of tests/examples/projects/NAME. Its model's replies
come from NAME.yaml beside this file. The agent must run on the system's Python or need none.
"""

import argparse
import itertools
import json
import shutil
import subprocess
import tempfile
import textwrap
from pathlib import Path

import yaml

HERE = Path(__file__).resolve().parent
REPOSITORY = HERE.parents[1]
MANIFEST = """\
{header}
apiVersion: terminaluniverse.dev/v1alpha1
kind: Environment
metadata:
  name: {name}
spec:
  source:
    trajectories:
      - inline: |
{trajectory}
  tasks: {tasks}
"""


def record(name: str, example: dict, installed_in: Path) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        project = shutil.copytree(REPOSITORY / "tests/examples/projects" / name, Path(scratch, "project"))
        Path(scratch, "passwd").write_text("dev:x:1000:1000::/home/dev:/bin/bash\n")
        options = [
            ["--unshare-all", "--die-with-parent", "--uid", "1000", "--gid", "1000", "--hostname", "dev"],
            ["--ro-bind", "/usr", "/usr", "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp", "--dir", "/home/dev"],
            *(["--symlink", f"usr/{folder}", f"/{folder}"] for folder in ("bin", "lib", "lib64")),
            ["--ro-bind", f"{scratch}/passwd", "/etc/passwd", "--ro-bind", installed_in, installed_in],
            ["--ro-bind", HERE, "/recorder", "--bind", scratch, "/out"],
            ["--bind", project, example["root"], "--chdir", example["root"]],
        ]
        environment = {"PATH": "/usr/bin", "HOME": "/home/dev", "LANG": "C.UTF-8", "PYTHONDONTWRITEBYTECODE": "1"}
        command = ["bwrap", *(word for group in options for word in group), "python3", "/recorder/play.py"]
        subprocess.run(command, input=json.dumps(example), text=True, env=environment, check=True)
        return Path(scratch, "trajectory").read_text()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("name")
    parser.add_argument("program", help="the agent's executable")
    parser.add_argument("--installed-in", type=Path, required=True, help="the folder that holds the agent")
    options = parser.parse_args()
    example = yaml.safe_load((HERE / f"{options.name}.yaml").read_text()) | {"program": options.program}
    trajectory = record(options.name, example, options.installed_in)

    if example["agent"] == "Claude Code":
        rows = [row for row in map(json.loads, trajectory.splitlines()) if row["type"] in ("user", "assistant")]
        for parent, row in itertools.pairwise(rows):
            row["parentUuid"] = parent["uuid"]
        trajectory = "\n".join(json.dumps(row, separators=(",", ":")) for row in rows)
        version = rows[0]["version"]
        note = "Records that hold only its own prompts, attachments or state are dropped, and the rest are linked up."
    else:
        version = json.loads(trajectory)["info"]["mini_version"]
        note = "It ran with short prompt templates in place of its own, and its file is unchanged."
    credit = (
        f"The project, the requests and the agent's replies are model-written. {example['agent']} {version} really ran "
        f"the tools and recorded this, with its replies served by a script. {note}"
    )
    paragraphs = [
        textwrap.fill(text, 118, initial_indent="# ", subsequent_indent="# ") for text in (example["about"], credit)
    ]
    manifest = MANIFEST.format(
        header="\n#\n".join(paragraphs),
        name=options.name,
        trajectory=textwrap.indent(trajectory, " " * 10),
        tasks=example.get("tasks", "[{mode: Intent}, {mode: SingleWorkspace}]"),
    )
    (REPOSITORY / "manifests/examples" / f"{options.name}.yaml").write_text(manifest)


if __name__ == "__main__":
    main()
