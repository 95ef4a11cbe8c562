"""The published score of a crystal structure."""

from collections.abc import Callable, Iterable, Iterator

from docrelay.scoring import (
    Components,
    Document,
    Record,
    banded,
    by_key,
    divide,
    exact,
    jaccard,
    mean,
    number,
    ratio,
    weighted,
)

_CELL = ("length_a", "length_b", "length_c", "angle_alpha", "angle_beta", "angle_gamma")
_METADATA = (
    *("_chemical_formula_sum", "_journal_name_full", "_journal_year", "_journal_volume"),
    *("_diffrn_radiation_type", "_exptl_crystal_colour"),
)
_SPACE_GROUP = "_symmetry_space_group_name_h-m"
_POSITION_BANDS = {0.001: 1, 0.005: 0.9, 0.01: 0.7, 0.03: 0.3, 0.05: 0.1}


def _measured(text: str) -> float | None:
    return number(text.partition("(")[0])


def _differences(a: Record, b: Record, columns: Iterable[str]) -> Iterator[float]:
    """For the columns in which both rows have a number."""
    for column in columns:
        if (ours := _measured(a[column])) is not None and (theirs := _measured(b[column])) is not None:
            yield ours - theirs


def _atom(a: Record, b: Record) -> float:
    axes = ("fract_x", "fract_y", "fract_z")
    position = sum(banded(difference, _POSITION_BANDS) for difference in _differences(a, b, axes)) / 3
    others = [banded(difference, {0.01: 1}) for difference in _differences(a, b, ["occupancy"])]
    if a["type_symbol"]:
        others.append(exact(a["type_symbol"], b["type_symbol"]))
    return 0.7 * position + 0.3 * mean(others)


def _displacement(a: Record, b: Record) -> float:
    terms = _differences(a, b, ("u_11", "u_22", "u_33", "u_12", "u_13", "u_23"))
    return mean(banded(difference, {0.0005: 1, 0.005: 0.8}) for difference in terms)


def _bond(a: Record, b: Record) -> float:
    return mean((banded(gap, {0.005: 1, 0.02: 0.8, 0.1: 0.5}, 0.1) for gap in _differences(a, b, ["distance"])), 0.5)


def _angle(a: Record, b: Record) -> float:
    return mean((banded(gap, {0.1: 1, 1: 0.8, 5: 0.3}) for gap in _differences(a, b, ["_geom_angle"])), 0.5)


def _hydrogen_bond(a: Record, b: Record) -> float:
    distances = _differences(a, b, ("distance_dh", "distance_ha", "distance_da"))
    angles = (banded(difference, {1: 1, 5: 0.5}) for difference in _differences(a, b, ["angle_dha"]))
    return mean([*(banded(difference, {0.01: 1, 0.05: 0.5}) for difference in distances), *angles])


def _key(row: Record) -> tuple[str, str]:
    return row["block"], row.key


def _table(ours: list[Record], theirs: list[Record], similarity: Callable[[Record, Record], float]) -> float:
    if not ours:
        return 0.5 if theirs else 1.0
    found = {_key(row): row for row in theirs}
    pairs = [(row, found[key]) for row in ours if (key := _key(row)) in found]
    return sum(1.0 if a.fields == b.fields else similarity(a, b) for a, b in pairs) / len(ours)


def _items(document: Document) -> dict[str, str]:
    """Of two items with one meaning the first counts, and an older tag before a newer one."""
    ranked = sorted(document["item"], key=lambda item: item.label.lower() != item.key)
    items = {item.key: item["value"].lower() for item in reversed(ranked) if item["value"] not in ("?", ".")}
    return items | {"_chemical_formula_sum": items.get("_chemical_formula_sum", "").replace(" ", "")}


def _cell(ours: str, theirs: str) -> float:
    a, b = _measured(ours), _measured(theirs)
    if a is None or b is None:
        return exact(a, b)
    return banded(divide(a - b, a, empty=b), {0.001: 1, 0.01: 0.9, 0.05: 0.5})


def _keys_kept(seed: Document, candidate: Document, kind: str) -> float:
    return jaccard(*([row.key.lower() for row in side[kind]] for side in (seed, candidate)))


def _symmetry(seed: Document, candidate: Document) -> float:
    """Only what the seed has under the older tags is weighed."""
    ours, theirs, parts = seed.view(_items), candidate.view(_items), []
    if _SPACE_GROUP in seed.extra["tags"] and _SPACE_GROUP in ours:
        parts.append(exact(ours[_SPACE_GROUP], theirs.get(_SPACE_GROUP)))
    if "_symmetry_equiv_pos_as_xyz" in seed.extra["tags"]:
        parts.append(_keys_kept(seed, candidate, "symmetry operation"))
    return mean(parts)


def formula(seed: Document, candidate: Document) -> Components:
    ours, theirs = seed.view(_items), candidate.view(_items)
    cell = mean(_cell(ours.get(f"_cell_{name}", ""), theirs.get(f"_cell_{name}", "")) for name in _CELL)
    metadata = [ratio(ours[tag], theirs.get(tag, "")) for tag in _METADATA if ours.get(tag)]
    if seed["author"]:
        metadata.append(_keys_kept(seed, candidate, "author"))
    atoms = by_key(seed["atom"], candidate["atom"], _key)
    recall = atoms.recall if seed["atom"] else 1.0
    surplus = divide(len(atoms.invented), 2 * len(seed["atom"]), empty=0.0)
    tables = {
        "aniso_params_score": _table(seed["displacement"], candidate["displacement"], _displacement),
        "bond_score": _table(seed["bond"], candidate["bond"], _bond),
        "angle_score": _table(seed["angle"], candidate["angle"], _angle),
        "hbond_score": _table(seed["hydrogen bond"], candidate["hydrogen bond"], _hydrogen_bond),
    }
    components = weighted(
        cell_params_score=(0.05, cell),
        symmetry_score=(0.05, _symmetry(seed, candidate)),
        atom_sites_score=(0.30, _table(seed["atom"], candidate["atom"], _atom) * max(0.0, 1 - surplus)),
        metadata_score=(0.10, mean(metadata)),
        eff_aniso=(0.10, recall * tables["aniso_params_score"]),
        eff_bonds=(0.20, recall * tables["bond_score"]),
        eff_angles=(0.10, recall * tables["angle_score"]),
        eff_hbonds=(0.10, recall * tables["hbond_score"]),
    )
    return components | tables | {"atom_recall": recall}
