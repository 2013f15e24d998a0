"""Prompts are files. What is filled into them is never read as a template itself."""

import jinja2

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("terminal_universe.agent", "prompts"),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)


def prompt(name: str, /, **values: object) -> str:
    return _TEMPLATES.get_template(f"{name}.md").render(values).strip()
