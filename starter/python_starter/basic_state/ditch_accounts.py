"""Season accounts for the Corrigan Bench Mutual Ditch Company.

Turns the ditch rider's flume readings into water delivered, compares that with
what each holder's shares entitle them to, and works out the autumn assessment.
Money is in cents throughout.
"""

import argparse
import json
from collections import defaultdict
from datetime import datetime

# Coefficient and exponent of each flume, from the county's 2019 survey.
FLUMES = {"3in": [0.992, 1.547], "6in": [2.06, 1.58], "9in": [3.07, 1.53], "1ft": [4.0, 1.522]}
# Share of the water that seeps away before it reaches each lateral.
SEEPAGE = {"main": 0.04, "orchard": 0.09, "schoolhouse": 0.12, "tail": 0.21}
# Bylaw 14: the upper bound of each band as a multiple of the entitlement, and its price an acre-foot.
OVERUSE_BANDS = [[1.1, 1800], [1.35, 4200], [99.0, 9500]]
FEES = {"share": 3150, "headgate": 2500, "work_day": 6000, "minimum": 7500}

ACRE_FEET_PER_CFS_HOUR = 0.08264
DROWNED_RATIO = 0.6


def flow_cfs(flume, head, tail=None):
    """Cubic feet a second through a flume, from the staff gauge in feet."""
    coefficient, exponent = FLUMES[flume]
    if head <= 0.05:
        return 0.0
    flow = coefficient * head**exponent
    # Moss backs water up into the tail-end flumes from about July.
    if tail is not None and tail / head > DROWNED_RATIO:
        flow *= max(0.5, 1 - 0.9 * (tail / head - DROWNED_RATIO))
    return flow


def hours_open(turn):
    """Length of one turn. A closing time before the opening time means the next morning."""
    opened = datetime.strptime(turn["opened"], "%H:%M")
    closed = datetime.strptime(turn["closed"], "%H:%M")
    hours = (closed - opened).total_seconds() / 3600
    return hours if hours > 0 else hours + 24


def delivered(turns, holders):
    """Acre-feet taken at each headgate, and the readings that could not be used."""
    totals = defaultdict(float)
    rejected = []
    for turn in turns:
        gate = turn["gate"].strip().upper()
        if gate not in holders:
            rejected.append(f"{turn['date']}: no headgate {gate}")
            continue
        if turn["head"] > 2.5:
            # The staff is only two and a half feet long, so the rider wrote down inches.
            rejected.append(f"{turn['date']}: {gate} reads {turn['head']:.1f} ft")
            continue
        flow = flow_cfs(holders[gate]["flume"], turn["head"], turn.get("tail"))
        totals[gate] += flow * hours_open(turn) * ACRE_FEET_PER_CFS_HOUR
    return totals, rejected


def shares_after_leases(holders, leases):
    """Shares in use this season. A lease of more than the lessor still holds is cut down."""
    shares = {gate: holder["shares"] for gate, holder in holders.items()}
    for lease in sorted(leases, key=lambda lease: lease["filed"]):
        moved = min(lease["shares"], shares[lease["from"]])
        shares[lease["from"]] -= moved
        shares[lease["to"]] += moved
    return shares


def entitlements(diverted, holders, shares):
    """Each holder's part of the river diversion, less what their lateral loses."""
    per_share = diverted / sum(shares.values())
    allowed = {}
    for gate, count in shares.items():
        loss = SEEPAGE[holders[gate]["lateral"]]
        if holders[gate].get("piped"):
            loss = SEEPAGE["main"]  # Agreed at the 2022 annual meeting.
        allowed[gate] = count * per_share * (1 - loss)
    return allowed


def overuse_charge(used, allowed):
    """Bands are marginal: only the water inside a band pays that band's price."""
    if allowed == 0:
        return round(used * OVERUSE_BANDS[-1][1])
    charge = 0.0
    floor = allowed
    for multiple, price in OVERUSE_BANDS:
        ceiling = allowed * multiple
        if used > floor:
            charge += (min(used, ceiling) - floor) * price
        floor = ceiling
    return round(charge)


def assessment(holder, used, allowed):
    """The bill. The owner pays for leased shares, and settles with the lessee privately."""
    base = holder["shares"] * FEES["share"] + FEES["headgate"]
    # Spring cleaning earns credit for three days at most, however many were worked.
    credit = min(holder.get("work_days", 0), 3) * FEES["work_day"]
    overuse = overuse_charge(used, allowed)
    due = max(FEES["minimum"], base - credit) + overuse
    if holder.get("arrears"):
        due += holder["arrears"] + holder["arrears"] * 8 // 100
    return {"base": base, "credit": credit, "overuse": overuse, "due": due}


def dollars(cents):
    """Whole dollars and cents, with a comma for thousands."""
    return f"${cents // 100:,}.{cents % 100:02d}"


def notice(holder, used, allowed, bill):
    """The line that the secretary copies on to the postcard."""
    text = f"{holder['name']}: {used:.1f} of {allowed:.1f} acre-feet, {dollars(bill['due'])} due 1 December."
    if bill["overuse"]:
        text += f" Includes {dollars(bill['overuse'])} for water over your share."
    elif used < allowed / 2:
        text += " Unused water does not carry over; consider leasing."
    return text


def lateral_summary(holders, totals, allowed):
    """Use by lateral, thirstiest first, for the directors' meeting."""
    rows = []
    for lateral in SEEPAGE:
        gates = [gate for gate in holders if holders[gate]["lateral"] == lateral]
        entitled = sum(allowed[gate] for gate in gates)
        if not entitled:
            continue
        used = sum(totals[gate] for gate in gates)
        rows.append({"lateral": lateral, "gates": len(gates), "percent": round(100 * used / entitled, 1)})
    rows.sort(key=lambda row: (-row["percent"], row["lateral"]))
    return rows


def season_report(season):
    """Everything that goes into the treasurer's binder."""
    holders = {holder["gate"]: holder for holder in season["holders"]}
    totals, rejected = delivered(season["turns"], holders)
    shares = shares_after_leases(holders, season.get("leases", []))
    allowed = entitlements(season["diverted_acre_feet"], holders, shares)
    accounts = {}
    for gate in sorted(holders):
        bill = assessment(holders[gate], totals[gate], allowed[gate])
        bill["acre_feet"] = round(totals[gate], 2)
        bill["notice"] = notice(holders[gate], totals[gate], allowed[gate], bill)
        accounts[gate] = bill
    return {
        "year": season["year"],
        "accounts": accounts,
        "laterals": lateral_summary(holders, totals, allowed),
        "rejected_readings": rejected,
        "receivable": dollars(sum(bill["due"] for bill in accounts.values())),
    }


def main():
    """Read one season's book and write its report."""
    parser = argparse.ArgumentParser(description="Work out the autumn assessment.")
    parser.add_argument("--data_path", default="season.json")
    parser.add_argument("--output_path", default="assessment.json")
    options = parser.parse_args()
    with open(options.data_path, encoding="utf-8") as file:
        report = season_report(json.load(file))
    with open(options.output_path, "w", encoding="utf-8") as file:
        json.dump(report, file, indent=2)
    print(f"{len(report['accounts'])} accounts, {report['receivable']} receivable")


if __name__ == "__main__":
    main()
