"""What the owner should know before a form goes out."""

from collections import Counter
from collections.abc import Mapping

from ..schemas.generators import GENERATOR_SETTINGS
from ..schemas.item import Item
from ..schemas.kinds import by_kind
from ..schemas.release import Published
from ..schemas.release_reader import Release
from ..stages.release.licences import UNKNOWN, hub_licence

# The licence of these presets covers their questions alone.
_OWN_TERMS = {
    "blink": "pictures",
    "cosmos-reason1": "videos",
    "egoschema": "videos",
    "vsi-bench": "videos",
}
_SECRET_SEED = 10**8


def _pictured(release: Release, published: Published) -> list[Item]:
    items = (entry.item for entry in release.entries)
    return [item for item in items if item.pictures and item.source not in published.without_media]


def restricted_media(release: Release, published: Published) -> list[str]:
    """Each with its remedy."""
    presets = {own["name"]: own.get("preset") for own in release.manifest.recipe["sources"]}
    return [
        f"the {kind} of {source} have terms of their own, which may bar sharing them. Give "
        f"--without-media-of {source}, or --private."
        for source in sorted({item.source for item in _pictured(release, published)})
        if (kind := _OWN_TERMS.get(presets.get(source) or ""))
    ]


def media_warnings(release: Release, published: Published) -> list[str]:
    licences, pictured = release.columns(["license"]), _pictured(release, published)
    unknown = (i.source for i in pictured if hub_licence(licences[i.id]["license"]) == UNKNOWN)
    return [
        f"{source}: {count:,} items have pictures embedded, and its licence is unknown; if they "
        f"may not be shared, give --without-media-of {source}"
        for source, count in sorted(Counter(unknown).items())
    ]


def hiding_warnings(
    release: Release, published: Published, public: Mapping[str, Item]
) -> list[str]:
    """`public` has the hidden items' public forms, by their private ids."""
    items = [entry.item for entry in release.entries if entry.item.id in public]
    absent = [
        shown.reference
        for item in items
        for own, shown in zip(item.media, public[item.id].media, strict=True)
        if own.reference and not own.hash
    ]
    notes = []
    if spelt := absent.count(None):
        notes.append(
            f"the names of {spelt:,} absent media hold the answer and were withheld, so those "
            "items cannot be asked; build with the files at hand"
        )
    generators = GENERATOR_SETTINGS.values()
    for own in generators if items else ():
        notes += own.hiding_warnings(release.manifest.generation)
    # A generator that is not loaded here shows as a source that the recipe does not list.
    listed = {own["name"] for own in release.manifest.recipe.get("sources") or ()}
    listed |= {own.source_name for own in generators if not own.seeded}
    seeded = sum(item.source not in listed for item in items)
    if seeded and abs(seed := release.manifest.recipe.get("seed", 0)) < _SECRET_SEED:
        notes.append(
            f"anyone who guesses the seed, {seed}, can generate {seeded:,} hidden items again "
            "with their answers; build with a secret, random `seed` of nine digits"
        )
    notes += (note for kind, own in by_kind(items).items() for note in kind.hiding_warnings(own))
    if items and published.without_media:
        notes.append("no recipe to fill in the media is included, as it would fill in the answers")
    return notes
