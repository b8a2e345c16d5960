"""Chat with a model in this process, through transformers."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import torch
from PIL import Image
from transformers import AutoModelForCausalLM, AutoModelForImageTextToText, AutoProcessor, AutoTokenizer

from find3d_ros.errors import ModelError
from find3d_ros.models.chat import Prompt, Schema
from find3d_ros.models.extras import needs_extra
from find3d_ros.models.runtime import Runtime, from_pretrained

with needs_extra("llm"):
    import llguidance
    import llguidance.hf

_MAX_BATCH = 4
"""Prompts decoded together. An image is about a thousand tokens, and a 4B model must fit in 16 GB."""
_ONE_LINE: Any = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}
"""Free white space would let a weak model stall until it runs out of tokens."""


class LocalChat:
    """An instruction-tuned LLM, or with `sees` a VLM. `options` go to its processor."""

    def __init__(self, name: str, runtime: Runtime, sees: bool = False, **options: Any) -> None:
        self._processor = from_pretrained(AutoProcessor if sees else AutoTokenizer, name, **options)
        if not self._processor.chat_template:
            raise ModelError(f"{name} has no chat template; use an instruction-tuned model.")
        self._sees = sees
        self._tokenizer = self._processor.tokenizer if sees else self._processor
        self._tokenizer.padding_side = "left"
        self._tokenizer.pad_token = self._tokenizer.pad_token or self._tokenizer.eos_token
        # These models are trained in bfloat16, and some overflow in float16.
        dtype = (
            torch.bfloat16
            if runtime.device.type == "cuda" and torch.cuda.is_bf16_supported()
            else runtime.dtype
        )
        loader = AutoModelForImageTextToText if sees else AutoModelForCausalLM
        self._model = from_pretrained(loader, name, dtype=dtype, use_safetensors=True).to(runtime.device)
        self._batch_size = min(runtime.batch_size, _MAX_BATCH)

    def replies(self, prompts: Sequence[Prompt], max_tokens: int, schema: Schema | None = None) -> list[str]:
        batches = (
            prompts[start : start + self._batch_size] for start in range(0, len(prompts), self._batch_size)
        )
        return [reply for batch in batches for reply in self._generate(batch, max_tokens, schema)]

    @torch.inference_mode()
    def _generate(self, prompts: Sequence[Prompt], max_tokens: int, schema: Schema | None) -> list[str]:
        padding = {"processor_kwargs": {"padding": True}} if self._sees else {"padding": True}
        inputs = self._processor.apply_chat_template(
            [self._messages(prompt) for prompt in prompts],
            add_generation_prompt=True,
            tokenize=True,
            return_dict=True,
            return_tensors="pt",
            **padding,
        ).to(self._model.device)
        start = inputs["input_ids"].shape[1]
        tokens = self._model.generate(
            **inputs,
            max_new_tokens=max_tokens,
            do_sample=False,
            # JSON and coordinates repeat themselves by nature.
            repetition_penalty=1.0,
            pad_token_id=self._tokenizer.pad_token_id,
            eos_token_id=self._end_tokens,
            logits_processor=[_SchemaMask(self._vocabulary, schema, len(prompts), start)] if schema else [],
        )
        return self._tokenizer.batch_decode(tokens[:, start:], skip_special_tokens=True)

    def _messages(self, prompt: Prompt) -> list[dict[str, Any]]:
        def content(text: str) -> Any:
            return [{"type": "text", "text": text}] if self._sees else text

        user = content(prompt.text)
        if prompt.image is not None:
            user = [{"type": "image", "image": Image.fromarray(prompt.image)}, *user]
        system = [{"role": "system", "content": content(prompt.system)}] if prompt.system else []
        return [*system, {"role": "user", "content": user}]

    @cached_property
    def _end_tokens(self) -> list[int]:
        configured = self._model.generation_config.eos_token_id
        others = configured if isinstance(configured, list) else [configured]
        return [
            token for token in dict.fromkeys([self._tokenizer.eos_token_id, *others]) if token is not None
        ]

    @cached_property
    def _vocabulary(self) -> llguidance.LLTokenizer:
        return llguidance.hf.from_tokenizer(self._tokenizer)


class _SchemaMask:
    """A logits processor that leaves only the tokens that continue JSON of a schema."""

    def __init__(self, vocabulary: llguidance.LLTokenizer, schema: Schema, rows: int, start: int) -> None:
        grammar = llguidance.LLMatcher.grammar_from_json_schema(schema, _ONE_LINE)
        self._matchers = [llguidance.LLMatcher(vocabulary, grammar, log_level=0) for _ in range(rows)]
        self._start = start

    def __call__(self, tokens: torch.Tensor, logits: torch.Tensor) -> torch.Tensor:
        allowed = torch.zeros(logits.shape, dtype=torch.bool)
        for row, matcher in enumerate(self._matchers):
            if tokens.shape[1] > self._start and not matcher.is_stopped():
                matcher.consume_token(int(tokens[row, -1]))
            if matcher.is_error():
                raise ModelError(f"Cannot hold the model to the schema: {matcher.get_error()}")
            bias = torch.frombuffer(bytearray(matcher.compute_logit_bias()), dtype=torch.uint8)[
                : logits.shape[1]
            ]
            allowed[row, : len(bias)] = bias > 0
        return logits.masked_fill(~allowed.to(logits.device), -torch.inf)
