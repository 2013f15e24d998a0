"""The user's own words, out of the text that scaffolds put around them or send in the user's name."""

import re

SCAFFOLD_OPENINGS = (
    "[Request interrupted",
    "Caveat: The messages below",
    "This session is being continued from",
    "Another language model started to solve this problem",
    "# AGENTS.md instructions",
    "Warning: apply_patch was requested",
    "System: Please continue",
    "This is the Gemini CLI",
    "You are an AI agent that brings the power of Gemini",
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
    "Previous response had",
    "Please always provide EXACTLY",
    "Are you sure you want to mark",
    "Your output was not formatted correctly",
    "Tool call error",
)
BARE_COMMAND = re.compile(r"/[\w:-]+|Warmup")
ADDED_TAGS = (
    "system-reminder|environment_context|user_instructions|session_context|uploaded_files|turn_aborted|ide_[a-z_]+"
    "|local-command-[a-z]+|bash-std(?:out|err)|command-(?:name|message)|task-notification|user_shell_command"
    "|recommended_plugins|subagent_notification|skill|EXTRA_INFO|environment_details|user-prompt-submit-hook"
)
NEXT_BLOCK = re.compile(rf"\s*<({ADDED_TAGS})>")
ADDED_BLOCK = re.compile(rf"\n[ \t]*<({ADDED_TAGS})>")
# Each pair is what a scaffold puts before the request, and what it puts after it.
FRAMES = [
    (re.compile(before, re.DOTALL), re.compile(after))
    for before, after in (
        (r"\AHere's a running example.*?-+ NEW TASK DESCRIPTION -+\n", r"\n-+ END OF NEW TASK DESCRIPTION"),
        (r"\AYou are an AI assistant tasked with solving.*?\nTask Description:\n", r"\nCurrent terminal state:"),
        (r"\AYou are an AI assistant tasked with solving.*?\nInstruction:\n", r"\nYour response must be a JSON"),
        (
            r"<pr_description>(?<![^\n]<pr_description>)\s*(?:Consider the following PR description:)?",
            r"</pr_description>",
        ),
        (r"<issue_description>(?<![^\n]<issue_description>)", r"</issue_description>"),
        (r"\A(?:[^<]{0,600}repository[^<]{0,600}\n)?<issue>", r"</issue>"),
        (r"Here's the issue text:\s+ISSUE:", r"\nINSTRUCTIONS:\s+Now, you"),
        (r"\APlease solve this issue: ", r"\nYou can execute bash commands"),
        (r"\APlease fix the following issue for the repo.*?# Problem Statement", r"\nIMPORTANT: You should ONLY"),
        (r"\A# (?:Context from my IDE setup|Files mentioned by the user):.*?## My request for Codex:", r"\Z"),
        (r"\A<command-args>", r"</command-args>"),
        (r"\A(?=.*\n--- Content from referenced files ---)", r"\n--- Content from referenced files ---"),
    )
]


def request_in(message: str) -> str:
    """Empty if the message is all the scaffold's."""
    text = _without_added_blocks(message).strip()
    if text.startswith(SCAFFOLD_OPENINGS) or BARE_COMMAND.fullmatch(text):
        return ""
    for before, after in FRAMES:
        if opening := before.search(text):
            closings = [closing.start() for closing in after.finditer(text, opening.end())]
            text = text[opening.end() : closings[-1] if closings else None].strip()
    return text


def _without_added_blocks(message: str) -> str:
    """A block counts only at the start of a line or right after another: in a sentence, the user speaks of one."""
    kept, position = [], 0
    while opening := NEXT_BLOCK.match(message, position) or ADDED_BLOCK.search(message, position):
        end = message.find(closing := f"</{opening[1]}>", opening.end())
        if end < 0:
            break
        kept.append(message[position : opening.start()])
        position = end + len(closing)
    return "".join(kept) + message[position:]
