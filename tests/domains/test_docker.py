import pytest

from tests.domains.helpers import damage, score

SEED = """FROM alpine AS build
ENV A=1 B="two words"
RUN make && \\
    # quietly
    make check
COPY <<EOF /notes
USER nobody
EOF
USER mill
FROM scratch AS app
EXPOSE 80 443
CMD ["serve", "--all"]
"""


def test_case_quoting_and_line_breaks_are_free():
    rewritten = (
        SEED.replace('ENV A=1 B="two words"', 'env A="1"\nENV B two words')
        .replace("\\\n    # quietly\n    make check", "make check\n# quietly")
        .replace("80 443", "80/tcp\nEXPOSE 443")
        .replace('", "', '","')
    )
    assert damage("docker", "Dockerfile", SEED, rewritten) == []


def test_another_user_is_damage_that_the_score_does_not_weigh():
    wrong = SEED.replace("USER mill", "USER root")
    assert damage("docker", "Dockerfile", SEED, wrong) == ["instruction USER in build: arguments mill -> root"]
    assert score("docker", "Dockerfile", SEED, wrong) == pytest.approx(1)


def test_an_instruction_cannot_change_stage_unseen():
    wrong = SEED.replace("USER mill\n", "") + "USER mill\n"
    assert damage("docker", "Dockerfile", SEED, wrong) == ["instruction USER in build: moved"]


def test_ports_are_a_fifth_of_the_configuration():
    assert score("docker", "Dockerfile", SEED, SEED.replace("443", "444")) == pytest.approx(((4 + 1 / 3) / 5) ** 0.2)


def test_a_lost_backslash_is_damage_but_keeps_the_score():
    wrong = SEED.replace(" \\", "")
    assert damage("docker", "Dockerfile", SEED, wrong) == [
        "instruction RUN in build: arguments make && make check -> make &&",
        "unread text make check: invented",
    ]
    assert score("docker", "Dockerfile", SEED, wrong) == pytest.approx(1)


def test_the_order_of_ports_and_other_spellings_of_paths_are_free():
    one, other = 'COPY ["${A}", "/b"]\nEXPOSE 2 1\nonbuild run x', "COPY $A /b\nEXPOSE 1 2\nONBUILD RUN x"
    assert damage("docker", "Dockerfile", SEED + one, SEED + other) == []


def test_a_here_document_with_no_end_does_not_swallow_the_next_stage():
    wrong = SEED.replace("USER nobody\nEOF\n", "")
    assert damage("docker", "Dockerfile", SEED, wrong) == [
        "instruction COPY in build: here-document USER nobody↵EOF -> (none)",
        "syntax fault the here-document EOF never ends: invented",
    ]
