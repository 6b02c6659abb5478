"""What calls that are yet to be made are likely to cost, as a low and a high figure."""

from dataclasses import dataclass, field
from typing import Any

from .costs import likely_input_tokens, price
from .endpoint import Endpoint
from .messages import Request, Usage
from .spend_ledger import SpendLedger

Range = tuple[int, int]

_THINKING_TOKENS = (100, 1500)


@dataclass
class _Total:
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    usd: float | None = 0


@dataclass
class Bill:
    account: SpendLedger
    # By stage and model: the low total and the high one.
    totals: dict[tuple[str, Endpoint], tuple[_Total, _Total]] = field(default_factory=dict)
    _means: dict[tuple[str, Endpoint], float | None] = field(default_factory=dict)

    def add(
        self, stage: str, request: Request, times: Range, visible: Range, batched: bool = False
    ) -> None:
        """`visible` is the assumed length of a reply, until the build has some to go by."""
        model, input_tokens = request.model, likely_input_tokens(request)
        if (stage, model) not in self._means:
            self._means[stage, model] = self.account.mean_output_tokens(stage, model)
        for end, total in enumerate(self.totals.setdefault((stage, model), (_Total(), _Total()))):
            assumed = visible[end] + _THINKING_TOKENS[end] * (model.thinks and not request.draw)
            output = min(round(self._means[stage, model] or assumed), request.max_tokens)
            usage = Usage(input_tokens=input_tokens, output_tokens=output)
            usd = price(model, usage, batched and model.settings.batch, request.draw)
            total.calls += times[end]
            total.input_tokens += times[end] * input_tokens
            total.output_tokens += times[end] * output
            total.usd = None if usd is None else (total.usd or 0) + times[end] * usd

    def rows(self) -> list[dict[str, Any]]:
        return [
            {"stage": stage, "model": model.name}
            | {
                name: None if value is None else {"low": value, "high": getattr(high, name)}
                for name, value in vars(low).items()
            }
            for (stage, model), (low, high) in self.totals.items()
        ]
