"""A model rules on all products' remarks about a change together, not knowing whose they are."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench.change import Change, git
from bench.quality.cases import Case
from bench.quality.endpoint import Endpoint
from bench.quality.review import Remark

MAX_TURNS = 30
MAX_RESULT_CHARACTERS = 30_000
TEXT, NUMBER = {"type": "string"}, {"type": "integer"}


@dataclass(frozen=True)
class Ruling:
    #: The known defects that the remark reports, counted from 1.
    defects: list[int]
    real: bool
    reason: str


def record(**fields: object) -> dict[str, object]:
    return {"type": "object", "properties": fields, "required": list(fields)}


def tool(name: str, description: str, **fields: object) -> dict[str, object]:
    function = {"name": name, "description": description, "parameters": record(**fields)}
    return {"type": "function", "function": function}


RULING = record(
    id=TEXT, reason=TEXT, defects={"type": "array", "items": NUMBER}, real={"type": "boolean"}
)
TOOLS = [
    tool("read", "Lines of a file after the change.", path=TEXT, first=NUMBER, last=NUMBER),
    tool("search", "Lines that match an extended regex, after the change.", pattern=TEXT),
    tool("submit_rulings", "Ends the task.", rulings={"type": "array", "items": RULING}),
]


def rule(
    case: Case, change: Change, remarks: list[Remark], endpoint: Endpoint
) -> dict[str, Ruling]:
    messages: list[dict[str, Any]] = [
        {"role": "system", "content": Path(__file__).with_name("judge.md").read_text()},
        {"role": "user", "content": material(case, change, remarks)},
    ]
    for _ in range(MAX_TURNS):
        body = {"messages": messages, "tools": TOOLS}
        reply = endpoint.complete(body, {"X-Curiam-Task": "judge"})["choices"][0]["message"]
        messages.append(reply)
        if not reply.get("tool_calls"):
            messages.append({"role": "user", "content": "Finish by calling `submit_rulings`."})
        for call in reply.get("tool_calls") or []:
            try:
                name, arguments = (
                    call["function"]["name"],
                    json.loads(call["function"]["arguments"]),
                )
                if name == "submit_rulings":
                    return rulings(arguments["rulings"], case, remarks)
                result = look(change, name, arguments)[:MAX_RESULT_CHARACTERS]
            except (ValueError, KeyError, TypeError) as error:
                result = f"That call is wrong: {error!r}"
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": result})
    raise SystemExit(f"the judge gave no rulings on {case.id} in {MAX_TURNS} turns")


def material(case: Case, change: Change, remarks: list[Remark]) -> str:
    diff = git(change.checkout, "diff", "--unified=15", change.base, change.head)
    known = [f"{n}. {it.path}:{it.line} {it.description}" for n, it in enumerate(case.defects, 1)]
    # An id is a hash of the text, so this order says nothing of the author.
    comments = sorted({f"- {remark.id}: {remark.plain}" for remark in remarks})
    return "\n\n".join(
        [f"# {case.title}", diff, "# Known defects", *(known or ["None."]), "# Comments", *comments]
    )


def look(change: Change, name: str, arguments: dict[str, Any]) -> str:
    try:
        if name == "search":
            return git(change.checkout, "grep", "-nIE", "-e", arguments["pattern"])
        lines = git(change.checkout, "show", f"{change.head}:{arguments['path']}").split("\n")
    except SystemExit:
        return "Nothing was found."
    wanted = range(arguments["first"], arguments["last"] + 1)
    return "\n".join(f"{n} {line}" for n, line in enumerate(lines, 1) if n in wanted)


def rulings(rows: list[dict[str, Any]], case: Case, remarks: list[Remark]) -> dict[str, Ruling]:
    given = {row["id"]: row for row in rows}
    if missing := sorted({remark.id for remark in remarks} - set(given)):
        raise ValueError(f"submit all rulings again, with those for {', '.join(missing)}")
    if any(not 1 <= number <= len(case.defects) for row in rows for number in row["defects"]):
        raise ValueError("`defects` may hold only the numbers of known defects")
    return {
        id: Ruling(row["defects"], row["real"] is True or bool(row["defects"]), row["reason"])
        for id, row in given.items()
    }
