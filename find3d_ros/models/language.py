"""The LLM that reads tasks."""

from find3d_ros.config import ModelConfig
from find3d_ros.models.chat import Chat
from find3d_ros.models.chat_server import ServerChat

KEY_VARIABLE = "FIND3D_LANGUAGE_API_KEY"


def load_language_model(config: ModelConfig) -> Chat | None:
    """The configured LLM, or None where tasks are left to the built-in parser."""
    config = config.resolved()
    if config.language_server:
        return ServerChat(config.language_model, config.language_server, config.server_timeout, KEY_VARIABLE)
    if not config.language_model:
        return None
    # Torch takes seconds to import, and a server's client does without it.
    from find3d_ros.models.chat_local import LocalChat
    from find3d_ros.models.runtime import Runtime

    return LocalChat(config.language_model, Runtime.choose(config.device))
