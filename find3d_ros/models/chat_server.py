"""Chat through an OpenAI-compatible server, such as vLLM, Ollama or llama.cpp."""

import base64
import io
import json
import os
import re
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import httpx
from PIL import Image

from find3d_ros.errors import InvalidRequest, ModelError
from find3d_ros.models.chat import Prompt, Schema

CONCURRENT_REQUESTS = 8
RETRY_WAITS = (0.5, 2.0)
"""Seconds before the second and the third attempt."""

_TRANSIENT = (408, 429, 500, 502, 503, 504)
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class ServerChat:
    """The model `name` on the server at `url`.

    Args:
        url: Up to and including the API's version, as in "http://localhost:11434/v1".
        timeout: Limit on one request, in seconds. A request that exceeds it is not repeated.
        key_variable: The environment variable that holds the API key, if the server wants one.
    """

    def __init__(self, name: str, url: str, timeout: float, key_variable: str) -> None:
        self._url = _checked_url(url, key_variable)
        if not name:
            raise InvalidRequest(
                f"No model is named for the server {self._url}; give the name that it serves."
            )
        self._name = name
        self._timeout = timeout
        self._key_variable = key_variable
        self._key = os.environ.get(key_variable, "").strip()
        if not re.fullmatch(r"[!-~]*", self._key):
            raise InvalidRequest(
                f"{key_variable} has spaces or non-ASCII characters; set it to the bare key."
            )

    def replies(self, prompts: Sequence[Prompt], max_tokens: int, schema: Schema | None = None) -> list[str]:
        options: dict[str, Any] = {"model": self._name, "temperature": 0, "max_tokens": max_tokens}
        if schema:
            options["response_format"] = {
                "type": "json_schema",
                "json_schema": {"name": "reply", "schema": schema},
            }
        client = httpx.Client(
            base_url=self._url,
            headers={"Authorization": f"Bearer {self._key}"} if self._key else {},
            timeout=self._timeout,
            # A proxy from the environment would take images meant for this machine off it.
            trust_env=self._url.host not in _LOOPBACK,
        )
        with client, ThreadPoolExecutor(CONCURRENT_REQUESTS) as pool:
            return list(
                pool.map(lambda p: self._reply(client, {**options, "messages": _messages(p)}), prompts)
            )

    def _reply(self, client: httpx.Client, request: dict[str, Any]) -> str:
        for wait in (0.0, *RETRY_WAITS):
            time.sleep(wait)
            try:
                status, body = self._post(client, request)
            except httpx.TimeoutException:
                raise self._error(f"gave no reply in {self._timeout:g} s. Raise server_timeout.") from None
            except httpx.RequestError as error:
                failure = f"cannot be reached ({error}). Check that it runs."
                continue
            if status == 200:
                return self._content(body)
            advice = (
                f"Check {self._key_variable}."
                if status in (401, 403)
                else "Check the URL and the model name."
            )
            failure = f"answered {status} for {self._name!r}: {self._excerpt(body)} {advice}"
            if status not in _TRANSIENT:
                break
        raise self._error(failure)

    def _post(self, client: httpx.Client, request: dict[str, Any]) -> tuple[int, str]:
        # httpx limits each read, not their sum.
        deadline = time.monotonic() + self._timeout
        body = ""
        with client.stream("POST", "chat/completions", json=request) as response:
            for chunk in response.iter_text():
                if time.monotonic() > deadline:
                    raise httpx.ReadTimeout("The reply is still arriving.")
                body += chunk
        return response.status_code, body

    def _content(self, body: str) -> str:
        try:
            content = json.loads(body)["choices"][0]["message"]["content"]
        except (ValueError, LookupError, TypeError):
            raise self._error(f"sent no chat completion but {self._excerpt(body)} Check the URL.") from None
        return content if isinstance(content, str) else ""

    def _excerpt(self, body: str) -> str:
        """The start of a reply. Some servers echo the key that they refuse."""
        return repr(" ".join((body.replace(self._key, "***") if self._key else body).split())[:200]) + "."

    def _error(self, failure: str) -> ModelError:
        return ModelError(f"The server {self._url} {failure}")


def _checked_url(text: str, key_variable: str) -> httpx.URL:
    advice = "Give a server as a URL such as http://localhost:8000/v1"
    try:
        url = httpx.URL(text)
    except httpx.InvalidURL:
        raise InvalidRequest(f"{advice}.") from None
    if url.scheme not in ("http", "https") or not url.host:
        raise InvalidRequest(f"{advice}.")
    if url.userinfo or url.query:
        raise InvalidRequest(
            f"{advice}, with no password or query: URLs are logged. Put a key in {key_variable}."
        )
    return url.copy_with(path="/v1") if url.path == "/" else url


def _messages(prompt: Prompt) -> list[dict[str, Any]]:
    content: Any = prompt.text
    if prompt.image is not None:
        jpeg = io.BytesIO()
        Image.fromarray(prompt.image).save(jpeg, "JPEG", quality=95)
        url = f"data:image/jpeg;base64,{base64.b64encode(jpeg.getvalue()).decode()}"
        content = [{"type": "image_url", "image_url": {"url": url}}, {"type": "text", "text": prompt.text}]
    system = [{"role": "system", "content": prompt.system}] if prompt.system else []
    return [*system, {"role": "user", "content": content}]
