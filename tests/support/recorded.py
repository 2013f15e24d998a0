"""Claude Code sessions, written step by step."""

import json

from terminal_universe.stages.intake import take_in_text


class Recorded:
    def __init__(self, request, root="/srv/shop", **header):
        self.root, self._header, self._records = root, header, []
        self._add("user", request)

    def read(self, path, text, first=1, last=None):
        lines = list(enumerate(text.split("\n"), 1))[first - 1 : last]
        window = {"offset": first, "limit": len(lines)} if last else {}
        return self._use("Read", "\n".join(f"{number:6}→{line}" for number, line in lines), path, **window)

    def edit(self, path, old, new):
        return self._use("Edit", f"The file {self.root}/{path} has been updated.", path, old_string=old, new_string=new)

    def create(self, path, text):
        return self._use("Write", f"File created successfully at: {self.root}/{path}", path, content=text)

    @property
    def text(self):
        return "".join(json.dumps(record) + "\n" for record in self._records)

    def seed(self, **origin):
        seed = take_in_text(self.text)
        return seed.model_copy(update={"origin": seed.origin.model_copy(update=origin)})

    def _use(self, name, result, path, **arguments):
        identifier, arguments = f"t{len(self._records)}", {"file_path": f"{self.root}/{path}"} | arguments
        self._add("assistant", [{"type": "tool_use", "id": identifier, "name": name, "input": arguments}])
        self._add("user", [{"type": "tool_result", "tool_use_id": identifier, "content": result}])
        return self

    def _add(self, role, content):
        number = len(self._records)
        links = {"type": role, "uuid": f"u{number}", "parentUuid": f"u{number - 1}" if number else None}
        message = {"role": role, "content": content}
        self._records.append(links | {"sessionId": "s", "cwd": self.root, "message": message} | self._header)
