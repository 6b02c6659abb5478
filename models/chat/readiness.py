"""Refuse a model that cannot be asked, before any work is done."""

from ...core.errors import InputError
from ...schemas.models import Budget, is_address
from .costs import has_price
from .endpoint import Endpoint


def require_askable(model: Endpoint, budget: Budget) -> None:
    if not model.pinned and not is_address(model.base_url):
        raise InputError(
            f"{model.url_variable} is not an address such as http://localhost:8000/v1. "
            "Correct it or unset it."
        )
    if budget.usd is not None and not has_price(model):
        raise InputError(
            f"`budget` needs the price of {model.full_name}, which is not known. Add it in "
            "dollars for a million tokens, or `price: 0` for a server of your own:\n"
            f'models:\n  "{model.name}":\n    price: {{input: 2.5, output: 10}}'
        )
