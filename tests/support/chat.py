"""Helpers for tests that ask models."""

import itertools

from support import embedded_rows

from benchloom.models.chat.client import Client
from benchloom.models.chat.endpoint import Endpoint
from benchloom.models.chat.messages import Message, ReplyType, Request
from benchloom.models.chat.reply_cache import ReplyCache
from benchloom.models.chat.spend_ledger import SpendLedger
from benchloom.prompts.library import Prompts
from benchloom.schemas.models import ModelSettings

SKILLS = {"Count": "how many there are", "Place": "where it is", "Plan": "what to do next"}
PRICE = {"input": 2, "output": 10}

_runs = itertools.count()


class Number(ReplyType):
    value: int


def endpoint(provider="openai", model="m", **settings):
    return Endpoint(f"{provider}:{model}", ModelSettings(**settings))


def request(model, *parts, **options):
    return Request(model, (Message("user", parts or ("hello",)),), **options)


def new_client(folder, cap=None, limit=1.0, run=None, **options):
    """As a new run of the same build would make it."""
    account = SpendLedger(folder / "spend.sqlite", run or f"run {next(_runs)}", cap)
    return Client(ReplyCache(folder / "replies"), account, Prompts(), limit, **options)


def ask(folder, *requests, again=False, **options):
    """One whole run."""
    client = new_client(folder, **options)
    try:
        return client.ask_all("test", requests, again=again)
    finally:
        client.account.end_sitting()
        client.account.close()


def skill_rows(count, skills=tuple(SKILLS)):
    """Each question starts with the name of its skill, which the stand-in server goes by."""
    rows = embedded_rows(count, skills)
    return [row | {"question": f"{row['category']} thing {row['answer']}?"} for row in rows]
