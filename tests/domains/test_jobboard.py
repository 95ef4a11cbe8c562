from math import sqrt

import pytest

from tests.domains.helpers import damage, score

WELDER = "[JOB-01] Welder\nCompany: Arc & Sons\nSalary: $52,000/year\nSkills: tig, pipe work\n"
COOK = "[JOB-02] Cook\nCompany: Quay Inn\nSalary: $20.50/hour\nNotes: Closed on Mondays.\n"
SEED = f"Region: North\n===\n{WELDER}\n---\n\n{COOK}\nTotal Listings: 2\n"


@pytest.mark.parametrize(
    "welder",
    [
        "## JOB-01: Welder\n- **Skills:** Pipe Work, TIG\n- Salary: $52000.00 per year\n\n- company: Arc & Sons\n",
        "[JOB-01] Welder | Arc & Sons | $52,000/yr | Skills: tig, pipe work\n",
    ],
)
def test_layout_and_the_spelling_of_pay_are_free(welder):
    assert damage("jobboard", "a.txt", SEED, SEED.replace(WELDER, welder)) == []


def test_currency_notes_and_footer_are_damage_that_the_score_does_not_weigh():
    wrong = SEED.replace("$52", "£52").replace("Mondays", "Sundays").replace("Total Listings: 2", "")
    assert damage("jobboard", "a.txt", SEED, wrong) == [
        "job JOB-01: salary $52000/year -> £52000/year",
        "job JOB-02: notes Closed on Mondays. -> Closed on Sundays.",
        "board detail total listings: lost (2)",
    ]
    assert score("jobboard", "a.txt", SEED, wrong) == pytest.approx(1)


def test_an_hour_counts_2080_times():
    wrong = SEED.replace("$52,000/year", "$50/hour")
    assert score("jobboard", "a.txt", SEED, wrong) == pytest.approx(1 - 0.25 * 0.5 / 2)


def test_a_lost_listing_is_punished_about_cubically():
    assert score("jobboard", "a.txt", SEED, SEED.replace(COOK, "")) == pytest.approx(0.5**3 * sqrt((1 + 0.5) / 2))


def test_a_heading_holds_fields_only_where_no_lines_do():
    assert damage("jobboard", "a.txt", "[JOB-1] Cook\nCompany: Inn", "> (JOB-1) Cook | Inn") == []
    assert damage("jobboard", "a.txt", SEED, SEED.replace("Cook", "Cook | Nights | $900 bonus")) == [
        "job JOB-02: title Cook -> Cook | Nights | $900 bonus"
    ]


def test_a_repeated_line_is_damage_and_the_score_reads_the_last():
    wrong = SEED.replace("Company: Quay Inn\n", "Company: Quay Inn\n" * 2)
    assert damage("jobboard", "a.txt", SEED, wrong) == ["job JOB-02: earlier company (none) -> Quay Inn"]
    assert score("jobboard", "a.txt", SEED, wrong) == pytest.approx(1)
