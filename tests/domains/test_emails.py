import pytest

from tests.domains.helpers import damage, score

RULE = "-" * 60
SEED = f"""From: ana@example.org (Ana)
Cc: cy@example.org
Subject: Café keys
Date: Mon, 04 Nov 2024 09:00:00 +0000
Message-ID: <1@example.org>

if shut:
    knock{RULE}

From: Ben <ben@example.org>
Date: Tue, 05 Nov 2024 09:00:00 +0000
Message-ID: <2@example.org>

Under the mat.
"""
FIRST = "message from Ana, 4 Nov 2024 09:00:00 +0000"


def faults(candidate, seed=SEED):
    return damage("emails", "a.eml", seed, candidate)


def test_address_style_date_style_and_encodings_are_free():
    rewritten = SEED.replace("ana@example.org (Ana)", '"Ana" <ana@example.org>').replace("Mon, 04", "4")
    rewritten = rewritten.replace("Café keys", "=?utf-8?Q?Caf=C3=A9?=\n keys").replace(RULE, f"\n\n{RULE}")
    assert (
        faults(rewritten.replace("\nUnder the mat.", "Content-Transfer-Encoding: base64\n\nVW5kZXIgdGhlIG1hdC4=")) == []
    )


def test_a_lost_cc_and_lost_lines_are_damage_that_the_score_does_not_weigh():
    wrong = SEED.replace("Cc: cy@example.org\n", "").replace(":\n    knock", ": knock")
    assert faults(wrong) == [
        f"{FIRST}: cc <cy@example.org> -> (none)",
        f"{FIRST}: body if shut:↵    knock -> if shut: knock",
    ]
    assert score("emails", "a.eml", SEED, wrong) == pytest.approx(1)


def test_an_attachment_is_compared():
    seed = (
        "From: Ana <a@x>\nContent-Type: multipart/mixed; boundary=one\n\n--one\n\nSee this.\n"
        "--one\nContent-Type: text/csv\n\n1,2\n--one--\n"
    )
    assert faults(seed.replace("one", "two").replace("1,2", "1,3"), seed) == [
        "message from Ana, undated: text/csv part 1,2 -> 1,3"
    ]


def test_one_message_of_two_keeps_half_of_all_but_the_order():
    assert score("emails", "a.eml", SEED, SEED.partition(RULE)[0]) == pytest.approx(0.85 / 2 + 0.15)


def test_a_short_rule_or_a_greeting_costs_only_itself():
    assert faults("Here it is.\n\n" + SEED.replace(RULE, "-" * 40)) == [
        "syntax fault a separator has 40 hyphens, not 60: invented",
        "unread text Here it is.: invented",
    ]


def test_recipient_order_host_case_parameters_and_trailing_blanks_are_free():
    seed = 'From: a at x.org (Ana)\nTo: b@x.org, c@x.org\nContent-Type: text/csv; name="a.csv"\n\n1,2\n'
    rewritten = "From: Ana <a at x.org>\nTo: c@X.org, b@x.org\nContent-Type: Text/CSV;Name=a.csv\n \n1,2\n"
    assert faults(rewritten, seed) == []
