"""How each reviewer is started. `{base}`, `{head}`, `{model_url}` and others are filled in later."""

import argparse
import shlex
import shutil
import subprocess
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Contender:
    name: str
    command: list[str]
    environment: dict[str, str] = field(default_factory=dict)
    in_checkout: bool = True
    #: Whether it gets the variables that a runner gives an Action.
    as_action: bool = False
    #: Whether a run counts only if it reports the scripted findings; otherwise, if it exits 0.
    reviews: bool = True


def program(text: str) -> Path:
    found = shutil.which(text)
    if not found:
        raise argparse.ArgumentTypeError(f"{text} is not a program; see docs/development.md")
    return Path(found).absolute()


def curiam(binary: Path) -> list[Contender]:
    review = [str(binary), "review", "--base", "{base}", "--head", "{head}", "--format", "json"]
    model = {"CURIAM_MODEL": "openai-compatible/scripted", "CURIAM_BASE_URL": "{model_url}"}
    return [
        Contender("curiam CLI", review, model),
        Contender("curiam Action", [str(binary)], in_checkout=False, as_action=True),
    ]


def open_code_review(binary: Path) -> Contender:
    command = [str(binary), "review", "--from", "{base}", "--to", "{head}", "--format", "json"]
    environment = {
        "OCR_LLM_URL": "{model_url}/chat/completions",
        "OCR_LLM_TOKEN": "any",
        "OCR_LLM_MODEL": "gpt-4.1",
        "OCR_USE_ANTHROPIC": "false",
        "OCR_NO_UPDATE": "1",
        "OCR_ENABLE_TELEMETRY": "0",
    }
    return Contender("open-code-review", command, environment)


def pr_agent(python: Path) -> Contender:
    locate = "import sysconfig; print(sysconfig.get_path('purelib'))"
    packages = subprocess.check_output([python, "-c", locate], text=True).strip()
    environment = {
        "GITHUB_TOKEN": "{token}",
        "GITHUB__BASE_URL": "{api_url}",
        "OPENAI__API_BASE": "{model_url}",
        "OPENAI_KEY": "any",
        "GITHUB_ACTION_CONFIG__AUTO_DESCRIBE": "false",
        "LITELLM_LOCAL_MODEL_COST_MAP": "True",
        "OTEL__IS_ENABLED": "false",
        "TIKTOKEN_CACHE_DIR": f"{packages}/litellm/litellm_core_utils/tokenizers",
    }
    command = [str(python), "-m", "pr_agent.servers.github_action_runner"]
    return Contender("PR-Agent", command, environment, in_checkout=False, as_action=True)


def custom(name: str, command: str) -> Contender:
    return Contender(name, shlex.split(command), as_action=True, reviews=False)
