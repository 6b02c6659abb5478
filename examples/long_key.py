"""A check. Try it with: benchloom audit FILE --plugin examples/long_key.py"""

from benchloom import api


@api.register
class LongKey(api.ItemCheck):
    name = "long_key"
    problem = "a right option that is over twice as long as any other"

    def fault(self, item: api.Item) -> str | None:
        key = item.answer_text or ""
        others = [len(option) for option in item.choices or () if option != key]
        if others and len(key) > 2 * max(others):
            return f"the key has {len(key)} characters, and the others at most {max(others)}"
        return None
