"""Ansible playbooks and roles."""

import re

from pagemill_ingest.code.draft import Draft, Entity
from pagemill_ingest.code.yaml_tree import Item

_ROLE_FILE = re.compile(r"(?:^|/)roles/(?:[^/]+/)?([^/]+)/(tasks|handlers|meta|defaults|vars)/(main\.)?")
_TASK_LISTS = ("pre_tasks", "tasks", "post_tasks", "block", "rescue", "always")
_FILE_ACTIONS = {"include_tasks", "import_tasks", "include", "import_playbook", "include_vars", "vars_files"}
_ROLE_ACTIONS = {"include_role", "import_role"}


def read_documents(draft: Draft, key: str, documents: list[Item]) -> bool:
    """Returns whether the file is Ansible's."""
    in_role = _ROLE_FILE.search(key)
    steps = [step for document in documents for step in document.items if step.fields]
    fields = {name for step in steps for name in step.fields}
    is_task_list = "name" in fields and ("/tasks/" in f"/{key}" or "/handlers/" in f"/{key}")
    is_playbook = "import_playbook" in fields or ("hosts" in fields and not fields.isdisjoint({*_TASK_LISTS, "roles"}))
    if not (in_role or is_task_list or is_playbook or any(name.startswith("ansible.") for name in fields)):
        return False
    role = None
    if in_role and in_role[2] == "tasks" and in_role[3]:
        role = _define(draft, "role", Item(1, text=in_role[1]), 1, max((one.end for one in documents), default=1), None)
    for document in documents:
        _roles(draft, document.get("dependencies").items, None)
    _steps(draft, steps, "handler" if "/handlers/" in f"/{key}" else "task", role)
    return True


def _define(draft: Draft, kind: str, name: Item, start: int, end: int, parent: Entity | None) -> Entity | None:
    if not name.text:
        return parent
    entity = draft.define(name.text, kind, name.line, start, end, parent)
    entity.qualified = f"{kind}.{name.text}"
    return entity


def _steps(draft: Draft, steps: list[Item], kind: str, parent: Entity | None) -> None:
    for step in steps:
        inside = _define(
            draft, "play" if "hosts" in step.fields else kind, step.get("name"), step.line, step.end, parent
        )
        for topic in step.get("listen").each():
            _define(draft, "handler", topic, topic.line, topic.line, inside)
        for handler in step.get("notify").each():
            draft.mention(handler.text, f"handler.{handler.text}", handler.line, inside, 0)
        for field, value in step.fields.items():
            action = field.rpartition(".")[2]
            if action in _FILE_ACTIONS:
                for file in value.each() or value.get("file").each():
                    draft.depend(file.text, kind="include")
            elif action in _ROLE_ACTIONS or field == "roles":
                _roles(draft, value.items or [value], inside)
            elif field in _TASK_LISTS or field == "handlers":
                _steps(draft, value.items, "handler" if field == "handlers" else kind, inside)


def _roles(draft: Draft, entries: list[Item], inside: Entity | None) -> None:
    for entry in entries:
        for name in [one for one in (entry, entry.get("role"), entry.get("name")) if one.text][:1]:
            word = re.split(r"[./]", name.text)[-1]
            draft.depend(f"role:{name.text}", kind="role")
            draft.mention(word, f"role.{word}", name.line, inside, 0)
