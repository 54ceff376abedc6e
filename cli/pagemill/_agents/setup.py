"""The files that each client reads, and bringing them up to date."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from msgspec import Struct

from pagemill._adding.git import git
from pagemill._agents import merging
from pagemill._agents.instructions import PUBLISHED, section, whole_file
from pagemill._replacing import replace_file
from pagemill_shared.errors import Conflict, Invalid

_SERVER = {"command": "pagemill", "args": ["mcp"]}
_HOOKS = ("post-checkout", "post-commit", "post-merge", "post-rewrite")


class Edit(NamedTuple):
    path: Path
    merge: Callable[[str, bool], str]
    executable: bool = False


class Edited(Struct, omit_defaults=True):
    path: str
    action: Literal["created", "updated", "unchanged", "kept", "failed"]
    reason: str = ""


def client_edits(root: Path, clients: Sequence[str]) -> Iterator[Edit]:
    def rules(folder: str, form: str) -> Edit:
        return Edit(root / folder / PUBLISHED[form], partial(merging.whole, whole_file(form)))

    server, notes = partial(merging.json_server, "mcpServers", _SERVER), partial(merging.markdown_section, section())
    if "claude-code" in clients:
        yield from (Edit(root / ".mcp.json", server), Edit(root / "CLAUDE.md", notes), rules(".claude", "skill"))
    if "cursor" in clients:
        yield from (Edit(root / ".cursor/mcp.json", server), rules(".cursor", "cursor"))
    if "vscode" in clients:
        yield Edit(root / ".vscode/mcp.json", partial(merging.json_server, "servers", {"type": "stdio"} | _SERVER))
        yield rules(".github", "vscode")
    if "windsurf" in clients:  # It reads servers from the user's own file only.
        yield from (Edit(Path.home() / ".codeium/windsurf/mcp_config.json", server), rules(".windsurf", "windsurf"))
    if "codex" in clients:
        yield from (Edit(root / ".codex/config.toml", partial(merging.toml_server, _SERVER)), rules(".agents", "skill"))
    if "codex" in clients or not clients:
        yield Edit(root / "AGENTS.md", notes)


def hook_edits(root: Path, collection: str | None) -> Iterator[Edit]:
    folder = root / git(root, "rev-parse", "--git-path", "hooks", required=True)
    named = f" -c {collection}" if collection else ""
    line = f"(pagemill add . --prune --wait none{named} </dev/null >/dev/null 2>&1 &)"
    return (Edit(folder / name, partial(merging.hook_lines, line), executable=True) for name in _HOOKS)


def apply(edit: Edit, root: Path, *, force: bool, dry_run: bool) -> Edited:
    inside = edit.path.is_relative_to(root)
    shown, path = edit.path.relative_to(root).as_posix() if inside else str(edit.path), edit.path.resolve()
    try:
        if inside and not path.is_relative_to(root):
            raise Invalid("it links to a file outside the repository; edit that one yourself")
        existed = path.exists()
        before = path.read_bytes().decode("utf-8-sig") if existed else ""
        after = edit.merge(before.replace("\r\n", "\n"), force)
        if after == before.replace("\r\n", "\n"):
            return Edited(shown, "unchanged")
        if not dry_run:
            replace_file(path, (after.replace("\n", "\r\n") if "\r\n" in before else after).encode())
            if edit.executable and not existed:
                path.chmod(0o755)
    except Conflict as error:
        return Edited(shown, "kept", error.message)
    except (Invalid, OSError, UnicodeError) as error:
        return Edited(shown, "failed", str(error))
    return Edited(shown, "updated" if existed else "created")
