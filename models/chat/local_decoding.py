"""How a local model is held to the form of a reply: a pick from a list, or a JSON schema."""

import copy
import math
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from itertools import takewhile
from typing import Any

import numpy as np

# A shared opening is worth a pass of its own once it saves this many tokens.
_SHORTEST_SAVING = 64


class Scorer:
    """Scores continuations of a prompt, and reads an opening that prompts share only once."""

    def __init__(self, network: Any) -> None:
        self._network = network
        self._last: list[int] = []
        self._opening: list[int] = []
        self._opening_cache: Any = None

    def likeliest(
        self, inputs: Any, spellings: Mapping[tuple[int, ...], str], bonus: Mapping[str, float]
    ) -> tuple[int, ...]:
        """The spelling with the highest log-likelihood, plus the `bonus` of what it spells."""
        first, past = self._read(inputs)
        bounds = {tokens: first[tokens[0]] + bonus[pick] for tokens, pick in spellings.items()}
        best, most = next(iter(spellings)), -math.inf
        for tokens in sorted(bounds, key=lambda tokens: -bounds[tokens]):
            # Further tokens can only lower a likelihood.
            if bounds[tokens] <= most:
                break
            if (score := bounds[tokens] + self._rest(tokens, past)) > most:
                best, most = tokens, score
        return best

    def likelihoods(
        self, inputs: Any, spellings: Mapping[tuple[int, ...], str]
    ) -> dict[str, float]:
        """Of each pick, in its likeliest spelling."""
        first, past = self._read(inputs)
        found: dict[str, float] = {}
        for tokens, pick in sorted(spellings.items(), key=lambda own: -first[own[0][0]]):
            if first[tokens[0]] > (most := found.get(pick, -math.inf)):
                found[pick] = max(most, first[tokens[0]] + self._rest(tokens, past))
        return found

    def _rest(self, tokens: Sequence[int], past: Any) -> float:
        if len(tokens) == 1:
            return 0
        logits = self._run(tokens[:-1], past, len(tokens) - 1).logits[0].float().log_softmax(-1)
        return sum(float(logits[at, token]) for at, token in enumerate(tokens[1:]))

    def _read(self, inputs: Any) -> tuple[list[float], Any]:
        if "pixel_values" in inputs:
            output = self._network(**inputs, use_cache=True, logits_to_keep=1)
        else:
            tokens = inputs["input_ids"][0].tolist()
            self._keep_opening(tokens[:-1])
            output = self._run(tokens[len(self._opening) :], self._opening_cache, 1)
        return output.logits[0, -1].float().log_softmax(-1).tolist(), output.cache

    def _keep_opening(self, tokens: list[int]) -> None:
        if tokens[: len(self._opening)] != self._opening:
            self._opening, self._opening_cache = [], None
        shared = [
            a
            for a, _ in takewhile(
                lambda own: own[0] == own[1], zip(tokens, self._last, strict=False)
            )
        ]
        if len(shared) >= len(self._opening) + _SHORTEST_SAVING:
            self._opening_cache = self._run(shared, None, 1).cache
            self._opening = shared
        self._last = tokens

    def _run(self, tokens: Sequence[int], past: Any, kept: int) -> Any:
        import torch

        # A pass adds to the cache that it is given.
        return self._network(
            input_ids=torch.tensor([list(tokens)], device=self._network.device),
            cache=copy.deepcopy(past),
            use_cache=True,
            logits_to_keep=kept,
        )


def bounded(schema: Any, bounds: Mapping[str, Mapping[str, Any]]) -> Any:
    """The schema with further keywords for the properties that `bounds` names."""
    if not isinstance(schema, dict):
        return schema
    own = {key: bounded(value, bounds) for key, value in schema.items()}
    for name in own.get("properties", {}).keys() & bounds.keys():
        own["properties"][name] |= bounds[name]
    return own


def schema_mask(
    schema: Mapping[str, Any], tokenizer: Any, ends: Sequence[int], start: int
) -> Callable[[Any, Any], Any]:
    """A logits processor that lets only JSON of this schema follow the first `start` tokens."""
    import torch
    from llguidance import LLMatcher

    # With free whitespace, a small model can spend all its tokens on it.
    grammar = LLMatcher.grammar_from_json_schema(
        dict(schema),
        {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "},
    )
    matcher = LLMatcher(_vocabulary(tokenizer, tuple(ends)), grammar, log_level=0)

    def mask(tokens: Any, scores: Any) -> Any:
        if tokens.shape[1] > start:
            matcher.consume_token(int(tokens[0, -1]))
        bits = np.unpackbits(np.frombuffer(matcher.compute_bitmask(), np.uint8), bitorder="little")
        if matcher.is_error():
            raise ValueError(matcher.get_error())
        # A model may have more outputs than its tokenizer has tokens.
        allowed = np.pad(bits, (0, scores.shape[1]))[: scores.shape[1]].astype(bool)
        return scores.masked_fill(~torch.from_numpy(allowed).to(scores.device), -math.inf)

    return mask


@cache
def _vocabulary(tokenizer: Any, ends: tuple[int, ...]) -> Any:
    from llguidance.hf import from_tokenizer

    return from_tokenizer(tokenizer, eos_token=list(ends))
