"""A model's own way of writing a conversation as tokens."""

import json
import re
from collections.abc import Sequence
from typing import NoReturn
from uuid import uuid4

from jinja2 import TemplateError
from jinja2.sandbox import ImmutableSandboxedEnvironment
from llguidance import LLTokenizer

from agent.errors import ContextOverflowError, SetupError
from agent.models.local.conversion.checkpoint import Checkpoint, JsonFile
from agent.models.local.text import valid_unicode
from agent.models.messages import Message

_ROLES = ["system", "user", "assistant", "user"]
_BREAK = "\ud800"
"""Goes inside a special token that a message spells out. It is a lone surrogate, so no valid text has it."""


class Chat:
    def __init__(self, checkpoint: Checkpoint) -> None:
        folder, config = checkpoint.folder, checkpoint.config
        settings = JsonFile(folder / "tokenizer_config.json")
        template_file = folder / "chat_template.jinja"
        source = (
            template_file.read_text("utf-8-sig") if template_file.exists() else settings.get("chat_template")
        )
        if not isinstance(source, str):
            raise SetupError(f"The model in {folder} has no chat template. Name an instruction-tuned model.")
        named = {
            name: token["content"] if isinstance(token, dict) else token
            for name, token in settings.items()
            if name.endswith("_token") and isinstance(token, str | dict)
        }
        jinja = ImmutableSandboxedEnvironment(
            trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
        )
        helpers = {"raise_exception": _refuse, "enable_thinking": False, "add_generation_prompt": True}
        try:
            self._template = jinja.from_string(source, globals=named | helpers)
            self._template.render(messages=[{"role": role, "content": "text"} for role in _ROLES])
        except TemplateError as error:
            raise SetupError(
                f"Cannot use the chat template in {folder} ({error}). Name another model."
            ) from error

        self._tokenizer = checkpoint.tokenizer()
        added = self._tokenizer.get_added_tokens_decoder()
        self._special = {token.content: token_id for token_id, token in added.items() if token.special}
        spellings = "|".join(map(re.escape, sorted(self._special, key=len, reverse=True)))
        self._spelling = re.compile(f"({spellings})")
        self._start_of_spelling = re.compile(f"(?={spellings}).", re.DOTALL)
        self._longest_token = max(map(len, self._tokenizer.get_vocab()))
        self._context: int = config["max_position_embeddings"]

        generation_file = folder / "generation_config.json"
        ends = (JsonFile(generation_file) if generation_file.exists() else config).get("eos_token_id")
        ends = [self._special.get(named.get("eos_token", "")), *(ends if isinstance(ends, list) else [ends])]
        self.vocabulary = LLTokenizer(
            self._with_specials_renamed(),
            n_vocab=config["vocab_size"],
            eos_token=[end for end in dict.fromkeys(ends) if end is not None],
        )

    def prompt(self, messages: Sequence[Message], reply_tokens: int) -> list[int]:
        """Only the template can write special tokens. In a message, their spellings are plain text."""
        room = self._context - reply_tokens
        if sum(len(message.content) for message in messages) <= room * self._longest_token:
            tokens = self._encode(messages)
            if len(tokens) <= room:
                return tokens
        raise ContextOverflowError(
            f"The prompt and a reply of {reply_tokens} tokens do not fit the model's {self._context} tokens."
        )

    def _with_specials_renamed(self) -> str:
        """llguidance would turn a special token's spelling in a pattern into that token."""
        description, suffix = self._tokenizer.to_str(), uuid4().hex
        quoted = "|".join(re.escape(json.dumps(name, ensure_ascii=False)[:-1]) for name in self._special)
        return re.sub(f'({quoted})"', rf'\g<1>{suffix}"', description)

    def _encode(self, messages: Sequence[Message]) -> list[int]:
        turns = [
            {
                "role": message.role,
                "content": self._start_of_spelling.sub(rf"\g<0>{_BREAK}", valid_unicode(message.content)),
            }
            for message in messages
        ]
        tokens = []
        for piece in self._spelling.split(self._template.render(messages=turns)):
            if piece in self._special:
                tokens.append(self._special[piece])
            else:
                tokens += self._tokenizer.encode(piece.replace(_BREAK, ""), add_special_tokens=False).ids
        return tokens


def _refuse(reason: str) -> NoReturn:
    raise TemplateError(reason)
