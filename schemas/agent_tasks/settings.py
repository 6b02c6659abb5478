"""Which models answer an agent's perception tools."""

import re
from collections.abc import Iterator
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, StringConstraints, model_validator

from ..models import plain_url, variable_name
from ..section import Count, IdleRule, Keyword, Listed, Section, Text
from .records import Mode

_Languages = Annotated[str, StringConstraints(pattern=r"^\w+(\+\w+)*$")]


class Perception(Section):
    """A model is a Hub id, with `@REVISION` or without, or a folder. None withdraws its tool."""

    # Tesseract's names, as in eng+deu.
    ocr: _Languages | None = "eng"
    detector: Text | None = "google/owlv2-base-patch16-ensemble"
    segmenter: Text | None = "facebook/sam2.1-hiera-tiny"
    depth: Text | None = "depth-anything/Depth-Anything-V2-Small-hf"


_Address = Annotated[Text, AfterValidator(plain_url)]
_Variable = Annotated[Text, AfterValidator(variable_name)]


def _host(host: str) -> str:
    if not re.fullmatch(r"(?ai)([\w.-]+|\[[0-9a-f:.]+\])(:\d+)?", host):
        raise ValueError("write a host such as wiki.lab, 10.0.0.5:8080 or [fd00::5], and no more")
    return host.lower().removesuffix(".")


class Services(Section):
    """The base URLs of the live back end."""

    serper: _Address = "https://google.serper.dev"
    imgbb: _Address = "https://api.imgbb.com"
    wikidata: _Address = "https://www.wikidata.org"
    places: _Address = "https://geocoding-api.open-meteo.com"
    weather: _Address = "https://api.open-meteo.com"
    rates: _Address = "https://api.frankfurter.dev"


class Web(Section):
    backend: Annotated[Literal["corpus", "live"], Keyword] = "corpus"
    # Answer from the record alone.
    replay: bool = False
    # These may be fetched though their addresses are not public.
    allow_hosts: Annotated[tuple[Annotated[Text, AfterValidator(_host)], ...], Listed] = ()
    # A live reverse image search has to put the picture on a public host.
    upload_pictures: bool = False
    key_env: _Variable = "SERPER_API_KEY"
    upload_key_env: _Variable = "IMGBB_API_KEY"
    # Seconds for one request, with its redirects.
    timeout: Annotated[float, Field(gt=0, le=600)] = 30
    services: Services = Services()

    def idle(self) -> Iterator[IdleRule]:
        live = "allow_hosts upload_pictures key_env upload_key_env timeout services"
        yield live, self.backend != "live", "`backend: live`"
        yield "upload_key_env", not self.upload_pictures, "`upload_pictures: true`"


_Share = Annotated[float, Field(ge=0, le=1)]
_Limit = Annotated[Count, Field(le=99)]


class Agent(Section):
    mode: Annotated[Mode, Keyword] = "functions"
    # Replies, with the one that answers.
    rounds: _Limit = 15
    calls: _Limit = 15
    code_seconds: Annotated[Count, Field(le=3600)] = 180
    web: Web = Web()
    # Documents in the place of the release's.
    corpus: Text | None = None
    # Left out, there are no perception tools, as in Agentic-MME.
    perception: Perception | None = None

    @model_validator(mode="after")
    def _one_web(self) -> Self:
        if self.corpus and self.web.backend == "live":
            raise ValueError("`corpus` is not used with `web.backend: live`; remove one")
        return self

    def idle(self) -> Iterator[IdleRule]:
        yield "code_seconds", self.mode != "code", "`mode: code`"


class Rollouts(Agent):
    model: Text
    attempts: Annotated[Count, Field(le=64)] = 4
    temperature: Annotated[float, Field(ge=0, le=2)] = 1.0
    max_tokens: Count = 2048
    split: Text = "train"
    least_s: _Share = 1.0
    least_v: _Share = 1.0
    # Beyond the reference's, in a trace that still counts as efficient.
    extra_calls: Annotated[int, Field(ge=0)] = 0

    @model_validator(mode="after")
    def _not_for_testing(self) -> Self:
        if self.split.lower().startswith("test"):
            raise ValueError(
                "split: tasks for testing never feed training. Add a split for that, as in "
                "`splits: {train: 0.5, test: 0.5}`"
            )
        return self
