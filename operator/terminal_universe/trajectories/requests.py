"""The user's own words, out of the text that scaffolds put around them or send in the user's name."""

import re

SESSION_OPENINGS = (
    "[Request interrupted",
    "Caveat: The messages below",
    "This session is being continued from",
    "Another language model started to solve this problem",
    "# AGENTS.md instructions",
    "Warning: apply_patch was requested",
    "System: Please continue",
    "This is the Gemini CLI. We are",
    "You are an AI agent that brings the power of Gemini",
)
SCAFFOLD_OPENINGS = (
    *SESSION_OPENINGS,
    "Please continue working on the task on whatever",
    "Please continue on whatever approach",
    "Retrieving content for:",
    "Added workspace context",
    "You are OpenHands agent",
    "<tools>",
    "SETTING: You are an autonomous",
    "Here is a demonstration of",
    "Here are the answers the other agent",
    "You are picking up work from",
    "You are about to hand off your work",
    "The next agent has a few questions",
    "Previous response had parsing errors",
    "Previous response had warnings",
    "Please always provide EXACTLY",
    "Are you sure you want to mark the task as complete",
    "Your output was not formatted correctly. You must",
    "Tool call error:",
)
BARE_COMMAND = re.compile(r"/[\w:-]+|Warmup")
ADDED_TAGS = (
    "system-reminder|environment_context|user_instructions|session_context|uploaded_files|turn_aborted|ide_[a-z_]+"
    "|local-command-[a-z]+|bash-std(?:out|err)|command-(?:name|message)|task-notification|user_shell_command"
    "|recommended_plugins|subagent_notification|EXTRA_INFO|environment_details|user-prompt-submit-hook"
)
NEXT_BLOCK = re.compile(rf"\s*<({ADDED_TAGS}|skill)>")
ADDED_BLOCK = re.compile(rf"<({ADDED_TAGS})>")
REQUEST_TAG = re.compile(r"<(?<![^\n]<)(pr_description|issue_description|issue|task)>")
BENCHMARK_LEAD = re.compile(r"I(?:'ve uploaded| have access to) an? [^<]{0,600}Consider the following [\w ]+:\s*\Z")
# Each pair is what a scaffold puts before the request, and what it puts after it.
FRAMES = [
    (re.compile(before, re.DOTALL), re.compile(after))
    for before, after in (
        (r"\AHere's a running example.*?-+ NEW TASK DESCRIPTION -+\n", r"\n-+ END OF NEW TASK DESCRIPTION"),
        (r"\AYou are an AI assistant tasked with solving.*?\nTask Description:\n", r"\nCurrent terminal state:"),
        (r"\AYou are an AI assistant tasked with solving.*?\nInstruction:\n", r"\nYour response must be a JSON"),
        (r"Here's the issue text:\s+ISSUE:", r"\nINSTRUCTIONS:\s+Now, you"),
        (r"\APlease solve this issue: ", r"\nYou can execute bash commands"),
        (r"\APlease fix the following issue for the repo.*?# Problem Statement", r"\nIMPORTANT: You should ONLY"),
        (r"\A# (?:Context from my IDE setup|Files mentioned by the user):.*?## My request for Codex:", r"\Z"),
        (r"\A<command-args>", r"</command-args>"),
        (r"\A(?=.*\n--- Content from referenced files ---)", r"\n--- Content from referenced files ---"),
    )
]


def request_in(message: str, *, interactive: bool = False) -> str:
    """Empty if the message is all the scaffold's. A person types an `interactive` one, so it takes more to cut it."""
    text = _without_added_blocks(message).strip()
    if text.startswith(SESSION_OPENINGS if interactive else SCAFFOLD_OPENINGS) or BARE_COMMAND.fullmatch(text):
        return ""
    for before, after in FRAMES:
        if opening := before.search(text):
            closings = [closing.start() for closing in after.finditer(text, opening.end())]
            if closings or not interactive:
                text = text[opening.end() : closings[-1] if closings else None].strip()
    return _inside_tag(text, interactive, uploaded="<uploaded_files>" in message)


def _inside_tag(text: str, interactive: bool, *, uploaded: bool) -> str:
    """A tag holds the request only if what stands around it is a scaffold's. Otherwise the user is quoting."""
    if not (tag := REQUEST_TAG.search(text)) or (end := text.rfind(f"</{tag[1]}>", tag.end())) < 0:
        return text
    lead, inside, rest = text[: tag.start()], text[tag.end() : end], text[end + len(tag[1]) + 3 :].lstrip()
    framed = BENCHMARK_LEAD.match(lead) or (not lead and (not rest or rest.startswith("<instructions>")))
    if not framed and not interactive and tag[1] != "task":
        framed = uploaded or (inside.startswith("\n") and (not lead or "repository" in lead[:600]))
    return inside.strip().removeprefix("Consider the following PR description:").strip() if framed else text


def _without_added_blocks(message: str) -> str:
    kept, position = [], 0
    while opening := NEXT_BLOCK.match(message, position) or _next_added(message, position):
        end = message.find(closing := f"</{opening[1]}>", opening.end())
        if end < 0:
            break
        kept.append(message[position : opening.start()].rstrip(" \t").removesuffix("\n"))
        position = end + len(closing)
    return "".join(kept) + message[position:]


def _next_added(message: str, position: int) -> re.Match[str] | None:
    """A block starts a line, is glued to a word, or has lines of its own. In a sentence, the user speaks of one."""
    for opening in ADDED_BLOCK.finditer(message, position):
        before = message[max(0, opening.start() - 40) : opening.start()]
        glued = not before.endswith((" ", "\t", "`", '"', "'", "(", ">"))
        if glued or before.rstrip(" \t").endswith("\n") or message.startswith("\n", opening.end()):
            return opening
    return None
