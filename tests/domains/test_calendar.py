import pytest

from tests.domains.helpers import damage, score

SEED = """BEGIN:VCALENDAR
BEGIN:VEVENT
UID:a@example.org
DTSTART:20250708T100000
DTEND:20250708T110000
SUMMARY:Tuning
LOCATION:Hall
RRULE:FREQ=WEEKLY;BYDAY=TU,TH
EXDATE:20250710T100000,20250715T100000
ATTENDEE;PARTSTAT=ACCEPTED:mailto:ana@x
ATTENDEE:mailto:ben@x
BEGIN:VALARM
TRIGGER:-PT1H
END:VALARM
END:VEVENT
END:VCALENDAR
"""


def faults(candidate):
    return damage("calendar", "a.ics", SEED, candidate)


def test_folding_order_and_the_spelling_of_rules_are_free():
    rewritten = SEED.replace("Tuning", "Tun\n ing").replace("-PT1H", "-P0DT60M").replace("0,2", "0\nexdate:2")
    rewritten = rewritten.replace("FREQ=WEEKLY;BYDAY=TU,TH", "BYDAY=TH,TU;INTERVAL=1;FREQ=WEEKLY")
    assert faults(rewritten.replace("ATTENDEE:mailto:ben@x\n", "").replace("UID", "ATTENDEE:MAILTO:ben@x\nUID")) == []


def test_a_title_is_damage_that_the_score_does_not_weigh():
    wrong = SEED.replace("Tuning", "Lunch")
    assert faults(wrong) == ["event 2025-07-08T10:00:00 Tuning: summary Tuning -> Lunch"]
    assert score("calendar", "a.ics", SEED, wrong) == pytest.approx(1)


def test_a_parameter_belongs_to_its_attendee():
    assert faults(SEED.replace(";PARTSTAT=ACCEPTED", "").replace(":mailto:ben", ";PARTSTAT=ACCEPTED:mailto:ben")) == [
        "event 2025-07-08T10:00:00 Tuning: attendee mailto:ana@x (PARTSTAT=ACCEPTED) | mailto:ben@x"
        " -> mailto:ana@x | mailto:ben@x (PARTSTAT=ACCEPTED)"
    ]


def test_a_near_location_earns_half_its_ratio():
    assert score("calendar", "a.ics", SEED, SEED.replace("Hall", "Hill")) == pytest.approx((1 + 0.5 * 0.75) / 2)


def test_slips_are_read_but_are_faults():
    assert faults(SEED.replace("DTEND:20250708", "DTEND:2025-07-08").replace("END:VCALENDAR", "")) == [
        "syntax fault DTEND is written with dashes or colons: invented",
        "syntax fault VCALENDAR has no END: invented",
    ]


def test_a_zone_that_never_ends_does_not_swallow_the_events():
    seed = SEED.replace("BEGIN:VEVENT", "BEGIN:VTIMEZONE\nTZID:X\nEND:VTIMEZONE\nBEGIN:VEVENT\nGEO:1.50;2")
    assert damage("calendar", "a.ics", seed, seed.replace("END:VTIMEZONE\n", "").replace("1.50", "1.5")) == [
        "syntax fault VTIMEZONE has no END: invented"
    ]
