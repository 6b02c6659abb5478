"""Who answers for a model. A back end is imported only when its model is first asked."""

from typing import TYPE_CHECKING, ClassVar

from ...core.extras import require

if TYPE_CHECKING:
    from ..pinning import ModelKind
    from .endpoint import Endpoint
    from .service import Backend


class Provider:
    name: ClassVar[str]
    writes: ClassVar[bool] = True
    draws: ClassVar[bool] = False
    # For a service: its address, and the variables that its own client reads, in their order.
    url: ClassVar[str] = ""
    url_variable: ClassVar[str] = ""
    key_variables: ClassVar[tuple[str, ...]] = ()
    # A variable whose name has one of these is taken for its key.
    key_words: ClassVar[tuple[str, ...]] = ()
    # Its name in genai-prices, and the fewest and most tokens of a picture that it draws.
    price_list: ClassVar[str | None] = None
    picture_tokens: ClassVar[tuple[int, int]] = (0, 0)
    # For a model that is downloaded and run here.
    weights: ClassVar["ModelKind | None"] = None
    # Those that it imports, and that an installation may lack.
    modules: ClassVar[tuple[str, ...]] = ()

    def require_installed(self) -> None:
        """Called before any work is done."""
        require(*self.modules)

    def identity(self, model: "Endpoint") -> list[str]:
        """What answers. Two servers may give different models one name, so the address counts."""
        return [model.pinned.revision] if model.pinned else [model.model, model.base_url]

    def backend(self, model: "Endpoint") -> "Backend":
        raise NotImplementedError


class OpenAI(Provider):
    # Its models choose a picture's quality, from medium to high.
    name, draws, price_list, picture_tokens = "openai", True, "openai", (1056, 6240)
    url, url_variable = "https://api.openai.com/v1", "OPENAI_BASE_URL"
    key_variables, key_words = ("OPENAI_API_KEY",), ("OPENAI",)
    modules = ("openai",)

    def backend(self, model: "Endpoint") -> "Backend":
        from .openai_backend import OpenAIBackend

        return OpenAIBackend(model)


class Gemini(Provider):
    name, draws, price_list, picture_tokens = "gemini", True, "google", (1120, 1290)
    url, url_variable = "https://generativelanguage.googleapis.com", "GOOGLE_GEMINI_BASE_URL"
    key_variables, key_words = ("GOOGLE_API_KEY", "GEMINI_API_KEY"), ("GEMINI", "GOOGLE_API")
    modules = ("google.genai",)

    def backend(self, model: "Endpoint") -> "Backend":
        from .gemini_backend import GeminiBackend

        return GeminiBackend(model)


class Local(Provider):
    name, weights, modules = "local", "language", ("torch", "transformers", "llguidance")

    def backend(self, model: "Endpoint") -> "Backend":
        from .local_backend import LocalBackend

        assert model.pinned
        return LocalBackend(model.pinned)


class Diffusers(Provider):
    name, weights, writes, draws = "diffusers", "drawing", False, True
    modules = ("diffusers",)

    def identity(self, model: "Endpoint") -> list[str]:
        return [*super().identity(model), f"{model.settings.steps} {model.settings.guidance}"]

    def backend(self, model: "Endpoint") -> "Backend":
        from .diffusers_backend import DiffusersBackend

        assert model.pinned
        return DiffusersBackend(model.pinned)
