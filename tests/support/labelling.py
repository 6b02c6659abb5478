"""Questions of plain kinds, and a project whose builds share one cache of the catalogue."""

from support import Project, table

THINGS = """goats violins ladders pumpkins wallets canoes lanterns sandals turnips trumpets
    anchors kettles""".split()
KINDS = {
    "count": "How many {} are in the barn?",
    "colour": "What colour are the {} near the gate?",
    "why": "Why did the farmer drop the {}?",
    "route": "How do I get to the shop that sells {}?",
    "sum": "Ida had 31 {} and sold 12 of them at $3 each. How much did she earn?",
    "french": "Translate into French: the {} were delivered last Tuesday.",
}


def rows_of_kinds(*kinds, things=THINGS):
    return [
        {"id": f"{kind} {thing}", "question": KINDS[kind].format(thing), "answer": f"a {at}"}
        for kind in kinds
        for at, thing in enumerate(things)
    ]


class Labelled(Project):
    def __init__(self, folder, cache):
        super().__init__(folder)
        self.cache = str(cache)

    def label(self, *sources, settings=None, **dimensions):
        """Each source is a list of rows. Returns the ledger, by the rows' ids."""
        names = [self.write(f"s{at}.jsonl", rows).name for at, rows in enumerate(sources)]
        settings = {"cache": self.cache, "duplicates": {"near": False}} | (settings or {})
        self.result = self.build(*names, dimensions=dimensions, **settings)
        self.card = (self.result.release / "README.md").read_text()
        return {entry["source_id"]: entry for entry in table(self.result.release)}


def by_kind(ledger):
    found = {}
    for name, entry in ledger.items():
        found.setdefault(name.split()[0], set()).add(entry["dimension"])
    return found
